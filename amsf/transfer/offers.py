"""Asks the editor what could stand in each word's place."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from amsf.models.editor import DELETE, FIRST_PHRASE, KEEP, OTHER_WORD, spell_phrase
from amsf.models.encoder import Trunk
from amsf.models.networks import Networks
from amsf.text.dependents import dependents
from amsf.transfer.masking import Plan
from amsf.transfer.scoring import in_batches

# With α auto, a word is considered if the editor gives changing it this probability, or if few others are.
_MIN_CHANGE = 0.02
_MIN_SLOTS = 3


@dataclass(frozen=True)
class Offer:
    fill: str
    log_probability: float


def offers(networks: Networks, plans: Sequence[Plan], alpha: float | None, count: int) -> list[dict[int, list[Offer]]]:
    """By position, likeliest first: the word itself, and its `count` likeliest replacements."""
    editor, vocabulary = networks.editor, networks.vocabulary
    phrases = editor.phrases.tolist()

    def run(indices: list[int]) -> list[dict[int, list[Offer]]]:
        own = [plans[index] for index in indices]
        batch = vocabulary.batch([plan.reading.tokens for plan in own])
        targets = batch.words.new_tensor([plan.target for plan in own])
        states, actions = editor(batch, targets, Trunk(networks.trunk_depth, [plan.reading.trunk for plan in own]))
        keeps = actions[..., KEEP].tolist()
        slots = [(row, position) for row, plan in enumerate(own) for position in _slots(plan, keeps[row], alpha)]
        rows, positions = batch.words.new_tensor(slots).T
        actions = actions[rows, positions]
        words = editor.words(
            states[rows, positions], batch.words[rows, positions], targets[rows], networks.counterparts
        )
        # One list a slot: deletion, then the phrases, then the words.
        scores = torch.cat(
            [actions[:, DELETE, None], actions[:, FIRST_PHRASE:], actions[:, OTHER_WORD, None] + words], 1
        )
        best = scores.topk(min(count + 3, len(vocabulary.writable_ids)))

        found: list[dict[int, list[Offer]]] = [{} for _ in own]
        for (row, position), choices, values in zip(slots, best.indices.tolist(), best.values.tolist(), strict=True):
            word = own[row].reading.keys[position]
            spelt: dict[str, float] = {}
            for choice, value in zip(choices, values, strict=True):
                if choice > len(phrases):
                    fill: str | None = vocabulary.words[choice - len(phrases) - 1]
                else:
                    fill = spell_phrase(vocabulary, word, phrases[choice - 1]) if choice else ""
                if fill is not None and fill != word and len(spelt) < count:
                    spelt.setdefault(fill, value)
            spelt[word] = keeps[row][position]
            found[row][position] = [Offer(*item) for item in sorted(spelt.items(), key=lambda item: -item[1])]
        return found

    return in_batches([plan.reading.tokens for plan in plans], run)


def _slots(plan: Plan, keeps: list[float], alpha: float | None) -> list[int]:
    if alpha is not None:
        return plan.masks(alpha)
    ranked = sorted(plan.entries, key=keeps.__getitem__)
    likely = [p for rank, p in enumerate(ranked) if rank < _MIN_SLOTS or keeps[p] < math.log(1 - _MIN_CHANGE)]
    chosen = {*likely, *plan.masks(0.0)}
    return sorted(chosen | (dependents(plan.reading.keys, chosen) & plan.entries.keys()))
