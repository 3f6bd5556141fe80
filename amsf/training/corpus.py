"""Turns labelled texts into the sentences to train on and to check against."""

import hashlib
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from amsf.errors import AMSFError
from amsf.pairs.files import PAIR_COLUMNS, read_pairs
from amsf.pairs.pair import Pair
from amsf.tables.columns import has_column
from amsf.tables.corpus import read_lines, training_texts
from amsf.tables.table import Table
from amsf.text.sentences import Sentence, split_sentences

MIN_SENTENCES = 20
_MAX_DEV_SENTENCES = 1000
# Texts that average more sentences than this are documents, whose label is not true of every sentence.
_DOCUMENT_SENTENCES = 2.0
# Of a document's sentences, those that are worth judging: whole, and short enough to have one point.
_DOCUMENT_LENGTHS = range(5, 25)


@dataclass(frozen=True)
class Corpus:
    styles: tuple[str, str]
    train: tuple[list[Sentence], list[Sentence]]
    dev: tuple[list[Sentence], list[Sentence]]
    from_documents: bool
    dev_was_given: bool  # rather than held out from the training text

    def reversed(self) -> "Corpus":
        return replace(self, styles=self.styles[::-1], train=self.train[::-1], dev=self.dev[::-1])

    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr(self.styles).encode())
        for own in self.train:
            digest.update("\n".join(map(_spelling, own)).encode())
        return digest.hexdigest()


def read_corpus(data: Path, column: str | None = None, label_column: str | None = None) -> Corpus:
    """A folder's `extra.*` files are trained on too. Repeats are dropped, and whatever `dev.*` or `test.*` holds."""
    texts = training_texts(data, column, label_column)
    sample = [text for own in texts.values() for text in own[:: 1 + len(own) // 200] if text.strip()]
    from_documents = sum(1 for _ in _sentences(sample)) > _DOCUMENT_SENTENCES * len(sample)

    def beside(split: str, style: str) -> dict[str, Sentence]:
        path = data / f"{split}.{style}.txt"
        return _distinct(_sentences(read_lines(path))) if data.is_dir() and path.exists() else {}

    splits = []
    for style, style_texts in texts.items():
        dev = beside("dev", style)
        held_out = dev | beside("test", style)
        sentences = (s for s in _sentences(style_texts) if not from_documents or len(s) in _DOCUMENT_LENGTHS)
        train = [s for key, s in (_distinct(sentences) | beside("extra", style)).items() if key not in held_out]
        splits.append(_split(str(data), style, train, list(dev.values())))
    first, second = texts
    train_splits, dev_splits = zip(*splits, strict=True)
    return Corpus((first, second), train_splits, dev_splits, from_documents, bool(dev))


def holds_pairs(table: Table) -> bool:
    return all(has_column(table, name) for name in PAIR_COLUMNS)


def pair_targets(path: Path) -> Counter[str]:
    return Counter(target for _, _, target in read_pairs(path).rows)


def corpus_of_pairs(name: str, styles: tuple[str, str], pairs: Sequence[Pair]) -> Corpus:
    """A rewrite has its target's style, and its source the other. An unchanged text may have neither."""
    one_way = len({pair.target for pair in pairs}) == 1
    sentences: tuple[list[Sentence], list[Sentence]] = ([], [])
    for pair in pairs:
        if pair.changed or one_way:
            sentences[pair.target].append(pair.rewrite)
        if pair.changed:
            sentences[1 - pair.target].append(pair.source)
    splits = (_split(name, style, list(_distinct(sentences[i]).values()), []) for i, style in enumerate(styles))
    train_splits, dev_splits = zip(*splits, strict=True)
    return Corpus(styles, train_splits, dev_splits, from_documents=False, dev_was_given=False)


def _split(name: str, style: str, train: list[Sentence], dev: list[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """With no dev sentences, some are held out of `train`."""
    if len(train) < MIN_SENTENCES:
        raise AMSFError(
            f"{name} has {len(train)} distinct training sentences of the style {style!r}; "
            f"at least {MIN_SENTENCES} are needed, and thousands for a good model."
        )
    if not dev:
        random.Random(0).shuffle(train)
        dev = [train.pop() for _ in range(min(len(train) // 10, _MAX_DEV_SENTENCES))]
    return train, dev


def as_texts(sentences: Iterable[Sentence]) -> list[str]:
    """Spaced as they were written."""
    return [
        "".join(
            " " * (index > 0 and token.start > sentence[index - 1].end) + token.text
            for index, token in enumerate(sentence)
        )
        for sentence in sentences
    ]


def _spelling(sentence: Sentence) -> str:
    return " ".join(token.key for token in sentence)


def _sentences(texts: Iterable[str]) -> Iterator[Sentence]:
    return (sentence for text in texts for sentence in split_sentences(text))


def _distinct(sentences: Iterable[Sentence]) -> dict[str, Sentence]:
    return {_spelling(sentence): sentence for sentence in sentences if any(token.editable for token in sentence)}
