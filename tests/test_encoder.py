"""Our way of running the backbone, against transformers' own."""

import pytest
import torch
from transformers import AutoTokenizer, BertConfig, BertForMaskedLM

from amsf.backbones.bert import Backbone
from amsf.backbones.int8 import int8_available
from amsf.paper.architecture import Tuning
from amsf.paper.encoder import Encoder
from amsf.paper.vocabulary import Vocabulary
from amsf.text.sentences import split_sentences

CPU = torch.device("cpu")
DISTILBERT = "distilbert/distilbert-base-uncased"
SENTENCES = split_sentences("The unappetizing soup came late. Good! We didn't mind the long wait for a table at all.")
needs_int8 = pytest.mark.skipif(not int8_available(CPU), reason="no int8 on this processor")


def adapted(backbone):
    torch.manual_seed(0)
    encoder = Encoder(backbone, Tuning(depth=6, tuned_layers=1, lora_rank=4)).eval()
    for name, weight in encoder.named_parameters():
        if "lora_B" in name:
            weight.data.normal_(std=0.02)
    return encoder, Vocabulary(["<unknown>"], backbone).batch(SENTENCES).pieces


@pytest.fixture(scope="module", params=["distilbert", "bert"])
def backbone(request, tmp_path_factory):
    if request.param == "distilbert":
        return Backbone(DISTILBERT, CPU, int8=False)
    folder = tmp_path_factory.mktemp("bert")
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 32, "num_hidden_layers": 2}
    BertForMaskedLM(BertConfig(**sizes, initializer_range=0.5)).save_pretrained(folder)
    AutoTokenizer.from_pretrained(DISTILBERT).save_pretrained(folder)
    return Backbone(str(folder), CPU, int8=False)


@torch.no_grad()
def test_a_word_is_the_mean_of_its_pieces_as_transformers_computes_them(backbone):
    encoder, pieces = adapted(backbone)
    for words, states in zip(pieces, encoder(pieces), strict=True):
        ids = torch.tensor([[backbone.start_id, *words[words != 0], backbone.end_id]])
        counts = [count for count in (words != 0).sum(1).tolist() if count]
        expected = [own.mean(0) for own in encoder.bert(ids).last_hidden_state[0, 1:-1].split(counts)]
        torch.testing.assert_close(states[: len(counts)], torch.stack(expected), atol=1e-4, rtol=1e-4)


@torch.no_grad()
def test_shortcuts_change_nothing(backbone):
    encoder, pieces = adapted(backbone)
    wanted = torch.rand(pieces.shape[:2]) < 0.4
    expected = encoder(pieces) * wanted[..., None]
    encoder.merge_adapter()
    trunk = encoder.trunk(pieces, encoder.untouched_layers)
    torch.testing.assert_close(encoder(pieces, wanted, trunk), expected, atol=1e-4, rtol=1e-4)


@needs_int8
def test_int8_is_close_to_fp32_forwards_and_backwards():
    found = []
    for int8 in (False, True):
        encoder, pieces = adapted(Backbone(DISTILBERT, CPU, int8))
        states = encoder(pieces)
        (states * torch.arange(768).sin()).sum().backward()
        gradients = torch.cat([w.grad.flatten() for w in encoder.parameters() if w.grad is not None])
        encoder.merge_adapter()
        found.append((states.detach(), gradients, encoder(pieces).detach()))
    for exact, rounded in zip(*found, strict=True):
        assert 0 < (exact - rounded).norm() / exact.norm() < 0.15


@needs_int8
def test_in_int8_a_sentence_does_not_depend_on_its_batch():
    encoder, pieces = adapted(Backbone(DISTILBERT, CPU, int8=True))
    encoder.merge_adapter()
    with torch.inference_mode():
        assert torch.equal(encoder(pieces), torch.cat([encoder(own[None]) for own in pieces]))
