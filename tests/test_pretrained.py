"""Getting the backbone, with and without a network."""

import shutil
import socket

import pytest
from huggingface_hub import close_session, constants
from transformers import BertConfig, BertForMaskedLM

from amsf import AMSFError
from amsf.backbones import pretrained

DISTILBERT = "distilbert/distilbert-base-uncased"


def load(name):
    return pretrained.load_pretrained("MaskedLM", str(name), "backbone")


@pytest.fixture(scope="module")
def tokenizer():
    return load(DISTILBERT)[0]


@pytest.fixture
def folder(tokenizer, tmp_path):
    sizes = {"hidden_size": 4, "num_attention_heads": 1, "intermediate_size": 4, "num_hidden_layers": 1}
    BertForMaskedLM(BertConfig(**sizes)).save_pretrained(tmp_path / "bert")
    tokenizer.save_pretrained(tmp_path / "bert")
    return tmp_path / "bert"


@pytest.fixture
def lookups(tokenizer, monkeypatch):
    """Cuts the network once the cache is filled, and lists the hosts that were asked for."""
    hosts = []

    def fail(host, *_, **__):
        hosts.append(host)
        raise socket.gaierror("no network")

    close_session()
    monkeypatch.setattr(socket, "getaddrinfo", fail)
    return hosts


def test_a_cached_backbone_needs_no_network(lookups, capsys):
    assert load(DISTILBERT)[1].config.model_type == "distilbert"
    assert lookups == []
    assert capsys.readouterr().err == ""


def test_with_no_cache_and_no_network_one_try_names_the_cure(lookups, monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(AMSFError, match="Cannot download the backbone.*connect to the network"):
        load(DISTILBERT)
    assert len(lookups) <= 2  # the library may also look up its client registry


def test_a_download_that_was_cut_off_is_finished(folder, tmp_path, monkeypatch, capsys):
    part = shutil.copytree(folder, tmp_path / "part", ignore=shutil.ignore_patterns("tokenizer*"))
    monkeypatch.setattr(
        pretrained, "snapshot_download", lambda _, local_files_only=False, **__: part if local_files_only else folder
    )
    assert load("someone/bert")[0].tokenize("good soup") == ["good", "soup"]
    assert "Downloading the backbone, someone/bert" in capsys.readouterr().err


def test_a_folder_without_its_tokenizer_is_refused(folder):
    for path in folder.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(AMSFError, match="tokenizer's files are missing"):
        load(folder)


def test_cut_off_weights_are_refused(folder):
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(AMSFError, match="Cannot load the backbone.*bert"):
        load(folder)
