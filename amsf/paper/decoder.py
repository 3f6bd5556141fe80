"""The paper's decoder: one word a mask, each the likeliest, in one pass."""

from collections.abc import Sequence
from functools import partial

import torch

from amsf.paper.filler import fill_probabilities, without_sources
from amsf.paper.masking import Plan
from amsf.paper.networks import Networks
from amsf.paper.rewrite import Rewrite, filled, judged_by_margin
from amsf.paper.scoring import in_batches, margins, toward
from amsf.results import Candidate

Candidates = dict[int, tuple[Candidate, ...]]

# With α auto, a sentence that this many masks do not turn is left at its best attempt.
_MAX_AUTO_MASKS = 6
_MIN_CANDIDATES = 4


def decode(networks: Networks, plans: Sequence[Plan], alpha: float | None, top_k: int) -> list[Rewrite]:
    if alpha is not None:
        return _fill(networks, plans, [plan.masks(alpha) for plan in plans], top_k)
    ladders = [sorted(set(plan.entries.values()))[:_MAX_AUTO_MASKS] or [0.0] for plan in plans]
    best: dict[int, Rewrite] = {}
    unsettled, enough = list(range(len(plans))), networks.architecture.auto_margin
    for rung in range(_MAX_AUTO_MASKS):
        masks = [plans[index].masks(ladders[index][rung]) for index in unsettled]
        for index, rewrite in zip(unsettled, _fill(networks, [plans[i] for i in unsettled], masks, top_k), strict=True):
            if index not in best or toward(plans[index].target, rewrite.margin - best[index].margin) > 0:
                best[index] = rewrite
        unsettled = [
            i for i in unsettled if rung + 1 < len(ladders[i]) and toward(plans[i].target, best[i].margin) < enough
        ]
    return [best[index] for index in range(len(plans))]


def _fill(networks: Networks, plans: Sequence[Plan], masks: Sequence[list[int]], top_k: int) -> list[Rewrite]:
    offers: dict[int, Candidates] = {}
    for target in (0, 1):
        own = [index for index, plan in enumerate(plans) if plan.target == target]
        run = partial(_candidates, networks, [plans[i] for i in own], [masks[i] for i in own], top_k)
        offers.update(zip(own, in_batches([plans[index].reading.tokens for index in own], run), strict=True))
    fills = [_choose(plan, offers[index]) for index, plan in enumerate(plans)]
    after = margins(networks, [filled(plan.reading.keys, own) for plan, own in zip(plans, fills, strict=True)])
    return [judged_by_margin(plan, fills[i], offers[i], after[i]) for i, plan in enumerate(plans)]


def _candidates(
    networks: Networks, plans: Sequence[Plan], masks: Sequence[list[int]], top_k: int, indices: list[int]
) -> list[Candidates]:
    vocabulary = networks.vocabulary
    batch = vocabulary.batch([plans[index].reading.tokens for index in indices])
    slots = [(row, position) for row, index in enumerate(indices) for position in masks[index]]
    hidden = torch.zeros_like(batch.editable)
    hidden[tuple(zip(*slots, strict=True))] = True
    # A lesser mask may take its own word back ("very good" → "very bad"); the first, or a forced one, may not.
    must_change = [
        plans[indices[row]].entries.get(position) == 0 or position in plans[indices[row]].overrides
        for row, position in slots
    ]
    logits = networks.filler(batch, hidden, plans[indices[0]].target)
    logits = without_sources(logits, batch.words[hidden], hidden.new_tensor(must_change))
    best = fill_probabilities(logits).topk(min(max(top_k, _MIN_CANDIDATES), int(vocabulary.writable.sum()) - 1))
    offers: list[Candidates] = [{} for _ in indices]
    for (row, position), words, probabilities in zip(slots, best.indices.tolist(), best.values.tolist(), strict=True):
        offers[row][position] = tuple(
            Candidate(vocabulary.words[word], probability)
            for word, probability in zip(words, probabilities, strict=True)
        )
    return offers


def _choose(plan: Plan, offers: Candidates) -> dict[int, str]:
    """Each slot's likeliest word, or its next where a surer slot took that one ("rude and rude")."""
    fills = {position: text for position, text in plan.overrides.items() if text is not None}
    for position in sorted(offers.keys() - fills.keys(), key=lambda p: -offers[p][0].probability):
        own = plan.reading.tokens[position].key
        taken = {fill for other, fill in fills.items() if plan.reading.tokens[other].key != own}
        words = plan.fresh([candidate.text for candidate in offers[position][:_MIN_CANDIDATES]])
        fills[position] = next((word for word in words if word not in taken), words[0])
    return fills
