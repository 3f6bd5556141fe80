import json
import math
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch

from amsf import AMSF, AMSFError
from amsf.bundled import bundled_folders
from amsf.checkpoint.storage import weights_hash
from amsf.cli import main
from amsf.studies import alpha, consistency, diversity, figures, masks
from amsf.studies.catalogue import NAMES
from amsf.studies.material import Marked, from_unlabelled
from amsf.studies.study import Study, stored
from amsf.studies.subject import Subject, sample_texts
from amsf.text.tokens import tokenize

YELP = bundled_folders()["yelp"]
STORED = [*(("yelp", name) for name in NAMES), ("imdb", "alpha"), ("imdb", "consistency")]
STORED += [("sentiment", "alpha"), ("detox", "alpha"), ("polite", "alpha")]
TESTS = {
    "negative": ["The bread was stale and the soup was awful.", "Our waiter was rude.", "This is the worst inn."],
    "positive": ["The soup was delicious.", "Delivery was fast and the driver was friendly.", "I love this inn."],
}


@pytest.fixture
def data(tmp_path):
    (folder := tmp_path / "mine").mkdir()
    for style, lines in TESTS.items():
        (folder / f"test.{style}.txt").write_text("\n".join(lines))
    return folder


def study_json(capsys, *arguments):
    assert main(["study", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(("model", "name"), STORED)
def test_a_stored_study_comes_from_the_bundled_weights_and_quotes_only_the_samples(model, name):
    folder = bundled_folders()[model]
    study = stored(folder, name, weights_hash(folder))
    assert study.rows and "occurrences" not in study.tables
    assert {row["source"] for row in study.tables.get("samples", [])} <= set(sample_texts(folder))


def test_a_study_from_other_weights_is_refused(tiny_folder, tmp_path, capsys):
    folder = shutil.copytree(tiny_folder, tmp_path / "model")
    content = (folder / "gate.safetensors").read_bytes()
    (folder / "gate.safetensors").write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    assert main(["study", "alpha", "--model", str(folder)]) == 1
    assert "stale" in capsys.readouterr().err


def test_a_model_without_ablations_says_how_to_get_them(tiny_folder, capsys):
    assert main(["study", "masks", "--model", str(tiny_folder)]) == 1
    assert "--ablations" in capsys.readouterr().err


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_study_is_printed_and_written_beside_the_papers_figures(name, capsys, tmp_path):
    assert main(["study", name, "-o", str(tmp_path)]) == 0
    assert "Quoted from the paper's Table" in capsys.readouterr().out
    assert {"rows.csv", "quoted.csv", "plotly.min.js"} <= {path.name for path in tmp_path.iterdir()}
    assert "Plotly.newPlot" in next(tmp_path.glob("*.html")).read_text("utf-8")
    assert main(["study", name, "-o", str(tmp_path)]) == 1


def test_the_diversity_study_runs_on_test_files_alone(data, capsys):
    study = study_json(capsys, "diversity", "--data", data)
    assert [row["weight"] for row in study["rows"]] == [0, 0.3, 0.5]
    assert all(row["trace"] > 0 and row["entropy"] > 1 for row in study["rows"])
    assert {row["word"] for row in study["map"]} == {row["word"] for row in study["words"]}
    assert "own discriminator" in study["method"]


def test_many_words_are_mapped_by_umap():
    script = """
import torch
from amsf.studies.diversity import FEWEST_FOR_UMAP as count, _map
torch.manual_seed(0)
rows = _map(list(map(str, range(count))), torch.randn(count, 8) + 9 * torch.eye(8)[torch.arange(count) % 2])
points = torch.tensor([[row["x"], row["y"]] for row in rows])
assert (torch.cdist(points, points).argsort()[:, 1] % 2 == torch.arange(count) % 2).all()
"""
    # Compiling takes longer than running so few words uncompiled.
    assert subprocess.run([sys.executable, "-c", script], env=os.environ | {"NUMBA_DISABLE_JIT": "1"}).returncode == 0


def test_the_marks_and_the_antonyms_are_found_beside_the_folder(data, capsys):
    (data.parent / "opinion-words.jsonl").write_text(
        '{"words": ["Our", "waiter", "was", "rude", "."], "opinion": [3]}\n'
    )
    (data.parent / "antonyms.tsv").write_text("worst\tbest\ta\n")
    assert study_json(capsys, "masks", "--data", data)["rows"][0]["f1"] == 100
    study = study_json(capsys, "consistency", "--data", data)
    assert study["rows"][0]["antonyms"] == 100 and "too few" in consistency.finding(Study("", "", "", study))


def test_the_alpha_study_reuses_only_rewrites_that_would_be_the_same(yelp):
    texts = TESTS["negative"]
    study = alpha.run(Subject(yelp._engine), from_unlabelled(yelp._engine, texts), lambda *_: None)
    for row in study.tables["samples"][::4]:
        assert row["rewrite"] == yelp.transfer(row["source"], alpha=row["alpha"], decoder=row["decoder"]).text


def test_each_variant_is_another_network(yelp):
    subject = Subject(yelp._engine)
    names = [
        None,
        "filler-diversity-0",
        "filler-diversity-0.5",
        "filler-no-consistency",
        "filler-printed",
        "gate-learnable",
    ]
    words = [
        AMSF(subject.engine_with(name)).transfer("Our waiter was rude.", decoder="paper").words[3] for name in names
    ]
    assert len({(word.gate, word.candidates) for word in words}) == len(names)


@pytest.mark.parametrize(("texts", "message"), [([" "], "no sentences"), (["Good."] * 1001, "up to 1,000")])
def test_unusable_sentences_are_named(yelp, texts, message):
    with pytest.raises(AMSFError, match=message):
        from_unlabelled(yelp._engine, texts)


def test_the_measures_on_values_worked_by_hand():
    assert diversity.entropy([2, 1, 1]) == pytest.approx(1.5 * math.log(2))
    assert diversity.covariance_trace(torch.tensor([[0.0, 0], [4, 0]]), [3, 1]) == pytest.approx(3)
    pairs, weights = [("hot", "cold"), ("hot", "bad"), ("odd", "fine")], np.array([[1, 1, 1], [3, 1, 5]])
    assert list(consistency.antonym_shares(pairs, {"hot": {"cold"}}, weights)) == [50, 75]
    marked = Marked(["I", "did", "n't", "like", "it"], frozenset({2, 3}))
    assert masks.agreement([marked], [tokenize("I did n't like it")[1:2]]) == {"precision": 50, "recall": 50, "f1": 50}


def test_the_search_for_a_source_word_takes_any_apostrophe():
    pairs = [{"source": "didn't", "fill": "did", "consistency_loss": consistency.WITH, "count": 1}]
    assert len(consistency.pair_counts(Study("consistency", "", "", {"pairs": pairs}), search=" Didn’t")) == 1


def test_a_finding_follows_the_figures():
    def rows(*entropies):
        return [{"trace": entropy, "entropy": entropy} for entropy in entropies]

    finding = diversity.finding(Study("diversity", "", "", {"rows": rows(1, 2, 3), "printed": rows(1, 3, 2)}))
    assert "held (entropy 1 → 2 → 3, trace 1 → 2 → 3)" in finding and "did not hold (entropy 1 → 3 → 2," in finding


def test_each_consistency_loss_gets_its_own_verdict():
    def gain(loss, measure, low, high):
        return {"consistency_loss": loss, "measure": measure, "gain": (low + high) / 2, "low": low, "high": high}

    gains = [
        gain("with", "mean_cosine", 1, 3),
        gain("with", "antonyms", -1, 3),
        gain(consistency.PRINTED, "antonyms", -3, -1),
    ]
    ours, printed = consistency.finding(Study("consistency", "", "", {"gains": gains})).split("as printed")
    assert "held for the mean cosine (+2, from +1 to +3), and has too few sentences to tell" in ours
    assert "was reversed" in printed


def test_markup_in_a_word_is_inert_in_a_figure():
    pairs = [{"source": "<b>x", "fill": "<a href=y>", "with": 1, "without": 2}]
    assert not any("<" in label for label in figures.pair_flows(pairs).data[0].node.label)
