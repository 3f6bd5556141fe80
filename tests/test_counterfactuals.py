"""Labels, alternatives, thresholds of trust, Parquet, DataFrames and the probe."""

import json
from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import amsf
from amsf import AMSFError
from amsf.cli import main
from amsf.evaluation.probing import wilson_interval
from amsf.transfer.labels import read_labels
from amsf.transfer.rows import ADDED_COLUMNS

STYLES = ("negative", "positive")
REVIEWS = pd.DataFrame(
    {
        "review": ["The soup was delicious.", "The room was dirty.", "It was okay.", "We came on Tuesday.", None],
        "stars": [5, 1, 3, 4, 2],
    },
    index=list("abcde"),
)


@pytest.mark.parametrize(
    ("labels", "read"),
    [
        (["Positive ", "NEG", "mixed"], [1, 0, None]),
        (["positive"], [1]),
        ([0, "1", 1.0, "0.0"], [0, 1, 1, 0]),
        ([True, False], [1, 0]),
        ([-1, 0, 1], [0, None, 1]),
        ([1, 2, 3, "4,5", 5], [0, 0, None, 1, 1]),
        (["1 star", "2 stars"], [0, 0]),
        (["★☆☆☆☆", "⭐⭐⭐⭐", "5.0 out of 5 stars"], [0, 1, 1]),
        ([4, 5, 7, 10], [0, None, 1, 1]),
        (["4/10"], [0]),
    ],
)
def test_labels_are_read_as_styles(labels, read):
    for label, style in zip(labels, read, strict=True):
        if style is None:
            with pytest.raises(AMSFError, match="neither"):
                read_labels(labels, STYLES).opposite(label)
        else:
            assert read_labels(labels, STYLES).opposite(label) == STYLES[1 - style]


@pytest.mark.parametrize(
    "labels", [[1], [1, 2], [0, 1, 2], [0, 1, 2, 3, 4], [20, 90], ["good", "bad"], ["positive", "bad"], ["1/5", "9/10"]]
)
def test_ambiguous_labels_are_refused_until_a_map_is_given(labels):
    with pytest.raises(AMSFError, match="--label-map"):
        read_labels(labels, STYLES)
    assert read_labels(labels, STYLES, f"{labels[0]}=Positive").opposite(labels[0]) == "negative"


def test_numbers_stand_for_styles_only_by_custom():
    assert str(read_labels([0, 1], ("toxic", "neutral"))) == "0 = neutral; 1 = toxic"
    with pytest.raises(AMSFError, match="more than one thing"):
        read_labels([0, 1], ("formal", "casual"))
    for given, message in {"1": "looks like", "1=up": "no style 'up'", "7=positive": "none of the labels"}.items():
        with pytest.raises(AMSFError, match=message):
            read_labels([0, 1], STYLES, given)


@pytest.mark.parametrize("decoder", ["editor", "paper"])
def test_alternatives_differ_in_their_words_and_leave_the_first_rewrite_as_it_was(sentiment, decoder):
    text = "The food at Mario's was great."
    result = sentiment.transfer(text, n=3, decoder=decoder)
    assert result.text == sentiment.transfer(text, decoder=decoder).text
    rewrites = [result, *result.alternatives]
    assert len({own.text.lower() for own in rewrites}) == 3
    assert all(own.text.startswith("The food at Mario's was") and own.confidence > 0.5 for own in rewrites)
    assert result.alternatives[0].trust >= result.alternatives[1].trust
    assert sentiment.transfer("We came on Tuesday.", n=3, decoder=decoder).alternatives == ()
    with pytest.raises(AMSFError, match="n must be"):
        sentiment.transfer(text, n=0)


def test_each_text_may_have_its_own_target(sentiment):
    texts = ["The soup was awful."] * 3
    results = list(sentiment.transfer_many(texts, to=pd.Series(["negative", "positive", None])))
    assert [result.status for result in results] == ["unchanged", "transferred", "transferred"]
    for unequal in (texts, iter(texts), iter(texts[:1])):
        with pytest.raises(AMSFError, match="one target for each text"):
            list(sentiment.transfer_many(unequal, to=["positive"] * 2))


def test_a_frame_is_turned_away_from_its_labels_and_keeps_every_row(sentiment):
    before = REVIEWS.copy()
    table = sentiment.transfer_table(REVIEWS, "review", label_column="stars", min_trust=0.5)
    pd.testing.assert_frame_equal(table[list(REVIEWS)], before)
    assert list(table) == [*before, *ADDED_COLUMNS] and REVIEWS.equals(before)
    assert table.amsf_target.fillna("").tolist() == ["negative", "positive", "", "negative", "positive"]
    assert table.amsf_text.notna().tolist() == [True, True, False, False, False]
    assert "neither" in table.amsf_reason["c"] and "nothing was changed" in table.amsf_reason["d"]
    assert table.attrs["amsf_labels"] == "1, 2 = negative; 3 = neither, so skipped; 4, 5 = positive"
    assert list(sentiment.transfer_table(REVIEWS[:0], "review", label_column="stars")) == list(table)
    with pytest.raises(AMSFError, match="no columns named 'text'"):
        sentiment.transfer_table(REVIEWS, "text")


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet"])
def test_the_command_writes_what_the_frame_gives(sentiment, tmp_path, name, capsys):
    source, output = tmp_path / name.replace("out", "in"), tmp_path / name
    kind = {".csv": "csv", ".xlsx": "excel", ".parquet": "parquet"}[output.suffix]
    getattr(REVIEWS, f"to_{kind}")(source, index=False)
    options = ["--label-column", "stars", "--n", "3", "--min-trust", "0.3", "--keep", "dirty"]
    assert main(["batch", str(source), "-o", str(output), *options]) == 0
    assert "1, 2 = negative" in capsys.readouterr().err
    table = getattr(pd, f"read_{kind}")(output)
    expected = sentiment.transfer_table(REVIEWS, "review", label_column="stars", n=3, min_trust=0.3, keep=["dirty"])
    assert table.amsf_rank.tolist()[:4] == [1, 2, 3, 1] and table.stars.tolist()[:4] == [5, 5, 5, 1]
    assert table.amsf_text.fillna("").tolist() == expected.amsf_text.fillna("").tolist()
    assert "dirty →" not in "".join(table.amsf_edits.fillna(""))


def test_a_rewrite_under_the_threshold_is_left_out_with_its_reason(sentiment):
    [row] = sentiment.transfer_table(REVIEWS[:1], "review", min_trust=1).itertuples()
    assert (
        pd.isna(row.amsf_text) and row.amsf_status == "uncertain" and f"{row.amsf_trust}, is under 1" in row.amsf_reason
    )
    with pytest.raises(AMSFError, match="from 0 to 1"):
        sentiment.transfer_table(REVIEWS, "review", min_trust=80)


def test_parquet_keeps_its_types_and_goes_to_and_from_other_formats(tmp_path):
    table = pa.table(
        {
            "id": pa.array([7, None], pa.int8()),
            "at": [datetime(2020, 1, 2, tzinfo=UTC)] * 2,
            "price": [Decimal("1.10"), None],
            "raw": [b"\xff", None],
            "tags": [[{"on": datetime(2020, 1, 2)}], []],
            "text": ["The soup was awful.", None],
        }
    ).replace_schema_metadata({"origin": "test"})
    pq.write_table(table, tmp_path / "in.parquet")
    for source, name in [("in.parquet", end) for end in ("a.parquet", "b.xlsx", "c.jsonl")] + [
        ("c.jsonl", "d.parquet")
    ]:
        assert main(["batch", str(tmp_path / source), "-o", str(tmp_path / name)]) == 0
    written = pq.read_table(tmp_path / "a.parquet")
    assert written.select(table.column_names).equals(pq.read_table(tmp_path / "in.parquet"), check_metadata=True)
    assert written["amsf_status"].to_pylist() == ["transferred", "skipped"]
    assert openpyxl.load_workbook(tmp_path / "b.xlsx").active["B2"].value == "2020-01-02 00:00:00+00:00"
    assert pq.read_table(tmp_path / "d.parquet")["id"].to_pylist() == [7, None]


def test_a_damaged_parquet_file_is_named(tmp_path, capsys):
    (tmp_path / "in.parquet").write_text("text\nThe soup was awful.\n")
    assert main(["batch", str(tmp_path / "in.parquet"), "-o", str(tmp_path / "out.csv")]) == 1
    assert "in.parquet is damaged, or is not Parquet" in capsys.readouterr().err


PROBED = ["The soup was great.", "The bread was great.", "The room was noisy.", "We came on Tuesday.", None]


@pytest.mark.parametrize(
    "form",
    [bool, lambda great: {"label": great, "score": 0.9}, lambda great: np.array([0.6 - great / 5, 0.4 + great / 5])],
)
def test_the_probe_finds_the_flips_that_a_function_misses(sentiment, form):
    report = amsf.probe(PROBED, lambda texts: [form("great" in text) for text in texts], model=sentiment, min_trust=0.5)
    assert (report.texts, report.flips, report.failure_rate) == (5, 3, 1 / 3)
    assert report.failures.rewrite.tolist() == ["The room was quiet."] and report.failures.index.tolist() == [2]
    assert report.edits.edit.tolist() == ["noisy → quiet"] and "1 of 1  noisy → quiet" in str(report)


def test_the_probes_interval_is_wilsons():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


@pytest.mark.parametrize(
    ("classifier", "message"),
    [(lambda texts: "good", "a label for each"), (lambda texts: [0.37] * len(texts), "returned a score")],
)
def test_the_probe_refuses_a_function_that_gives_no_labels(sentiment, classifier, message):
    with pytest.raises(AMSFError, match=message):
        amsf.probe(PROBED, classifier, model=sentiment)


def test_the_probe_command_runs_a_transformers_classifier(tmp_path, capsys):
    from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

    config = BertConfig(vocab_size=6, hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8)
    constant = BertForSequenceClassification(config)
    constant.classifier.weight.data.zero_()
    constant.save_pretrained(tmp_path / "constant")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "soup"]
    BertTokenizer(vocab={word: index for index, word in enumerate(words)}).save_pretrained(tmp_path / "constant")
    REVIEWS.to_csv(tmp_path / "in.csv")
    command = ["probe", str(tmp_path / "in.csv"), "--label-column", "stars", "--min-trust", "0.5", "--classifier"]
    assert main([*command, str(tmp_path / "constant"), "--json", "-o", str(tmp_path / "failures.csv")]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["flips"], report["failure_rate"]) == (2, 1) and len(pd.read_csv(tmp_path / "failures.csv")) == 2
    assert main([*command, "distilbert/distilbert-base-uncased"]) == 1
    assert "not a text classifier" in capsys.readouterr().err
