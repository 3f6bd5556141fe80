"""Decides which words a decoder may touch, and from which α on."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from amsf.paper.gate import Gate
from amsf.paper.reading import Reading, SentenceReading
from amsf.paper.scoring import Keys, toward

# In nats of the discriminator's log-odds: enough to say which way a clause, or one word, points.
_SURE_CLAUSE = 2.0
_SURE_WORD = 1.5
# The gate is not trained past one half, so the words that it would never mask can come in there.
_WIDENED_ALPHA = 0.51


@dataclass(frozen=True)
class Plan:
    """One sentence's work. Keys are token positions."""

    reading: SentenceReading
    target: int
    entries: dict[int, float]  # the least α that masks each word, most stylistic first
    overrides: dict[int, str | None]  # the caller's fills; None forces a mask
    kept: frozenset[int]
    held_back: bool  # the caller keeps words that would otherwise be masked
    avoided: frozenset[str] = frozenset()  # the words that earlier rewrites of this sentence brought in

    def masks(self, alpha: float) -> list[int]:
        return sorted({position for position, entry in self.entries.items() if entry <= alpha} | self.overrides.keys())

    def fresh(self, offers: Sequence[str]) -> list[str]:
        """Those that no earlier rewrite wrote, or else all."""
        return [offer for offer in offers if self.avoided.isdisjoint(offer.split())] or list(offers)

    def least_alpha(self, masks: Collection[int]) -> float:
        """The α that `masks` need. One mask needs none, so it is given its share of the words."""
        needed = [self.entries[position] for position in masks if position in self.entries]
        return max(*needed, round(1 / self.reading.word_count, 3)) if needed else 0.0


def plan_text(
    gate: Gate, reading: Reading, target: int | None, keep: Sequence[Keys], overrides: Mapping[int, str | None]
) -> list[Plan]:
    """With no target, stylistic words of both styles are masked."""
    plans = []
    word_indices = count()
    for sentence in reading.sentences:
        indices = {position: next(word_indices) for position, token in enumerate(sentence.tokens) if token.is_word}
        own = {position: overrides[index] for position, index in indices.items() if index in overrides}
        unchanged = {position for position, text in own.items() if text == sentence.tokens[position].text}
        kept = (_kept_positions(sentence, keep) - own.keys()) | unchanged
        own = {position: text for position, text in own.items() if position not in kept}
        plans.append(plan_sentence(gate, sentence, target, frozenset(kept), own))
    return plans


def plan_sentence(
    gate: Gate,
    sentence: SentenceReading,
    target: int | None,
    kept: frozenset[int] = frozenset(),
    overrides: Mapping[int, str | None] | None = None,
) -> Plan:
    eligible = _eligible(gate, sentence, target)
    free = {position: sentence.scores[position] for position in eligible if position not in kept}
    # With the strongest word kept, the discriminator's confidence is no reason to mask a mild one.
    strongest = min(eligible, key=sentence.scores.__getitem__, default=None)
    held_back = strongest in kept and not any(score < gate.neutral_cut(0.0) for score in free.values())
    entries = {} if held_back else gate.entry_alphas(free, sentence.word_count)
    return Plan(sentence, target or 0, entries, dict(overrides or {}), kept, held_back)


def widened(gate: Gate, plan: Plan) -> Plan:
    """`plan` with an α for every word that may change, even one that the gate takes for neutral or for the target's."""
    sentence = plan.reading
    free = (p for p, token in enumerate(sentence.tokens) if token.editable and p not in plan.kept)
    # Ranked after the plan's own words, so that the ceiling on the number of masks holds.
    scores = {p: -math.inf if p in plan.entries else sentence.scores[p] for p in free}
    floor = max(_WIDENED_ALPHA, *plan.entries.values(), 0.0)
    later = {p: max(entry, floor) for p, entry in gate.entry_alphas(scores, sentence.word_count).items()}
    return replace(plan, entries=later | plan.entries)


def _eligible(gate: Gate, sentence: SentenceReading, target: int | None) -> list[int]:
    """The editable positions, less those that already speak for the target; none if there is nothing to do."""
    if sentence.neutral:
        return []
    editable = [position for position, token in enumerate(sentence.tokens) if token.editable]
    if target is None:
        return editable
    leans = {position: (toward(target, a), toward(target, b)) for position, (a, b) in sentence.leans.items()}
    margin = toward(target, sentence.margin)
    if margin > _SURE_CLAUSE:
        # The sentence passes as it is, so only a clear opinion the other way is touched.
        against = [p for p in editable if p in leans and leans[p][0] < -_SURE_CLAUSE and leans[p][1] < _SURE_WORD]
        return against if any(sentence.scores[p] < gate.shape.cut for p in against) else []
    speaks_for_target = {p for p, (clause, word) in leans.items() if clause > _SURE_CLAUSE or word > _SURE_WORD}
    rest = [position for position in editable if position not in speaks_for_target]
    if any(sentence.scores[position] < gate.neutral_cut(sentence.margin) for position in rest):
        return rest
    return editable if margin < 0 else []


def _kept_positions(sentence: SentenceReading, phrases: Sequence[Keys]) -> set[int]:
    keys = sentence.keys
    return {
        position
        for phrase in phrases
        for start in range(len(keys))
        if keys[start : start + len(phrase)] == phrase
        for position in range(start, start + len(phrase))
    }
