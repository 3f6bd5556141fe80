"""A round's ratings as the paper's Table 2, with intervals and the raters' agreement."""

from collections.abc import Iterable, Sequence

import numpy as np

from amsf.evaluation.metrics import estimate, resamples
from amsf.rating.rounds import ASPECTS, Round
from amsf.studies.study import Row

# Under this many rated texts, a bootstrap's intervals are too narrow to trust.
FEWEST_FOR_INTERVALS = 10


def mean_scores(round_: Round) -> list[Row]:
    """Each text counts once, however many rated it, and the intervals resample the texts."""
    items = np.array([own.mean(0) for own in _by_item(round_).values()])  # [items, systems, aspects]
    if not len(items):
        return []
    means = np.tensordot(resamples(len(items)), items, 1) / len(items)

    def cell(values: np.ndarray) -> str:
        mean = estimate(values)
        return f"{mean.value:.2f}" + f" ({mean.low:.2f}–{mean.high:.2f})" * (len(items) >= FEWEST_FOR_INTERVALS)

    return [
        {"system": system} | {aspect: cell(means[:, s, a]) for a, aspect in enumerate(ASPECTS)}
        for s, system in enumerate(round_.systems)
    ]


def agreement(round_: Round) -> dict[str, float | None]:
    """By aspect. A rewrite that two systems share was rated once, so it counts once."""
    units = [
        scores[:, round_.items[number].rewrites.index(rewrite)]
        for number, scores in _by_item(round_).items()
        for rewrite in set(round_.items[number].rewrites)
    ]
    return {aspect: krippendorff_alpha(unit[:, a] for unit in units) for a, aspect in enumerate(ASPECTS)}


def krippendorff_alpha(units: Iterable[Sequence[float] | np.ndarray]) -> float | None:
    """For interval data. None if no unit has two ratings, or if all the ratings are the same."""
    paired = [np.asarray(unit, float) for unit in units if len(unit) > 1]
    if not paired or not (everything := np.concatenate(paired)).var():
        return None
    within = sum(len(unit) * unit.var(ddof=1) for unit in paired) / len(everything)
    return round(float(1 - within / everything.var(ddof=1)), 2)


def every_rating(round_: Round) -> list[Row]:
    return [
        {"rater": rater, "item": number + 1, "source": item.source, "target": item.target}
        | {"system": system, "rewrite": rewrite}
        | dict(zip(ASPECTS, own, strict=True))
        for (rater, number), scores in round_.ratings().items()
        for item in [round_.items[number]]
        for system, rewrite, own in zip(round_.systems, item.rewrites, scores, strict=True)
    ]


def _by_item(round_: Round) -> dict[int, np.ndarray]:
    """[raters, systems, aspects]"""
    found: dict[int, list[list[list[int]]]] = {}
    for (_, number), scores in round_.ratings().items():
        found.setdefault(number, []).append(scores)
    return {number: np.array(own) for number, own in found.items()}
