"""Joins the editor's offers, which are made slot by slot, into whole rewrites."""

import heapq
from collections.abc import Container, Iterator, Mapping
from itertools import pairwise

from amsf.models.networks import Networks
from amsf.text.degree import degree_before
from amsf.text.function_words import AUXILIARIES
from amsf.text.gaps import exclamation_before
from amsf.text.negation import NEGATORS, negated_predicates, negation_edits
from amsf.transfer.masking import Plan
from amsf.transfer.offers import Offer
from amsf.transfer.rewrite import filled
from amsf.transfer.scoring import Keys, sure_opposite

Combination = tuple[float, dict[int, str]]  # the editor's log-probability, and the fills

OFFERS = 6  # a slot
_BEAM = 16
_LITOTES_SCORE = -4.0
_ECHO_PRICE = 10.0
_MENDED = 5  # of the likeliest combinations


def combinations(networks: Networks, plan: Plan, own: dict[int, list[Offer]]) -> list[Combination]:
    """The likeliest sets of edits. Each changes something, leaves a word, and does not stutter."""
    keys = plan.reading.keys
    beam = _beam(plan, own, networks.vocabulary.forms)
    found = {frozenset(fills.items()): (score, fills) for score, fills in beam}
    for score, fills in beam[:_MENDED]:
        # What grammar demands of an edit is part of it, however unlikely the editor finds that alone.
        for repair in _repairs(keys, fills, networks.vocabulary):
            if repair.keys() <= own.keys() and repair.keys().isdisjoint(plan.overrides.keys() - fills.keys()):
                mended = repair | fills
                earlier = found.get(frozenset(mended.items()), (score,))[0]
                found[frozenset(mended.items())] = (max(score, earlier), mended)
    for _, end, _ in [] if plan.overrides else negated_predicates(keys):
        # The corpus seldom praises by "not bad", so the editor has not learnt to answer "not good".
        if end - 1 in own and (opposite := sure_opposite(networks, keys[end - 1])):
            found.setdefault(frozenset({(end - 1, opposite)}), (_LITOTES_SCORE, {end - 1: opposite}))
    sound = [
        (score, fills)
        for score, fills in found.values()
        if fills
        and sum(not fill for fill in fills.values()) < plan.reading.word_count
        and _stutters(filled(keys, fills)) <= _stutters(keys)
    ]
    return sound or beam


def _beam(plan: Plan, own: dict[int, list[Offer]], forms: Mapping[str, str]) -> list[Combination]:
    beam: list[Combination] = [(0.0, {})]
    for position, choices in own.items():
        word = plan.reading.keys[position]
        others = [offer for offer in choices if offer.fill != word][:OFFERS]
        if forms.get(word) == "comparative":
            # "Better" is common in complaints, so every judge would rather read "getting good and good".
            others = [o for o in others if forms.get(o.fill.rpartition(" ")[2]) == "comparative"] or others
        changes = [(offer.log_probability, {position: offer.fill}) for offer in others]
        if (written := plan.overrides.get(position)) is not None:
            steps = [(0.0, {position: written})]
        elif position in plan.overrides:
            steps = changes
        else:
            steps = changes + [(offer.log_probability, {}) for offer in choices if offer.fill == word]
        grown = [
            (score + gain - _ECHO_PRICE * _echoes(plan.reading.keys, fills, step), fills, step)
            for score, fills in beam
            for gain, step in steps
        ]
        beam = [(score, fills | step) for score, fills, step in heapq.nlargest(_BEAM, grown, key=lambda item: item[0])]
    return beam


def _echoes(keys: Keys, fills: dict[int, str], step: dict[int, str]) -> bool:
    """Whether `step` writes what another word has already become: "rude and rude", from "kind and gentle"."""
    for position, fill in step.items():
        if fill and fill in fills.values():
            return any(fill == earlier and keys[position] != keys[other] for other, earlier in fills.items())
    return False


def _repairs(keys: Keys, fills: dict[int, str], known: Container[str]) -> Iterator[dict[int, str]]:
    for position, fill in fills.items():
        if keys[position] in NEGATORS:
            yield from (edit for edit in negation_edits(keys, position, known) if edit.get(position) == fill)
        elif fill and (degree := degree_before(keys, position)):
            yield dict.fromkeys(degree, "")
        elif not fill and (exclamation := exclamation_before(keys, position)):
            yield dict.fromkeys(exclamation, "")


def _stutters(keys: Keys) -> int:
    """Slots are filled apart, so neighbours may come out as "good good", "not never" or "don't can"."""
    return sum(
        one == other or (one in NEGATORS and other in NEGATORS) or (one.endswith("n't") and other in AUXILIARIES)
        for one, other in pairwise(keys)
    )
