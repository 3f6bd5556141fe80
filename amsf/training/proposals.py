"""Single edits that might turn a sentence: counterparts, the filler's words, deletions and negations.

A cost is in nats: how unlikely the edit is to keep all of the meaning but its style.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import torch

from amsf.models.networks import Networks
from amsf.text.clauses import split_clauses
from amsf.text.degree import degree_before
from amsf.text.function_words import AUXILIARIES, FUNCTION_WORDS, QUESTION_WORDS
from amsf.text.negation import NEGATORS, negation_count, negation_edits
from amsf.text.sentences import Sentence
from amsf.transfer.masking import Plan
from amsf.transfer.rewrite import filled
from amsf.transfer.scoring import TELLING_LEAN, in_batches, toward

EDIT_PRICE = 1.1  # what the search charges for each word touched
_UNRELATED_COST = 6.0  # a word that fits but is no counterpart; a counterpart costs −log of its probability
# Losing a word costs this share of its surprisal in the corpus. Otherwise dropping any rare word would pay, in fluency.
_LOSS_SHARE = 0.6
_MANNER_LOSS = 2.0  # where the meaning stays, a stylistic word holds little of it
# An idiom's neighbours meet this often, and in this share of the rarer one's occurrences.
_IDIOM_COUNT, _IDIOM_SHARE = 8, 0.03
_SPINE = AUXILIARIES | NEGATORS | QUESTION_WORDS  # no idiom may take these with it
_DELETION_COST = 1.0
_NEGATION_COST = 3.0  # adding one; removing one is free
_PADDING_COST = 2.0  # for the "very" of "not very good"
_UNDER_NEGATION_COST = 7.0  # "not good" is better turned to "good" than to "not bad"
_MILDNESS_COST = 1.0  # for each unit by which the gate finds the word less than stylistic
# How far the cloze model's words are pulled toward the target, for each nat that a word leans that way.
_PULL = 0.7
_RUN_SCORE = 1.0  # words that the gate scores under this may join a run
_SITES = 5
_FILLER_WORDS = 6
_FILLER_ALPHA = 0.35


@dataclass(frozen=True)
class Edit:
    fills: tuple[tuple[int, str], ...]
    cost: float


class Proposer:
    def __init__(self, networks: Networks, sentences: Sequence[Sequence[Sentence]]) -> None:
        self._networks = networks
        self._bigrams = Counter(
            pair for own in sentences for s in own for pair in pairwise(["", *(t.key for t in s), ""])
        )
        leans = torch.tensor(networks.leans, device=networks.device)
        self._pull = _PULL * leans.clamp(-4, 4)
        self._grammatical = leans.new_tensor([word in FUNCTION_WORDS for word in networks.vocabulary.words]).bool()
        self._counts = Counter(token.key for own in sentences for sentence in own for token in sentence)
        self._log_total = math.log(1 + self._counts.total())

    def propose(self, plans: Sequence[Plan]) -> list[list[Edit]]:
        """All `plans` have one target."""
        sites = list(map(self._sites, plans))
        singles = [[[p] for p in plan.masks(_FILLER_ALPHA) if p in own] for plan, own in zip(plans, sites, strict=True)]
        runs = list(map(_runs, plans, sites))
        filler_words = self._filler_words([*plans, *plans], singles + runs)
        proposed = []
        for index, plan in enumerate(plans):
            costs: dict[tuple[tuple[int, str], ...], float] = {}
            for fills, cost in self._edits(plan, filler_words[index] | filler_words[len(plans) + index]):
                fills = {p: fill for p, fill in fills.items() if fill != plan.reading.keys[p]}
                if fills and fills.keys() <= plan.entries.keys():
                    for own, own_cost in _with_and_without_degree(plan, fills, cost):
                        key = tuple(sorted(own.items()))
                        costs[key] = min(costs.get(key, math.inf), own_cost)
            proposed.append([Edit(fills, cost) for fills, cost in costs.items()])
        return proposed

    def _sites(self, plan: Plan) -> list[int]:
        """The words that may be replaced, most stylistic first. Where the meaning must stay, mild words do too."""
        keys, scores, networks = plan.reading.keys, plan.reading.scores, self._networks
        content = [position for position in plan.entries if keys[position] not in FUNCTION_WORDS]
        if not networks.architecture.keeps_meaning:
            return content

        def is_site(position: int) -> bool:
            lean = -toward(plan.target, networks.lean(keys[position]))
            stylistic = scores[position] < networks.gate.shape.cut
            return lean > 2 * TELLING_LEAN or (
                stylistic and (lean > TELLING_LEAN or keys[position] not in networks.vocabulary)
            )

        return [position for position in content if position == content[0] or is_site(position)]

    def _edits(
        self, plan: Plan, filler_words: dict[tuple[int, ...], list[str]]
    ) -> Iterator[tuple[dict[int, str], float]]:
        keys, scores = plan.reading.keys, plan.reading.scores
        clause_of = {position: clause for clause in split_clauses(plan.reading.tokens) for position in clause}

        keeps_meaning = self._networks.architecture.keeps_meaning

        def negated(position: int) -> bool:
            start = clause_of.get(position, range(position, position)).start
            return not keeps_meaning and bool(negation_count(keys[start:position]))

        def mildness(position: int) -> float:
            return _MILDNESS_COST * max(0.0, scores[position] - self._networks.gate.shape.cut)

        def loss(position: int) -> float:
            if keeps_meaning and scores[position] < self._networks.gate.shape.cut:
                return _MANNER_LOSS
            return _LOSS_SHARE * (self._log_total - math.log(1 + self._counts[keys[position]])) + mildness(position)

        for position in self._sites(plan)[:_SITES]:
            for word, cost in self._counterparts(plan, position).items():
                yield {position: word}, cost + mildness(position) + _UNDER_NEGATION_COST * negated(position)
            yield {position: ""}, _DELETION_COST + loss(position)
            for span in self._idioms(plan, position) if keeps_meaning else ():
                yield dict.fromkeys(span, ""), _DELETION_COST + loss(position)
        for positions, words in filler_words.items():
            related = {position: self._counterparts(plan, position) for position in positions}
            for word in [*words, *(word for own in related.values() for word in list(own)[:2])]:
                # The fill answers one of the words, and the others are lost.
                cost = sum(map(loss, positions)) + min(
                    own.get(word, _UNRELATED_COST + mildness(p)) + mildness(p) - loss(p) for p, own in related.items()
                )
                yield (
                    dict.fromkeys(positions, "") | {positions[0]: word},
                    cost + _UNDER_NEGATION_COST * negated(positions[0]),
                )
        for position in () if keeps_meaning else plan.entries:
            removing = keys[position] in NEGATORS
            clause = clause_of.get(position)
            if clause and (removing or not negation_count(keys[clause.start : clause.stop])):
                for fills in negation_edits(keys, position, self._networks.vocabulary):
                    if removing:
                        # Mending what followed the negation is part of the one edit.
                        yield fills, -EDIT_PRICE * (len(fills) - 1)
                    elif self._seams_are_known(plan, fills):
                        padding = max(0, len(fills[position].split()) - 2)
                        yield fills, _NEGATION_COST + _PADDING_COST * padding + mildness(position) / 2

    def _idioms(self, plan: Plan, position: int) -> Iterator[range]:
        """Spans around `position` that the corpus often has, and which may go as one: "what *the hell*"."""
        keys = plan.reading.keys

        def is_bond(pair: tuple[str, str]) -> bool:
            return self._bigrams[pair] >= max(_IDIOM_COUNT, _IDIOM_SHARE * min(self._counts[key] for key in pair))

        for start in range(max(0, position - 2), position + 1):
            for stop in range(position + 1, min(len(keys), position + 2) + 1):
                span = keys[start:stop]
                if len(span) > 1 and _SPINE.isdisjoint(span) and all(map(is_bond, pairwise(span))):
                    yield range(start, stop)

    def _counterparts(self, plan: Plan, position: int) -> dict[str, float]:
        vocabulary = self._networks.vocabulary
        pairs = self._networks.counterparts.of(plan.target, vocabulary.id_of(plan.reading.keys[position])).items()
        return {vocabulary.words[other]: -math.log(p) for other, p in pairs if p > math.exp(-_UNRELATED_COST)}

    def _seams_are_known(self, plan: Plan, fills: dict[int, str]) -> bool:
        """A quick sieve for negations in impossible places: the corpus has each new pair of neighbours."""
        old = set(pairwise(["", *plan.reading.keys, ""]))
        return all(
            pair in old or pair in self._bigrams for pair in pairwise(["", *filled(plan.reading.keys, fills), ""])
        )

    def _filler_words(
        self, plans: Sequence[Plan], spans: Sequence[list[list[int]]]
    ) -> list[dict[tuple[int, ...], list[str]]]:
        """The filler's best words for each span, with one mask standing for a whole span."""
        vocabulary = self._networks.vocabulary
        asked = [index for index, own in enumerate(spans) if own]
        kept = [[p for p in range(len(plans[i].reading.keys)) if not any(p in s[1:] for s in spans[i])] for i in asked]

        def run(rows: list[int]) -> list[dict[tuple[int, ...], list[str]]]:
            batch = vocabulary.batch([tuple(plans[asked[row]].reading.tokens[p] for p in kept[row]) for row in rows])
            masks = torch.zeros_like(batch.editable)
            for line, row in enumerate(rows):
                masks[line, [kept[row].index(span[0]) for span in spans[asked[row]]]] = True
            logits = self._networks.filler(batch, masks, plans[0].target) + (2 * plans[0].target - 1) * self._pull
            best = iter(logits.masked_fill(self._grammatical, -torch.inf).topk(_FILLER_WORDS).indices.tolist())
            return [
                {tuple(span): [vocabulary.words[w] for w in next(best)] for span in spans[asked[row]]} for row in rows
            ]

        found = dict(zip(asked, in_batches(kept, run), strict=True))
        return [found.get(index, {}) for index in range(len(plans))]


def _with_and_without_degree(plan: Plan, fills: dict[int, str], cost: float) -> Iterator[tuple[dict[int, str], float]]:
    """Dropping "a little" before a word that is replaced is part of the one edit."""
    yield fills, cost
    first = min(fills)
    degree = degree_before(plan.reading.keys, first)
    if degree and fills[first] and all(position in plan.entries for position in degree):
        yield dict.fromkeys(degree, "") | fills, cost - EDIT_PRICE * len(degree)


def _runs(plan: Plan, sites: Sequence[int]) -> list[list[int]]:
    """Neighbouring stylistic words, which may be one phrase ("top notch")."""
    masks = sorted(position for position in sites[:4] if plan.reading.scores[position] < _RUN_SCORE)
    runs = ([position for _, position in run] for _, run in groupby(enumerate(masks), lambda item: item[1] - item[0]))
    return [run for run in runs if 1 < len(run) <= 3]
