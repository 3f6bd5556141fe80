"""Our decoder: one pass of the editor offers edits, and the two small networks choose among their combinations."""

import heapq
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter, itemgetter
from typing import TypeVar

from amsf.models.networks import Networks
from amsf.transfer.combinations import OFFERS, Combination, combinations
from amsf.transfer.masking import Plan
from amsf.transfer.offers import Offer, offers
from amsf.transfer.ranking import Faults, Verdict, judge, judge_fluency, prices_for
from amsf.transfer.results import Candidate
from amsf.transfer.rewrite import Rewrite, fill_keys
from amsf.transfer.scoring import toward

# Scores are in nats of the editor's log-probability. All of these were chosen on dev sets.
_FINALISTS = 7
_OUT_OF_REACH = 6.0  # on dev, under one winner in a hundred comes from further behind the leader
_PRICES = Faults(
    weak_style=4.0,
    weak_clauses=1.35,
    weak_tally=2.0,
    left_behind=1.5,
    turned_twice=3.0,
    stranded=10.0,
    form_changes=3.5,
    misplaced_adverbs=10.0,
    opening_negation=3.3,
    plain_negations=2.0,
    loose_negations=2.0,
    negated_attributes=7.0,
    stressed_do=3.0,
    plain_swaps=1.1,
    unrelated=0.5,
    edits=0.8,
    lost_spelling=1.6,
)
# The language model's weight; and a word's allowance, which is a flat sum plus a share of the word's surprisal.
# Without that share, the commonest words would always win, and dropping any rare word would pay.
_FLUENCY = 1.0, 3.0, 0.3
_FLUENCY_KEEPING_MEANING = 0.7, 0.3, 0.7
_TRUSTED_SCORE, _TRUSTED_WEAKNESS = -13.5, 2.4

Entry = TypeVar("Entry")


@dataclass(frozen=True)
class _Attempt:
    fills: dict[int, str]
    verdict: Verdict
    score: float


def decode(networks: Networks, plans: Sequence[Plan], alpha: float | None, top_k: int) -> list[Rewrite]:
    all_offers = offers(networks, plans, alpha, max(top_k, OFFERS))
    beams = [combinations(networks, plan, own) for plan, own in zip(plans, all_offers, strict=True)]
    ranked = _with_fluency(networks, plans, _shortlists(networks, plans, beams))
    return [
        _rewrite(plan, own_offers, max(attempts, key=lambda attempt: attempt.score), alpha)
        for plan, own_offers, attempts in zip(plans, all_offers, ranked, strict=True)
    ]


def _shortlists(networks: Networks, plans: Sequence[Plan], beams: Sequence[list[Combination]]) -> list[list[_Attempt]]:
    beams = [_leaders(beam, len(beam), itemgetter(0)) for beam in beams]
    verdicts = judge(networks, plans, [[fills for _, fills in beam] for beam in beams])
    prices = prices_for(networks, _PRICES)
    attempts = (
        [
            _Attempt(fills, verdict, score - verdict.penalty(prices))
            for (score, fills), verdict in zip(beam, own, strict=True)
        ]
        for beam, own in zip(beams, verdicts, strict=True)
    )
    return [_leaders(own, _FINALISTS, attrgetter("score")) for own in attempts]


def _leaders(entries: Sequence[Entry], count: int, score: Callable[[Entry], float]) -> list[Entry]:
    best = heapq.nlargest(count, entries, key=score)
    return [entry for entry in best if score(entry) >= score(best[0]) - _OUT_OF_REACH]


def _with_fluency(
    networks: Networks, plans: Sequence[Plan], attempts: Sequence[list[_Attempt]]
) -> list[list[_Attempt]]:
    weight, allowance, share = _FLUENCY_KEEPING_MEANING if networks.architecture.keeps_meaning else _FLUENCY
    asked = [[{}, *(attempt.fills for attempt in own)] for own in attempts]

    def rescored(plan: Plan, attempt: _Attempt, gain: float) -> _Attempt:
        surprisal = networks.vocabulary.surprisal
        for position, fill in attempt.fills.items():
            gain += share * (sum(map(surprisal, fill_keys(fill))) - surprisal(plan.reading.keys[position]))
        return replace(attempt, score=attempt.score + weight * gain)

    work = zip(plans, attempts, judge_fluency(networks, plans, asked, allowance), strict=True)
    return [
        [rescored(plan, attempt, fluency - source) for attempt, fluency in zip(own, rest, strict=True)]
        for plan, own, (source, *rest) in work
    ]


def _rewrite(plan: Plan, own: dict[int, list[Offer]], best: _Attempt, alpha: float | None) -> Rewrite:
    # At a given α, a mask that the search left as it was is still a mask.
    fills = best.fills if alpha is None else {position: plan.reading.keys[position] for position in own} | best.fills
    candidates = {p: tuple(Candidate(offer.fill, math.exp(offer.log_probability)) for offer in own[p]) for p in fills}
    trusted = best.score > _TRUSTED_SCORE and best.verdict.faults.weak_style < _TRUSTED_WEAKNESS
    return Rewrite(fills, candidates, toward(plan.target, best.verdict.margin), trusted)
