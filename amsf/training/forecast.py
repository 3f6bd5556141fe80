"""How long a whole run has left, from the work done so far and the work that its settings ask for."""

import time
from collections.abc import Mapping

from amsf.training.batches import sentence_count
from amsf.training.settings import Settings

# The time that a phase spends on one sentence with the `cpu` preset, relative to the gate's. Only ratios matter.
_COSTS = {"discriminator": 0.1, "gate": 1, "cloze": 3.6, "styled": 5.5, "pairs": 10, "editor": 7, "scoring": 15}
_SECONDS_TO_TELL = 10


def planned_work(settings: Settings, sentences: int, pairs: int | None, scored: int) -> dict[str, float]:
    """By phase. `pairs` is None where they are made from the corpus."""
    made = min(settings.pairs, sentences) if pairs is None else 0
    schedules = {
        "discriminator": settings.discriminator,
        "gate": settings.gate.schedule,
        "cloze": settings.cloze,
        "styled": settings.styled.schedule,
    }
    counts = {name: sentence_count(s, sentences) for name, s in schedules.items() if name in settings.phases}
    if "editor" in settings.phases:
        examples = round((pairs or made) * (1 + settings.unchanged_share))
        counts |= {"pairs": made, "editor": sentence_count(settings.editor, examples)}
    counts["scoring"] = scored
    return {name: count * _COSTS[name] for name, count in counts.items()}


class Forecast:
    def __init__(self, work: Mapping[str, float]) -> None:
        self._work = work
        self._start: tuple[float, float] | None = None  # the time and the share done, which a resumed run starts with
        self.share = 0.0

    def reach(self, phase: str, done: int, total: int) -> None:
        if phase in self._work:
            earlier = sum(list(self._work.values())[: list(self._work).index(phase)])
            self.share = (earlier + self._work[phase] * done / max(1, total)) / sum(self._work.values())
            self._start = self._start or ((time.monotonic(), self.share) if done else None)

    @property
    def seconds_left(self) -> float | None:
        if not self._start or self.share <= self._start[1]:
            return None
        elapsed = time.monotonic() - self._start[0]
        return elapsed * (1 - self.share) / (self.share - self._start[1]) if elapsed >= _SECONDS_TO_TELL else None
