"""`amsf train --pairs`."""

import csv
import json

import pytest
from conftest import OPINIONS, toy_sentences

from amsf import AMSF, AMSFError
from amsf.cli import main
from amsf.pairs.files import read_pairs
from amsf.pairs.pair import sentence_pairs
from amsf.pairs.rehearsal import rehearsal_pairs


def write_pairs(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "rewrite", "target"), *rows])
    return str(path)


def train(tmp_path, rows, *options, **settings):
    (tmp_path / "settings.json").write_text(json.dumps(settings))
    options += ("--pairs", write_pairs(tmp_path / "pairs.csv", rows), "--config", str(tmp_path / "settings.json"))
    assert main(["train", "-o", str(tmp_path / "model"), "--preset", "tiny", *options]) == 0
    return AMSF.from_pretrained(tmp_path / "model")


def test_pairs_alone_teach_a_new_editor_a_one_way_habit(tmp_path, capsys):
    texts = [text for text in toy_sentences("sunny") if text.startswith("The ") and "garden" not in text]
    rows = [(text, text.replace("today", "yesterday"), "Past") for text in texts]
    rows += [("Room 5 is ours.", "Room 6 is ours.", "past"), ("One. Two.", "One, two.", "past")]
    schedule = {"max_sentences": 128, "batch_size": 8, "learning_rate": 1e-3}
    model = train(tmp_path, rows, editor=schedule, bundled_start=False)
    assert (model.styles, model.targets) == (("original", "past"), ("past",))
    assert model.transfer("The garden was warm today.").text == "The garden was warm yesterday."
    warnings = capsys.readouterr().err
    assert "1 rows of pairs.csv are left out" in warnings and "since they change a name" in warnings


def test_more_pairs_for_a_model_train_only_its_editor(tmp_path, tiny_folder):
    rows = [(text, text.replace("bad", "good"), "sunny") for text in toy_sentences("gloomy") if "bad" in text]
    model = train(tmp_path, rows, "--from", str(tiny_folder))
    assert model.targets == tuple(OPINIONS)
    same = {
        path.stem
        for path in tiny_folder.glob("*.safetensors")
        if path.read_bytes() == (tmp_path / "model" / path.name).read_bytes()
    }
    assert same == {"discriminator", "gate", "filler"}


def test_an_unpaired_corpus_with_no_editor_to_start_from_is_masked_and_refilled(corpus, tmp_path):
    settings = {
        "bundled_start": False,
        "pairs": 128,
        "editor": {"max_sentences": 192, "batch_size": 8, "learning_rate": 1e-3},
    }
    (tmp_path / "settings.json").write_text(json.dumps(settings))
    options = ["--preset", "tiny", "--keep-meaning", "--to", "sunny", "--config", str(tmp_path / "settings.json")]
    assert main(["train", str(corpus), "-o", str(tmp_path / "model"), *options]) == 0
    result = AMSF.from_pretrained(tmp_path / "model").transfer("The soup was rude today.")
    assert result.words[3].replacement in OPINIONS["sunny"]


def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_pairs(tmp_path):
    (tmp_path / "saved.csv").write_bytes("Target;Text;Rewrite\r\n Pos;Café: bad;Café: good\r\n;;\r\n".encode("cp1252"))
    assert read_pairs(tmp_path / "saved.csv").rows == [("Café: bad", "Café: good", "pos")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,rewrite\nBad soup,Good soup\n", "no column 'target'"),
        ("text,rewrite,target\nBad soup,Good soup,a\nBad tea,,a\n", "Row 2 of pairs.csv has no rewrite"),
        ("text,rewrite,target\nx,y,a\nx,y,b\nx,y,c\n", "one or two styles.*'c'"),
        ("text,rewrite,target\n", "one or two styles. It has none"),
    ],
)
def test_an_unusable_pairs_file_is_named(tmp_path, content, message):
    (tmp_path / "pairs.csv").write_text(content)
    with pytest.raises(AMSFError, match=message):
        read_pairs(tmp_path / "pairs.csv")


def test_pairs_must_aim_at_the_corpuss_styles_and_something_must_be_given(corpus, tmp_path, capsys):
    pairs, output = write_pairs(tmp_path / "pairs.csv", [("Bad soup", "Good soup", "happy")]), tmp_path / "model"
    assert main(["train", str(corpus), "--pairs", pairs, "-o", str(output)]) == 1
    assert "targets ['happy'], but the styles are ['gloomy', 'sunny']" in capsys.readouterr().err
    assert main(["train", "-o", str(output)]) == 1
    assert "nothing to train on" in capsys.readouterr().err and not output.exists()


def test_rehearsal_leaves_out_what_the_new_pairs_might_contradict(sentiment):
    taught = sentence_pairs("A great stay.", "A subpar stay.", 0)
    texts = ["The soup was great.", "The room was noisy.", "We came on Monday."]
    [pair] = rehearsal_pairs(sentiment._engine, texts, taught)
    assert (pair.rewrite[3].text, pair.target) == ("quiet", 1)
