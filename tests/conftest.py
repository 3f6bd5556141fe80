import itertools
import random

import pytest
import torch
from hypothesis import settings

from amsf import AMSF
from amsf.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")

THINGS = ["soup", "room", "staff", "coffee", "music", "garden", "bread", "driver"]
OPINIONS = {
    "gloomy": ["bad", "awful", "dirty", "slow", "rude", "cold"],
    "sunny": ["good", "great", "clean", "fast", "polite", "warm"],
}
FRAMES = [
    "The {} was {} today.",
    "We thought the {} was {}.",
    "Their {} is really {}!",
    "Again the {} seemed {} to me.",
]


def toy_sentences(style):
    sentences = [frame.format(thing, word) for frame, thing, word in itertools.product(FRAMES, THINGS, OPINIONS[style])]
    random.Random(style).shuffle(sentences)
    return sentences


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda") and not torch.cuda.is_available():
        pytest.skip("no CUDA device")


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("AMSF_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    for style in OPINIONS:
        sentences = toy_sentences(style)
        for split, own in {"train": sentences[:160], "dev": sentences[160:176], "test": sentences[176:]}.items():
            (folder / f"{split}.{style}.txt").write_text("".join(f"{line}\n" for line in own))
    return folder


@pytest.fixture(scope="session")
def tiny_folder(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "toy"
    assert main(["train", str(corpus), "-o", str(folder), "--preset", "tiny", "--device", "cpu"]) == 0
    return folder


@pytest.fixture(scope="session")
def yelp():
    return AMSF.from_pretrained("yelp")
