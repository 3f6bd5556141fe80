"""Cuts a corpus into a phase's batches, the same way on every run."""

import random
from collections.abc import Sequence, Sized
from typing import TypeVar

from amsf.text.sentences import Sentence
from amsf.training.schedules import Schedule

Item = TypeVar("Item", bound=Sized)

# Batches are cut from sorted pools of this many, which leaves little padding and keeps them mixed.
_POOL_BATCHES = 16
# A small corpus gets smaller batches, so that its few sentences still make enough steps.
_ENOUGH_STEPS, _SMALLEST_BATCH = 150, 16


def sentence_count(schedule: Schedule, available: int) -> int:
    return max(2 * (schedule.epochs > 0), min(round(schedule.epochs * available), schedule.max_sentences or 2**62))


def batch_size(schedule: Schedule, count: int) -> int:
    return min(schedule.batch_size, max(_SMALLEST_BATCH, count // _ENOUGH_STEPS))


def draw(items: Sequence[Item], count: int, rng: random.Random) -> list[Item]:
    """`count` items in random order, none again before all have come."""
    drawn: list[Item] = []
    while len(drawn) < count:
        drawn += rng.sample(items, min(len(items), count - len(drawn)))
    return drawn


def by_length(items: Sequence[Item], size: int, rng: random.Random) -> list[list[Item]]:
    batches: list[list[Item]] = []
    for start in range(0, len(items), size * _POOL_BATCHES):
        pool = sorted(items[start : start + size * _POOL_BATCHES], key=len)
        batches += [pool[first : first + size] for first in range(0, len(pool), size)]
    rng.shuffle(batches)
    return batches


def paired_batches(
    styles: Sequence[Sequence[Sentence]], schedule: Schedule, rng: random.Random
) -> list[tuple[list[Sentence], list[Sentence]]]:
    """Each step's sentences of the first style and of the second: equally many, of like lengths."""
    count = sentence_count(schedule, sum(map(len, styles))) // 2
    half = max(1, batch_size(schedule, 2 * count) // 2)
    first, second = (sorted(by_length(draw(own, count, rng), half, rng), key=lambda b: len(b[-1])) for own in styles)
    steps = list(zip(first, second, strict=True))
    rng.shuffle(steps)
    return steps
