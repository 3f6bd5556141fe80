"""Turns a corpus folder into the sentences to train on and to check against."""

import hashlib
import random
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from amsf.corpus_folder import read_lines, split_styles
from amsf.errors import AMSFError
from amsf.text.sentences import Sentence, split_sentences

MIN_SENTENCES = 20
_MAX_DEV_SENTENCES = 1000


@dataclass(frozen=True)
class Corpus:
    styles: tuple[str, str]
    train: tuple[list[Sentence], list[Sentence]]
    dev: tuple[list[Sentence], list[Sentence]]

    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr(self.styles).encode())
        for own in self.train:
            digest.update("\n".join(map(_spelling, own)).encode())
        return digest.hexdigest()


def read_corpus(folder: Path) -> Corpus:
    """Trains on `train.*` and `extra.*`, less repeats and whatever `dev.*` or `test.*` holds."""
    styles = split_styles(folder, "train")

    def read(split: str, style: str) -> dict[str, Sentence]:
        path = folder / f"{split}.{style}.txt"
        return _distinct_sentences(read_lines(path)) if path.exists() else {}

    train, dev = [], []
    for style in styles:
        own_dev = read("dev", style)
        held_out = own_dev | read("test", style)
        own = [s for key, s in (read("train", style) | read("extra", style)).items() if key not in held_out]
        if len(own) < MIN_SENTENCES:
            raise AMSFError(
                f"{folder} has {len(own)} distinct training sentences of the style {style!r}; "
                f"at least {MIN_SENTENCES} are needed, and thousands for a good model."
            )
        if own_dev:
            dev.append(list(own_dev.values()))
        else:
            random.Random(0).shuffle(own)
            dev.append([own.pop() for _ in range(min(len(own) // 10, _MAX_DEV_SENTENCES))])
        train.append(own)
    return Corpus(styles, (train[0], train[1]), (dev[0], dev[1]))


def _spelling(sentence: Sentence) -> str:
    return " ".join(token.key for token in sentence)


def _distinct_sentences(texts: Iterable[str]) -> dict[str, Sentence]:
    sentences = (sentence for text in texts for sentence in split_sentences(text))
    return {_spelling(sentence): sentence for sentence in sentences if any(token.editable for token in sentence)}
