"""What the gate and the discriminator make of a text, whatever the target and α.

A margin is the discriminator's log-odds of the second style over the first.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from amsf.models.networks import Networks
from amsf.text.clauses import split_clauses
from amsf.text.sentences import Sentence, split_sentences

Value = TypeVar("Value")

MAX_CHARACTERS = 100_000
_BATCH_TOKENS = 1024


@dataclass(frozen=True)
class SentenceReading:
    tokens: Sentence
    scores: list[float]  # the gate's, by position
    margin: float
    neutral: bool
    # For a word that some α masks: its clause's margin, and how much of that the word itself gives.
    leans: dict[int, tuple[float, float]]

    @property
    def word_count(self) -> int:
        return sum(token.is_word for token in self.tokens)


@dataclass(frozen=True)
class Reading:
    text: str
    sentences: tuple[SentenceReading, ...]
    skipped: str = ""  # why the text was not read

    @property
    def telling(self) -> list[SentenceReading]:
        """The sentences by which the text's style is judged."""
        return [sentence for sentence in self.sentences if not sentence.neutral] or list(self.sentences)

    @property
    def style(self) -> int:
        return int(sum(sentence.margin for sentence in self.telling) > 0)


def toward(target: int, margin: float) -> float:
    """The log-odds of `target`."""
    return margin if target else -margin


def in_batches(sentences: Sequence[Sentence], run: Callable[[list[int]], Sequence[Value]]) -> list[Value]:
    """Calls `run` on the indices of sentences of like length, and returns its values in the order given."""
    values: dict[int, Value] = {}
    waiting = sorted(range(len(sentences)), key=lambda index: len(sentences[index]))
    while waiting:
        size = max(1, _BATCH_TOKENS // max(8, len(sentences[waiting[-1]])))
        indices, waiting = waiting[-size:], waiting[:-size]
        values.update(zip(indices, run(indices), strict=True))
    return [values[index] for index in range(len(sentences))]


def margins(networks: Networks, sentences: Sequence[Sentence]) -> list[float]:
    def run(indices: list[int]) -> list[float]:
        batch = networks.vocabulary.batch([sentences[index] for index in indices])
        return networks.discriminator.classify(batch).float().diff()[:, 0].tolist()

    return in_batches(sentences, run)


def read_texts(networks: Networks, texts: Sequence[str]) -> list[Reading]:
    split = [split_sentences(text) if len(text) <= MAX_CHARACTERS else [] for text in texts]
    read = iter(read_sentences(networks, [sentence for own in split for sentence in own]))
    return [
        Reading(text, tuple(next(read) for _ in own), "" if own else _why_skipped(text))
        for text, own in zip(texts, split, strict=True)
    ]


def read_sentences(networks: Networks, sentences: Sequence[Sentence]) -> list[SentenceReading]:
    gate = networks.gate

    def run(indices: list[int]) -> list[list[float]]:
        padded = gate(networks.vocabulary.batch([sentences[index] for index in indices])).tolist()
        return [row[: len(sentences[index])] for row, index in zip(padded, indices, strict=True)]

    scores = in_batches(sentences, run)
    neutral = [min(own) >= gate.shape.neutral_cut for own in scores]
    # (sentence, position, its clause, the clause without it)
    probes = [
        (index, position, sentence[clause.start : clause.stop], tuple(sentence[p] for p in clause if p != position))
        for index, sentence in enumerate(sentences)
        if not neutral[index]
        for clause in split_clauses(sentence)
        for position in clause
        if scores[index][position] < gate.cut(1.0)
    ]
    asked = list(dict.fromkeys([*sentences, *(part for probe in probes for part in probe[2:] if part)]))
    margin_of = {(): 0.0, **dict(zip(asked, margins(networks, asked), strict=True))}
    leans: list[dict[int, tuple[float, float]]] = [{} for _ in sentences]
    for index, position, whole, rest in probes:
        leans[index][position] = (margin_of[whole], margin_of[whole] - margin_of[rest])
    return [
        SentenceReading(sentence, scores[index], margin_of[sentence], neutral[index], leans[index])
        for index, sentence in enumerate(sentences)
    ]


def _why_skipped(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        return f"The text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}."
    return "The text is empty."
