"""Turns searched pairs into per-word targets for the editor, in both directions.

Forwards, the source is real and the rewrite is the search's. Backwards, the rewrite is the input
and the real sentence is the answer, which teaches edits as people write them.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from amsf.models.editor import DELETE, FIRST_PHRASE, KEEP, OTHER_WORD, PHRASE_LENGTH, Phrase, phrase_of
from amsf.models.vocabulary import UNKNOWN, Vocabulary
from amsf.text.sentences import Sentence
from amsf.text.splice import article_for
from amsf.text.tokens import Kind, Token
from amsf.training.pairs import Pair

# A pair whose best rewrite scores this counts half; far below it, the search found nothing good.
_DOUBTFUL_SCORE = -14.0
_MIN_WEIGHT = 0.15
# Only a close, faithful rewrite is worth undoing.
_REVERSIBLE_SCORE = -10.0
_REVERSIBLE_COST = 3.0
_BACKWARD_WEIGHT = 0.6
_MIN_PHRASE_WEIGHT = 2.0


@dataclass(frozen=True)
class Lesson:
    source: Sentence
    target: int
    weight: float
    answers: list[tuple[Mapping[int, str], float]]  # fills, and their share; the shares sum to 1

    def __len__(self) -> int:
        return len(self.source)


def lessons_from(pairs: Sequence[Pair]) -> list[Lesson]:
    lessons = []
    for pair in pairs:
        best = pair.rewrites[0]
        odds = [math.exp(found.score - best.score) for found in pair.rewrites]
        weight = max(_MIN_WEIGHT, 0.5 + math.tanh((best.score - _DOUBTFUL_SCORE) / 6) / 2)
        answers = [(found.fills, own / sum(odds)) for found, own in zip(pair.rewrites, odds, strict=True)]
        lessons.append(Lesson(pair.source, pair.target, weight, list(answers)))
        if best.score > _REVERSIBLE_SCORE and best.cost <= _REVERSIBLE_COST * len(best.fills):
            if undone := undo(pair.source, best.fills):
                lessons.append(Lesson(undone[0], 1 - pair.target, _BACKWARD_WEIGHT, [(undone[1], 1.0)]))
    return lessons


def undo(source: Sentence, fills: Mapping[int, str]) -> tuple[Sentence, dict[int, str]] | None:
    """The rewritten sentence and the fills that restore `source`, if a word is there to carry each."""
    tokens: list[Token] = []
    restored: list[list[str]] = []  # for each token, the source words that it stands for
    waiting: list[str] = []  # deleted words, which join the next one
    for position, token in enumerate(source):
        if position not in fills:
            if waiting and restored and not token.editable:
                restored[-1] += waiting
                waiting = []
            tokens.append(token)
            restored.append([*waiting, token.key])
            waiting = []
        elif words := fills[position].split():
            if tokens and tokens[-1].key in ("a", "an"):
                tokens[-1] = _word(article_for(words[0]))
                restored[-1][-1:] = [tokens[-1].key]  # splicing mends articles; the editor need not
            carrier = words.index(token.key) if token.key in words else len(words) - 1
            tokens += map(_word, words)
            restored += [[*waiting, token.key] if index == carrier else [] for index in range(len(words))]
            waiting = []
        elif fills.get(position - 1):
            restored[-1].append(token.key)
        else:
            waiting.append(token.key)
    undoing = {index: " ".join(words) for index, words in enumerate(restored) if words != [tokens[index].key]}
    return None if waiting or not all(tokens[index].editable for index in undoing) else (tuple(tokens), undoing)


def _word(key: str) -> Token:
    return Token(key, 0, 0, key, Kind.WORD)


def commonest_phrases(vocabulary: Vocabulary, lessons: Sequence[Lesson], count: int) -> list[Phrase]:
    weights: dict[Phrase, float] = defaultdict(float)
    for lesson in lessons:
        for fills, share in lesson.answers:
            for position, fill in fills.items():
                if 1 < len(fill.split()) <= PHRASE_LENGTH:
                    weights[phrase_of(vocabulary, lesson.source[position].key, fill)] += share
    ranked = Counter(weights).most_common()
    return [phrase for phrase, weight in ranked if weight >= _MIN_PHRASE_WEIGHT and UNKNOWN not in phrase][:count]


def labels(vocabulary: Vocabulary, phrases: Mapping[Phrase, int], lesson: Lesson) -> dict[tuple[int, int, int], float]:
    """(position, action, word) → weight. An answer that the editor cannot express is left out."""

    def label(position: int, fill: str | None) -> tuple[int, int, int] | None:
        if not fill:
            return position, KEEP if fill is None else DELETE, UNKNOWN
        if " " not in fill:
            return (position, OTHER_WORD, word) if (word := vocabulary.id_of(fill)) in vocabulary.writable_ids else None
        number = phrases.get(phrase_of(vocabulary, lesson.source[position].key, fill))
        return None if number is None else (position, FIRST_PHRASE + number, UNKNOWN)

    weights: dict[tuple[int, int, int], float] = defaultdict(float)
    for fills, share in lesson.answers:
        own = [label(position, fills.get(position)) for position, token in enumerate(lesson.source) if token.editable]
        if None not in own:
            for key in filter(None, own):
                weights[key] += share * lesson.weight
    return weights
