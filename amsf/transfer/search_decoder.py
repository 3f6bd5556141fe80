"""Our decoder: one pass of the editor offers edits, and the two small networks choose among their combinations."""

import heapq
import math
from collections.abc import Sequence

from amsf.models.networks import Networks
from amsf.transfer.masking import Plan
from amsf.transfer.offers import Offer, offers
from amsf.transfer.ranking import judge, judge_fluency
from amsf.transfer.results import Candidate
from amsf.transfer.rewrite import Rewrite
from amsf.transfer.scoring import toward

D = dict(offers=6, beam=32, finalists=10, editor=1.0, fluency=0.6, penalty=1.0, unlike=1.0, trusted=-14.0)


def decode(networks: Networks, plans: Sequence[Plan], alpha: float | None, top_k: int) -> list[Rewrite]:
    all_offers = offers(networks, plans, alpha, max(top_k, D["offers"]))
    beams = [_combinations(plan, own) for plan, own in zip(plans, all_offers, strict=True)]
    verdicts = judge(networks, plans, [[fills for _, fills in beam] for beam in beams])
    shortlists = [
        heapq.nlargest(
            D["finalists"],
            (
                (D["editor"] * score - D["penalty"] * verdict.penalty, fills, verdict, score)
                for (score, fills), verdict in zip(beam, own, strict=True)
            ),
            key=lambda item: item[0],
        )
        for beam, own in zip(beams, verdicts, strict=True)
    ]
    finalists = [[item[1] for item in shortlist] for shortlist in shortlists]
    fluencies = judge_fluency(networks, plans, [[{}, *own] for own in finalists])
    penalties = [[0.0] * len(f) for f in finalists]
    global LAST
    LAST = (plans, shortlists, fluencies, penalties)
    rewrites = []
    for plan, own_offers, shortlist, (baseline, *own_fluencies), own_penalties in zip(
        plans, all_offers, shortlists, fluencies, penalties, strict=True
    ):
        score, fills, verdict = max(
            (
                (item[0] + D["fluency"] * (fluency - baseline) - D["unlike"] * penalty, item[1], item[2])
                for item, fluency, penalty in zip(shortlist, own_fluencies, own_penalties, strict=True)
            ),
            key=lambda item: item[0],
        )
        if alpha is not None:
            fills = {position: plan.reading.keys[position] for position in own_offers} | fills
        candidates = {p: tuple(Candidate(o.fill, math.exp(o.log_probability)) for o in own_offers[p]) for p in fills}
        rewrites.append(
            Rewrite(fills, candidates, toward(plan.target, verdict.margin), score > D["trusted"] and verdict.margin > 1)
        )
    return rewrites


def _combinations(plan: Plan, own: dict[int, list[Offer]]) -> list[tuple[float, dict[int, str]]]:
    """The likeliest sets of edits, with their log-probabilities. Each changes something and leaves a word."""
    beam: list[tuple[float, dict[int, str]]] = [(0.0, {})]
    for position, choices in own.items():
        word = plan.reading.keys[position]
        changes = [(o.log_probability, {position: o.fill}) for o in choices if o.fill != word][: D["offers"]]
        if (written := plan.overrides.get(position)) is not None:
            steps = [(0.0, {position: written})]
        elif position in plan.overrides:
            steps = changes
        else:
            steps = changes + [(offer.log_probability, {}) for offer in choices if offer.fill == word]
        grown = ((score + gain, fills, step) for score, fills in beam for gain, step in steps)
        beam = [
            (score, fills | step) for score, fills, step in heapq.nlargest(D["beam"], grown, key=lambda item: item[0])
        ]
    word_count = plan.reading.word_count
    return [item for item in beam if item[1] and sum(not fill for fill in item[1].values()) < word_count] or beam
