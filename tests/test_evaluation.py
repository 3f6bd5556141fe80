import json
import math
import random
import shutil
import sys
from pathlib import Path

import pytest
import sacrebleu
from conftest import OPINIONS

from amsf.cli import main
from amsf.evaluation.kneser_ney import arpa_lines
from amsf.evaluation.metrics import plain

OPPOSITES = dict(zip(OPINIONS["gloomy"] + OPINIONS["sunny"], OPINIONS["sunny"] + OPINIONS["gloomy"], strict=True))


def turned(text):
    return " ".join(OPPOSITES.get(word, word) for word in plain(text).split())


@pytest.fixture
def half_right(corpus, tmp_path):
    """Turns every gloomy sentence, and copies every sunny one."""
    gloomy = (corpus / "test.gloomy.txt").read_text().splitlines()
    (tmp_path / "half.gloomy.txt").write_text("\n".join(map(turned, gloomy)))
    shutil.copy(corpus / "test.sunny.txt", tmp_path / "half.sunny.txt")
    return tmp_path / "half"


def report(capsys, *arguments):
    assert main(["evaluate", "--json", *map(str, arguments)]) == 0
    return json.loads(capsys.readouterr().out)


def test_output_files_are_scored_beside_copying(corpus, half_right, capsys):
    systems = report(capsys, "--data", corpus, "--outputs", half_right)["systems"]
    half, copy = ({name: own["value"] for name, own in systems[key].items()} for key in ("half", "copy the input"))
    assert (half["accuracy"], half["accuracy_to_sunny"], half["accuracy_to_gloomy"], half["unchanged"]) == (
        50,
        100,
        0,
        50,
    )
    assert (copy["accuracy"], copy["bleu"], copy["joint"], copy["unchanged"]) == (0, 100, 0, 100)

    def lines(stem):
        return [plain(line) for style in OPINIONS for line in Path(f"{stem}.{style}.txt").read_text().splitlines()]

    bleu = sacrebleu.corpus_bleu(lines(half_right), [lines(corpus / "test")], force=True).score
    assert half["bleu"] == pytest.approx(bleu, abs=0.01)
    assert half["g_mean"] == pytest.approx(math.sqrt(50 * bleu), abs=0.01)
    assert 25 < systems["half"]["accuracy"]["low"] < 50 < systems["half"]["accuracy"]["high"] < 75


def test_references_are_used_when_the_folder_has_them(corpus, half_right, tmp_path, capsys):
    folder = shutil.copytree(corpus, tmp_path / "corpus")
    (folder / "references").mkdir()
    for style in OPINIONS:
        shutil.copy(f"{half_right}.{style}.txt", folder / "references" / f"0.{style}.txt")
    scores = report(capsys, "--data", folder, "--outputs", half_right)
    assert scores["systems"]["half"]["reference_bleu"]["value"] == 100
    assert scores["signatures"]["reference_bleu"].startswith("nrefs:1|")


def test_a_model_scores_as_its_saved_outputs_do(corpus, tiny_folder, tmp_path, capsys):
    direct = report(capsys, "--data", corpus, "--model", tiny_folder, "--save", tmp_path / "out")
    saved = report(capsys, "--data", corpus, "--outputs", tmp_path / "out")
    assert direct["systems"][str(tiny_folder)] == saved["systems"]["out"]


def test_every_model_named_is_scored(corpus, tiny_folder, capsys):
    names = [str(tiny_folder), str(Path(__file__).parent / "fixtures" / "format-1")]
    scores = report(capsys, "--data", corpus, "--model", names[0], "--model", names[1], "--decoder", "paper")
    assert list(scores["systems"]) == [*names, "copy the input"]


def test_a_folder_of_test_files_alone_is_said_to_lack_the_judges_text(corpus, half_right, tmp_path, capsys):
    folder = shutil.copytree(corpus, tmp_path / "corpus", ignore=shutil.ignore_patterns("train.*", "dev.*"))
    assert main(["evaluate", "--data", str(folder), "--outputs", str(half_right)]) == 1
    assert "train.STYLE.txt" in capsys.readouterr().err


def test_without_kenlm_the_table_says_so_and_gives_the_rest(corpus, half_right, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "kenlm", None)
    assert main(["evaluate", "--data", str(corpus), "--outputs", str(half_right)]) == 0
    table = capsys.readouterr().out
    assert "pip install kenlm" in table and "G-mean" in table and "PPL" not in table


def test_a_file_of_the_wrong_length_is_named(corpus, half_right, capsys):
    half_right.with_name("half.sunny.txt").write_text("One line.\n")
    assert main(["evaluate", "--data", str(corpus), "--outputs", str(half_right)]) == 1
    assert "half.sunny.txt has 1 lines, but there are 16" in capsys.readouterr().err


def test_habits_of_spelling_make_no_difference():
    assert plain("I didn’t pay $4.50, it's BAD.") == plain("i did n ' t pay _num_ , it 's bad .")


def test_kneser_ney_by_hand():
    # a, b and </s> follow 1, 2 and 1 contexts. Discounts of 0.5 and 1 spare half, shared by these and <unk>.
    rows = [line.split("\t") for line in arpa_lines([["a", "b"], ["b"]], order=2) if "\t" in line]
    probabilities = {row[1].strip(): 10 ** float(row[0]) for row in rows}
    assert probabilities["<unk>"] == pytest.approx(0.5 / 4, abs=1e-5)
    assert probabilities["b"] == pytest.approx(1 / 4 + 0.5 / 4, abs=1e-5)
    assert probabilities["a b"] == pytest.approx(0.5 + 0.5 * 0.375, abs=1e-5)


def test_kenlm_reads_our_model_and_its_probabilities_sum_to_one(tmp_path):
    kenlm = pytest.importorskip("kenlm")
    rng, words = random.Random(0), list("abcdefgh")
    sentences = [rng.choices(words, weights=range(8, 0, -1), k=rng.randint(1, 9)) for _ in range(400)]
    (tmp_path / "m.arpa").write_text("".join(arpa_lines(sentences, order=5)))
    model = kenlm.Model(str(tmp_path / "m.arpa"))
    for context in ("", "a", "a b a a", "h h h h h", "unseen a"):
        ends = model.score(context) - model.score(context, eos=False)
        following = [model.score(f"{context} {w}", eos=False) - model.score(context, eos=False) for w in [*words, "?"]]
        assert sum(10**score for score in [ends, *following]) == pytest.approx(1, abs=1e-3)
