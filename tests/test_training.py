import csv
import json
import random
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from conftest import OPINIONS, toy_sentences, toy_table
from transformers import AutoTokenizer, BertConfig, BertForMaskedLM

from amsf import AMSF, AMSFError
from amsf.checkpoint.config import read_config
from amsf.cli import main
from amsf.files import exclusive
from amsf.training import forecast, loop, pipeline
from amsf.training.corpus import read_corpus
from amsf.training.forecast import Forecast, planned_work
from amsf.training.logbook import Logbook, read_losses
from amsf.training.presets import paper, tiny
from amsf.training.settings import with_changes
from amsf.training.team import Team

CPU = torch.device("cpu")


def quiet(*_):
    pass


def train(corpus, folder, settings, device, report):
    pipeline.train(corpus, folder, settings, Team(device), Logbook(folder, report, Forecast({})), warn=quiet)


def weights(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.safetensors")}


UNTAUGHT = "the tiny preset's two steps leave the editor with sentiment's words, not the toy corpus's"


@pytest.mark.parametrize("decoder", [pytest.param("editor", marks=pytest.mark.xfail(reason=UNTAUGHT)), "paper"])
def test_a_tiny_run_learns_its_two_styles(tiny_folder, corpus, decoder):
    model = AMSF.from_pretrained(tiny_folder)
    assert model.styles == ("gloomy", "sunny")
    texts = (corpus / "test.gloomy.txt").read_text().splitlines()
    outputs = [set(result.text.strip(".!").split()) for result in model.transfer_many(texts, decoder=decoder)]
    turned = [words & {*OPINIONS["sunny"]} and not words & {*OPINIONS["gloomy"]} for words in outputs]
    assert sum(map(bool, turned)) >= 0.75 * len(texts)


def test_a_run_ends_with_a_card_dev_scores_and_the_alpha_study(tiny_folder):
    study = json.loads((tiny_folder / "studies" / "alpha.json").read_text())
    card = (tiny_folder / "README.md").read_text()
    assert "gloomy" in card and f"| {study['systems'][0]['accuracy']} | {study['systems'][0]['bleu']} |" in card
    assert len(study["rows"]) == 20 and study["samples"] == []
    assert not (tiny_folder / ".progress").exists()


def test_a_one_way_model_with_ablations_from_a_table_of_numbered_labels(tmp_path, capsys):
    table, folder = toy_table(tmp_path / "mine.csv", labels=("1", "5")), tmp_path / "model"
    assert main(["train", str(table), "-o", str(folder), "--preset", "tiny", "--to", "5", "--ablations"]) == 0
    model = AMSF.from_pretrained(folder)
    assert (model.styles, model.targets) == (("1", "5"), ("5",))
    assert model.transfer("The soup was rude today.", decoder="paper").words[3].replacement in OPINIONS["sunny"]
    assert model.transfer("The soup was warm today.", decoder="paper").status == "unchanged"
    with pytest.raises(AMSFError, match="only rewrites 1 text as 5"):
        model.transfer("The soup was warm today.", to="1")
    capsys.readouterr()
    for name in ("diversity", "consistency", "masks"):
        assert main(["study", name, "--model", str(folder), "--json"]) == 0
        assert len(json.loads(capsys.readouterr().out)["rows"]) >= 3
    if model.transfer("The soup was warm today.").status != "unchanged":
        pytest.xfail(UNTAUGHT)


@pytest.mark.parametrize(
    ("noise", "code", "message"), [(0.5, 1, "60% is the least"), (0.27, 130, "Warning: .*Under 80%")]
)
def test_styles_that_are_hard_to_tell_apart_are_named_before_the_long_phases(
    tmp_path, capsys, monkeypatch, noise, code, message
):
    def kill(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(pipeline, "train_gate", kill)
    rng = random.Random(0)
    rows = [
        f"{'ab'[style ^ (rng.random() < noise)]},{text[:-1]} {ending}."
        for style, name in enumerate(OPINIONS)
        for text in toy_sentences(name)
        for ending in ("there", "here", "then", "now", "too", "as well")
    ]
    (tmp_path / "mine.csv").write_text("\n".join(["label,text", *rows]))
    assert main(["train", str(tmp_path / "mine.csv"), "-o", str(tmp_path / "model"), "--preset", "tiny"]) == code
    assert re.search(message, capsys.readouterr().err)
    assert any((tmp_path / "model").iterdir()) == (code == 130), "a refused run leaves the folder free"


def test_two_processes_end_with_equal_weights_and_only_one_writes(corpus, tmp_path):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", "--local-addr", "127.0.0.1"]
    launcher += ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0"]
    command = ["train", corpus, "-o", tmp_path / "model", "--preset", "tiny", "--device", "cpu"]
    subprocess.run(
        [*launcher, Path(__file__).with_name("watched_rank.py"), tmp_path, *command], check=True, timeout=400
    )
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in (0, 1))
    assert len(first["weights"]) == 5 and first["weights"] == second["weights"]
    assert first["losses"] != second["losses"], "each takes its own share of a batch"
    assert first["writes"] > 0 == second["writes"]
    assert (
        AMSF.from_pretrained(tmp_path / "model").transfer("The soup was bad today.", decoder="paper").confidence > 0.5
    )


def test_a_run_killed_in_every_phase_ends_as_an_unbroken_one(tiny_folder, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SAVE_EVERY_SECONDS", 0)
    killed = []

    def kill_once_a_phase(phase, done, total, _):
        if phase not in killed and done >= total / 2:
            killed.append(phase)
            raise KeyboardInterrupt
        assert phase not in killed or done > total / 2, "finished steps were run again"

    while not (tmp_path / "config.json").exists():
        try:
            train(read_corpus(corpus), tmp_path, tiny(), CPU, kill_once_a_phase)
        except KeyboardInterrupt:
            pass
    assert killed == ["discriminator", "gate", "cloze", "styled", "pairs", "editor"]
    assert weights(tmp_path) == weights(tiny_folder)


def test_a_model_started_from_another_inherits_its_skill_whichever_way_its_styles_sort(tiny_folder, corpus, tmp_path):
    for style, name in {"gloomy": "poor", "sunny": "fine"}.items():
        lines = (corpus / f"train.{style}.txt").read_text().replace("soup", "stew")
        (tmp_path / f"train.{name}.txt").write_text(lines)
    idle = {"max_sentences": 4, "learning_rate": 1e-9}
    changes = dict.fromkeys(["discriminator", "cloze", "editor"], idle)
    changes |= {"gate": {"schedule": idle}, "styled": {"schedule": idle}, "pairs": 4}
    (tmp_path / "idle.json").write_text(json.dumps(changes))
    options = ["--preset", "tiny", "--from", str(tiny_folder), "--config", str(tmp_path / "idle.json")]
    assert main(["train", str(tmp_path), "-o", str(tmp_path / "child"), *options]) == 0
    child = AMSF.from_pretrained(tmp_path / "child")
    result = child.transfer("The stew was rude today.", decoder="paper")
    assert result.target == "fine" and result.words[3].replacement in OPINIONS["sunny"]


def test_earlier_work_is_never_overwritten(tiny_folder, corpus, tmp_path, capsys):
    def refusal(folder, *options):
        assert main(["train", str(corpus), "-o", str(folder), "--preset", "tiny", *options]) == 1
        return capsys.readouterr().err

    def kill(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(read_corpus(corpus), tmp_path, tiny(), CPU, kill)
    assert "--resume" in refusal(tmp_path)
    assert "different settings" in refusal(tmp_path, "--resume", "--seed", "7")
    assert "finished model" in refusal(tiny_folder)
    assert "not empty" in refusal(corpus)
    with exclusive(tmp_path, ""):
        assert "Another process is training" in refusal(tmp_path, "--resume")


def test_the_forecast_covers_the_whole_run_and_starts_from_where_it_was_resumed(monkeypatch):
    work = planned_work(tiny(), sentences=320, pairs=None, scored=32)
    assert list(work) == ["discriminator", "gate", "cloze", "styled", "pairs", "editor", "scoring"]
    run = Forecast({"gate": 10, "cloze": 30, "editor": 60})
    for now, phase, done in [(1000, "gate", 4), (1060, "cloze", 4)]:
        monkeypatch.setattr(forecast, "time", SimpleNamespace(monotonic=lambda now=now: now))
        run.reach(phase, done, 4)
    assert (run.share, run.seconds_left) == pytest.approx((0.4, 120))


def test_a_gate_with_no_projection_trains_with_frozen_layers(corpus, tmp_path, monkeypatch):
    def kill(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(pipeline, "train_cloze", kill)
    (config := tmp_path / "c.json").write_text(json.dumps({"architecture": {"gate": {"projection_size": None}}}))
    options = ["--preset", "tiny", "--method", "paper", "--config", str(config)]
    assert main(["train", str(corpus), "-o", str(tmp_path / "m"), *options]) == 130
    assert read_losses(tmp_path / "m")[-1]["phase"] == "gate"


@pytest.mark.parametrize("printed", [False, True])
def test_the_paper_preset_runs_with_either_form_of_the_equations(corpus, tmp_path, printed):
    settings, small = paper(), tiny()
    backbone = tmp_path / "bert"
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16, "num_hidden_layers": 2}
    torch.manual_seed(0)
    BertForMaskedLM(BertConfig(**sizes)).save_pretrained(backbone)
    AutoTokenizer.from_pretrained(small.architecture.backbone).save_pretrained(backbone)
    gate = replace(settings.architecture.gate, neutral_cut=20, projection_size=None if printed else 8)
    short = replace(small.cloze, max_sentences=64)
    forms = {"printed_budget": printed, "printed_adversary": printed, "learnable_discriminator": printed}
    settings = replace(
        settings,
        architecture=replace(settings.architecture, backbone=str(backbone), gate=gate),
        # A random BERT gives the discriminator no start, so it needs enough steps to learn the words itself.
        discriminator=replace(small.discriminator, learning_rate=2e-3),
        cloze=short,
        editor=replace(small.editor, max_sentences=2),
        gate=replace(settings.gate, schedule=short, **forms),
        styled=replace(settings.styled, schedule=short, printed_consistency=printed, anchor_weight=1 - printed),
        pairs=4,
        ablations=() if printed else ("consistency",),
    )
    train(read_corpus(corpus), tmp_path / "model", settings, CPU, quiet)
    phases = {point["phase"] for point in read_losses(tmp_path / "model")}
    assert printed or phases >= {"filler-printed", "filler-no-consistency"}, "whole BERTs are trained in turn"
    assert read_config(tmp_path / "model").training["discriminator_dev_accuracy"] > 0.9
    model = AMSF.from_pretrained(tmp_path / "model")
    assert model.transfer("The soup was bad.", overrides={3: None}).words[3].replacement != "bad"
    networks = model._engine.networks
    trained, pretrained = networks.filler.encoders[0].bert, networks.backbone.encoder
    assert not torch.allclose(
        trained.embeddings.word_embeddings.weight, pretrained.embeddings.word_embeddings.weight, atol=1e-3
    )


def test_whole_documents_become_their_opinionated_sentences(tmp_path):
    with (tmp_path / "reviews.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["Label", "Review"])
        for style in OPINIONS:
            for number, sentence in enumerate(toy_sentences(style)):
                facts = [
                    f"We took the {'a' * (1 + number % 14)} {'b' * (1 + number // 14)} {way}."
                    for way in ("bus", "train")
                ]
                rows.writerow(
                    [style.title() if number % 2 else f"{style} ", f"{facts[0]}<br /><br />{sentence} {facts[1]}"]
                )
    options = ["--preset", "tiny", "--method", "paper"]
    assert main(["train", str(tmp_path / "reviews.csv"), "-o", str(tmp_path / "model"), *options]) == 0
    words = (tmp_path / "model" / "vocabulary.txt").read_text().split()
    assert words.index("rude") < (words.index("bus") if "bus" in words else len(words))
    assert AMSF.from_pretrained(tmp_path / "model").styles == ("gloomy", "sunny")


def test_held_out_sentences_are_not_trained_on(corpus, tmp_path):
    folder = shutil.copytree(corpus, tmp_path / "corpus")
    (folder / "extra.sunny.txt").write_text((folder / "test.sunny.txt").read_text().upper() + "A new good one.\n")
    assert [len(own) for own in read_corpus(folder).train] == [160, 161]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"train.a.txt": "Good.\n"}, "two files.*It has train.a.txt"),
        ({"train.a.txt": "Good.\n", "train.b.txt": "\n"}, "train.b.txt is empty"),
        ({"train.a.txt": "Good.\n", "train.b.txt": "Bad.\n"}, "1 distinct training sentences of the style 'a'"),
        ({"x.csv": "text,label\nGood,a\nBad,b\nSo so,c\n"}, "exactly two labels.*'c'"),
        ({"x.csv": "text,stars\nGood,5\nBad,1\n"}, "--label-column"),
    ],
)
def test_an_unusable_corpus_is_named(tmp_path, files, message):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    with pytest.raises(AMSFError, match=message):
        read_corpus(tmp_path)


def test_a_config_file_changes_only_what_it_names(tmp_path):
    def changed(changes):
        (tmp_path / "c.json").write_text(json.dumps(changes))
        return with_changes(tiny(), tmp_path / "c.json")

    assert changed({"gate": {"printed_budget": True}}) == replace(
        tiny(), gate=replace(tiny().gate, printed_budget=True)
    )
    with pytest.raises(AMSFError, match="gate has no setting 'printed'"):
        changed({"gate": {"printed": True}})
    with pytest.raises(AMSFError, match="cloze.learning_rate"):
        changed({"cloze": {"learning_rate": -1}})


def test_a_config_file_written_for_format_1_still_works(tmp_path):
    retired = {"teacher": "any", "language": {"epochs": 1}, "architecture": {"phrases": 8, "editor": {"depth": 2}}}
    (tmp_path / "c.json").write_text(json.dumps(retired | {"pairs": 99}))
    assert with_changes(tiny(), tmp_path / "c.json") == replace(tiny(), pairs=99)


@pytest.mark.cuda
def test_training_on_cuda_gives_a_model_that_loads_on_the_cpu(corpus, tmp_path):
    train(read_corpus(corpus), tmp_path, tiny(), torch.device("cuda"), quiet)
    assert AMSF.from_pretrained(tmp_path, "cpu").transfer("The soup was bad today.").confidence > 0.5
