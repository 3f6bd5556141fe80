"""A study's result, and its file in a checkpoint, `studies/NAME.json`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from amsf.errors import AMSFError
from amsf.files import write_whole

Row = dict[str, Any]
# These tables quote the sentences that the study ran on, so they are never stored.
_QUOTING = ("occurrences",)
_FORMAT_1_NAMES = {'"decoder": "search"': '"decoder": "editor"', '"AMSF default (search,': '"AMSF default (editor,'}


@dataclass(frozen=True)
class Study:
    name: str
    weights: str  # the hash of the model's weights
    method: str  # what it ran on, and who judged
    tables: dict[str, list[Row]]  # "rows" is the main one

    @property
    def rows(self) -> list[Row]:
        return self.tables["rows"]

    def as_json(self) -> str:
        """One row a line, so that a change to a stored study can be read."""

        def compact(value: object) -> str:
            return json.dumps(value, ensure_ascii=False)

        fields = [
            f'"study": {compact(self.name)}',
            f'"weights": {compact(self.weights)}',
            f'"method": {compact(self.method)}',
        ]
        fields += [f'"{name}": [\n  ' + ",\n  ".join(map(compact, rows)) + "\n ]" for name, rows in self.tables.items()]
        return "{\n " + ",\n ".join(fields) + "\n}"


def store(study: Study, folder: Path) -> None:
    tables = {name: rows for name, rows in study.tables.items() if name not in _QUOTING}
    path = _path(folder, study.name)
    path.parent.mkdir(exist_ok=True)
    write_whole(path, f"{Study(study.name, study.weights, study.method, tables).as_json()}\n".encode())


def stored(folder: Path, name: str, weights: str) -> Study | None:
    """None if there is none. One that other weights gave is refused."""
    path = _path(folder, name)
    if not path.is_file():
        return None
    try:
        text = path.read_text("utf-8-sig")
        for old, new in _FORMAT_1_NAMES.items():
            text = text.replace(old, new)
        record = json.loads(text)
        study = Study(
            record.pop("study"), record.pop("weights"), record.pop("method"), {"rows": record.pop("rows")} | record
        )
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise AMSFError(f"The stored {name} study is damaged. Download or copy the model again.") from error
    if study.weights != weights:
        raise AMSFError(f"The stored {name} study is stale: it came from other weights. Run it anew on some sentences.")
    return study


def verdict(held: bool) -> str:
    return "held" if held else "did not hold"


def percent(part: float, whole: float) -> float | None:
    return round(100 * part / whole, 1) if whole else None


def _path(folder: Path, name: str) -> Path:
    return folder / "studies" / f"{name}.json"
