"""What the gate and the discriminator make of a text, whatever the target and α.

A margin is the discriminator's log-odds of the second style over the first.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from amsf.paper.networks import Networks
from amsf.paper.scoring import Keys, in_batches, margins
from amsf.text.clauses import split_clauses
from amsf.text.sentences import Sentence, split_sentences

MAX_CHARACTERS = 100_000
# Words that this α leaves alone are taken to lean neither way, which saves asking.
_PROBED_ALPHA = 0.45


@dataclass(frozen=True)
class SentenceReading:
    tokens: Sentence
    keys: Keys
    scores: list[float]  # the gate's, by position
    margin: float
    neutral: bool
    # By position: the clause's margin, and how much of that the word itself gives.
    leans: dict[int, tuple[float, float]]
    # What a decoder has worked out for this sentence, so that another α need not start from nothing.
    memo: dict[Any, Any] = field(default_factory=dict, compare=False, repr=False)

    @cached_property
    def word_count(self) -> int:
        return sum(token.is_word for token in self.tokens)


@dataclass(frozen=True)
class Reading:
    text: str
    sentences: tuple[SentenceReading, ...]
    skipped: str = ""  # why the text was not read

    @property
    def margin(self) -> float:
        """Of the whole text. Neutral sentences count only where there are no others."""
        styled = [sentence for sentence in self.sentences if not sentence.neutral] or self.sentences
        return sum(sentence.margin for sentence in styled)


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
        rows = gate(networks.vocabulary.batch([sentences[index] for index in indices])).tolist()
        return [row[: len(sentences[index])] for row, index in zip(rows, indices, strict=True)]

    scores = in_batches(sentences, run)
    keys = [tuple(token.key for token in sentence) for sentence in sentences]
    overall = margins(networks, keys)
    neutral = [min(own) >= gate.neutral_cut(margin) for own, margin in zip(scores, overall, strict=True)]
    probes = []  # (sentence, position, its clause, the clause without it)
    for index, sentence in enumerate(sentences):
        for clause in [] if neutral[index] else split_clauses(sentence):
            whole = keys[index][clause.start : clause.stop]
            for offset, position in enumerate(clause):
                plain = scores[index][position] >= gate.cut(_PROBED_ALPHA)
                probes.append((index, position, whole, whole if plain else whole[:offset] + whole[offset + 1 :]))
    asked = [part for probe in probes for part in probe[2:]]
    margin_of = dict(zip(asked, margins(networks, asked), strict=True))
    leans: list[dict[int, tuple[float, float]]] = [{} for _ in sentences]
    for index, position, whole, rest in probes:
        leans[index][position] = (margin_of[whole], margin_of[whole] - margin_of[rest])
    return [
        SentenceReading(sentence, keys[index], scores[index], overall[index], neutral[index], leans[index])
        for index, sentence in enumerate(sentences)
    ]


def _why_skipped(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        return f"The text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}."
    return "The text is empty."
