"""The encoders and the editor in ONNX Runtime, against transformers' own passes in torch."""

import gc
import os

import pytest
import torch
from transformers import AutoTokenizer, BertConfig, BertForMaskedLM

from amsf.backbones.bert import Backbone
from amsf.bundled import bundled_folders
from amsf.checkpoint.config import read_config
from amsf.checkpoint.weights import load_weights
from amsf.editor.network import Editor
from amsf.editor.search import Request, complete, copy_log_probabilities
from amsf.paper.architecture import Tuning
from amsf.paper.encoder import Encoder
from amsf.paper.vocabulary import Vocabulary
from amsf.runtime import program
from amsf.text.sentences import split_sentences

CPU = torch.device("cpu")
DISTILBERT = "distilbert/distilbert-base-uncased"
SENTENCES = split_sentences("The unappetizing soup came late. Good! We didn't mind the long wait for a table at all.")
TEXTS = [
    " the soup came late and cold.",
    " great!",
    " we didn't mind the long wait for a table at all, since the bartender was so charming.",
    " Zbigniew's kombucha is vile 🤢",
]


def adapted(backbone, seed=0):
    torch.manual_seed(seed)
    encoder = Encoder(backbone, Tuning(depth=6, tuned_layers=1, lora_rank=4)).eval()
    for name, weight in encoder.named_parameters():
        if "lora_B" in name:
            weight.data.normal_(std=0.02)
    return encoder, Vocabulary(["<unknown>"], backbone).batch(SENTENCES).pieces


@pytest.fixture(scope="module", params=["distilbert", "bert"])
def backbone(request, tmp_path_factory):
    if request.param == "distilbert":
        return Backbone(DISTILBERT, CPU)
    folder = tmp_path_factory.mktemp("bert")
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 32, "num_hidden_layers": 2}
    BertForMaskedLM(BertConfig(**sizes, initializer_range=0.2)).save_pretrained(folder)
    AutoTokenizer.from_pretrained(DISTILBERT).save_pretrained(folder)
    return Backbone(str(folder), CPU)


@torch.no_grad()
def test_a_word_is_the_mean_of_its_pieces_as_transformers_computes_them(backbone):
    encoder, pieces = adapted(backbone)
    for words, states in zip(pieces, encoder(pieces), strict=True):
        ids = torch.tensor([[backbone.start_id, *words[words != 0], backbone.end_id]])
        counts = [count for count in (words != 0).sum(1).tolist() if count]
        expected = [own.mean(0) for own in encoder.bert(ids).last_hidden_state[0, 1:-1].split(counts)]
        torch.testing.assert_close(states[: len(counts)], torch.stack(expected), atol=1e-4, rtol=1e-4)


@torch.no_grad()
def test_in_torch_the_shortcuts_change_nothing(backbone, monkeypatch):
    monkeypatch.setenv("AMSF_INT8", "0")
    encoder, pieces = adapted(backbone)
    expected = encoder(pieces)
    encoder.finish()
    torch.testing.assert_close(encoder(pieces, encoder.trunk(pieces)), expected, atol=1e-4, rtol=1e-4)


@torch.no_grad()
def test_int8_is_close_to_fp32_and_does_not_depend_on_the_batch(backbone):
    encoder, pieces = adapted(backbone)
    exact = encoder(pieces)
    encoder.finish()
    rounded = encoder(pieces)
    assert 0 < (exact - rounded).norm() / exact.norm() < 0.15
    assert torch.equal(rounded, torch.cat([encoder(own[None]) for own in pieces]))


@pytest.fixture(scope="module")
def rounded_editor():
    """The editor in int8, some requests, and their copy scores before and after the rounding."""
    folder = bundled_folders()["sentiment"]
    editor = Editor(read_config(folder).editor.shape, False, CPU)
    load_weights(editor.stored_weights(), folder / "editor.safetensors")
    requests = [Request(tuple(editor.pieces(text)), target) for text in TEXTS for target in (0, 1)]
    sources, targets = [request.source for request in requests], [request.target for request in requests]
    with torch.inference_mode():
        exact = copy_log_probabilities(editor, sources, targets)
        editor.finish()
        return editor, requests, exact, copy_log_probabilities(editor, sources, targets)


def test_the_editor_in_int8_follows_torch(rounded_editor):
    exact, rounded = map(torch.tensor, rounded_editor[2:])
    assert 0 < (exact - rounded).norm() / exact.norm() < 0.15


@pytest.mark.xfail(reason="on some processors, a sentence of rare pieces is off by 0.3 nats")
def test_the_editor_in_int8_follows_torch_on_every_sentence(rounded_editor):
    *_, exact, rounded = rounded_editor
    assert rounded == pytest.approx(exact, rel=0.2, abs=0.2)


@torch.inference_mode()
def test_the_editor_in_int8_does_not_depend_on_the_batch(rounded_editor):
    editor, requests, *_ = rounded_editor

    def written(requests):
        return [[(step.piece, step.log_probability) for step in steps] for steps in complete(editor, requests)]

    for request, together in zip(requests * 5, written(requests * 5), strict=True):
        torch.testing.assert_close(written([request])[0], together, atol=1e-4, rtol=0)


@pytest.mark.parametrize("backbone", ["bert"], indirect=True)
@torch.no_grad()
def test_graphs_are_kept_by_their_weights_mended_and_pruned(backbone, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("AMSF_CACHE", str(tmp_path))

    def run(seed):
        gc.collect()  # a session that is still open would be shared
        encoder, pieces = adapted(backbone, seed)
        encoder.finish()
        return encoder(pieces), capsys.readouterr().err.count("Converting")

    states, converted = run(0)
    assert converted == 2
    assert run(0)[1] == 0
    other, converted = run(1)
    assert converted == 1 and not torch.equal(other, states)

    for path in tmp_path.glob("runtime/*.onnx"):
        os.truncate(path, 100)
    again, converted = run(0)
    assert converted == 2 and torch.equal(again, states)

    monkeypatch.setattr(program, "_CACHE_BYTES", 1)
    run(2)
    assert len(list(tmp_path.glob("runtime/*.onnx"))) == 1
