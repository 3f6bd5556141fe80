"""What a run shows of itself while it works: its losses, and a few dev sentences as it would rewrite them now."""

import json
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from amsf.files import write_whole
from amsf.progress import Report
from amsf.training.forecast import Forecast
from amsf.transfer.engine import Engine
from amsf.transfer.options import check_options

PROGRESS_FOLDER = ".progress"
_LOSSES, _SAMPLES, _POSITION = "losses.jsonl", "samples.json", "position.json"
_POINTS_A_PHASE = 40
_SAMPLE_SECONDS = 20.0
_DECODER_IN = {"cloze": "paper", "editor": "editor", "styled": "paper"}


@dataclass(frozen=True)
class Position:
    phase: str
    step: int  # 0 while the phase prepares
    steps: int
    share: float  # of the whole run
    seconds_left: float | None


class Logbook:
    """A `Report` that also writes to the model's folder. The samples are users' text, so they go when the run ends."""

    def __init__(self, folder: Path, report: Report, forecast: Forecast) -> None:
        self._folder, self._report, self._forecast = folder, report, forecast
        self._recent: dict[str, list[float]] = defaultdict(list)
        self._watched: tuple[Engine, Sequence[Sequence[str]]] | None = None
        self._sampled = self._noted = 0.0

    def watch(self, engine: Engine, texts: Sequence[Sequence[str]]) -> None:
        """`texts` holds a few of each style."""
        self._watched = engine, texts

    def note_position(self, phase: str, done: int = 0, total: int = 1) -> None:
        self._forecast.reach(phase, done, total)
        if not done or time.monotonic() - self._noted >= 1:
            position = Position(phase, done, total, self._forecast.share, self._forecast.seconds_left)
            with suppress(PermissionError):  # on Windows, while the app reads it
                write_whole(self._folder / PROGRESS_FOLDER / _POSITION, json.dumps(asdict(position)).encode())
            self._noted = time.monotonic()

    def __call__(self, phase: str, done: int, total: int, losses: Mapping[str, float]) -> None:
        self.note_position(phase, done, total)
        for name, value in losses.items():
            self._recent[name].append(value)
        if done == total or done % (1 + total // _POINTS_A_PHASE) == 0:
            means = {name: round(sum(own) / len(own), 4) for name, own in self._recent.items()}
            with (self._folder / _LOSSES).open("a", encoding="utf-8") as file:
                print(json.dumps({"phase": phase, "step": done, "steps": total, "losses": means}), file=file)
            self._recent.clear()
        if phase in _DECODER_IN and (done == total or time.monotonic() - self._sampled > _SAMPLE_SECONDS):
            self._sample(phase)
        self._report(phase, done, total, losses)

    def _sample(self, phase: str) -> None:
        if self._watched:
            engine, texts = self._watched
            rows = []
            for target in engine.styles.targets:
                options = check_options(engine.styles, target, "auto", _DECODER_IN[phase], (), top_k=0)
                own = texts[1 - engine.styles.names.index(target)]
                rows += [{"source": r.source, "rewrite": r.text, "phase": phase} for r in engine.transfer(own, options)]
            write_whole(self._folder / PROGRESS_FOLDER / _SAMPLES, json.dumps(rows).encode())
            self._sampled = time.monotonic()


def read_losses(folder: Path) -> list[dict[str, Any]]:
    """In order. A step that a resumed run did again counts once, and a line that a kill cut short not at all."""
    path = folder / _LOSSES
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    points = [json.loads(line) for line in lines if line.endswith("}}") and line.count('{"phase"') == 1]
    return list({(point["phase"], point["step"]): point for point in points}.values())


def read_position(folder: Path) -> Position | None:
    try:
        return Position(**json.loads((folder / PROGRESS_FOLDER / _POSITION).read_bytes()))
    except FileNotFoundError:
        return None


def read_samples(folder: Path) -> list[dict[str, str]]:
    try:
        return json.loads((folder / PROGRESS_FOLDER / _SAMPLES).read_bytes())
    except FileNotFoundError:
        return []
