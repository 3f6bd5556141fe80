"""What the gate and the discriminator make of a text, whatever the target and α.

A margin is the discriminator's log-odds of the second style over the first.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from torch import Tensor

from amsf.models.networks import Networks
from amsf.text.clauses import CONTRASTS, split_clauses
from amsf.text.negation import negation_count
from amsf.text.sentences import Sentence, split_sentences
from amsf.transfer.scoring import TELLING_LEAN, Keys, in_batches, margins

MAX_CHARACTERS = 100_000
# Words that this α leaves alone are taken to lean neither way, which saves asking.
_PROBED_ALPHA = 0.45
_DOUBTFUL_MARGIN = 3.2


@dataclass(frozen=True)
class SentenceReading:
    tokens: Sentence
    keys: Keys
    scores: list[float]  # the gate's, by position
    margin: float
    neutral: bool
    # By position: the clause's margin, and how much of that the word itself gives.
    leans: dict[int, tuple[float, float]]
    trunk: Tensor = field(compare=False, repr=False)  # the states of the gate's lower layers, which the editor shares

    @cached_property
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


def read_texts(networks: Networks, texts: Sequence[str]) -> list[Reading]:
    split = [split_sentences(text) if len(text) <= MAX_CHARACTERS else [] for text in texts]
    read = iter(read_sentences(networks, [sentence for own in split for sentence in own]))
    return [
        Reading(text, tuple(next(read) for _ in own), "" if own else _why_skipped(text))
        for text, own in zip(texts, split, strict=True)
    ]


def read_sentences(networks: Networks, sentences: Sequence[Sentence]) -> list[SentenceReading]:
    gate = networks.gate

    def run(indices: list[int]) -> list[tuple[list[float], Tensor]]:
        batch = networks.vocabulary.batch([sentences[index] for index in indices])
        trunk = gate.encoder.trunk(batch.pieces, networks.trunk_depth)
        rows = zip(gate(batch, trunk).tolist(), indices, trunk.sentences, strict=True)
        return [(row[: len(sentences[index])], states) for row, index, states in rows]

    encoded = in_batches(sentences, run)
    scores = [own for own, _ in encoded]
    keys = [tuple(token.key for token in sentence) for sentence in sentences]
    overall = margins(networks, keys)
    neutral = [min(own) >= gate.neutral_cut(margin) for own, margin in zip(scores, overall, strict=True)]
    overall = [_with_plain_words(networks, *own) for own in zip(keys, scores, overall, strict=True)]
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
        SentenceReading(
            sentence, keys[index], scores[index], overall[index], neutral[index], leans[index], encoded[index][1]
        )
        for index, sentence in enumerate(sentences)
    ]


def _with_plain_words(networks: Networks, keys: Keys, scores: Sequence[float], margin: float) -> float:
    """Complaints often open with praise, so the discriminator doubts "the room was clean". The words then decide."""
    if abs(margin) > _DOUBTFUL_MARGIN or negation_count(keys) or not CONTRASTS.isdisjoint(keys):
        return margin
    leans = [networks.lean(key) for key, score in zip(keys, scores, strict=True) if score < networks.gate.shape.cut]
    telling = [lean for lean in leans if abs(lean) > TELLING_LEAN]
    outvoted = all(lean * margin < 0 for lean in telling) and abs(sum(telling)) > abs(margin)
    return sum(telling) if outvoted else margin


def _why_skipped(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        return f"The text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}."
    return "The text is empty."
