"""Tells the person at the terminal how far a long job is, and how long its phase has left."""

import sys
import time
from collections.abc import Callable, Mapping
from datetime import timedelta

# The phase, its steps done, its steps in all, and the last step's losses.
Report = Callable[[str, int, int, Mapping[str, float]], None]


class TerminalReport:
    """One line that rewrites itself on a terminal or in a notebook; a line now and then in a log."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._phase, self._width = "", 0

    def __call__(self, phase: str, done: int, total: int, losses: Mapping[str, float]) -> None:
        now = time.monotonic()
        if phase != self._phase:
            self._phase, self._first_step, self._started, self._shown = phase, done, now, now
            self._recent: list[Mapping[str, float]] = []
        self._recent.append(losses)
        if done < total and now - self._shown < (1 if self._live else 20):
            return
        left = (now - self._started) / max(1, done - self._first_step) * (total - done)
        means = "".join(
            f"  {name} {sum(r.get(name, 0) for r in self._recent) / len(self._recent):.3f}" for name in losses
        )
        line = f"{phase:14} {done}/{total}  {timedelta(seconds=round(left))} left{means}"
        ending = "" if self._live and done < total else "\n"
        print(f"\r{line:{self._width}}" if self._live else line, end=ending, file=sys.stderr, flush=True)
        self._shown, self._recent, self._width = now, [], len(line)
