"""The rows done so far, in a file beside the output, so that a killed job can carry on."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Generic, TypeVar

from amsf.errors import AMSFError

Record = TypeVar("Record")


class Journal(Generic[Record]):
    """JSON Lines: what the job is, then a record for each row. `parse` raises an error for what is no record."""

    def __init__(self, output: Path, parse: Callable[[Any], Record]) -> None:
        self._output, self._parse = output, parse
        self.path = output.with_name(f"{output.name}.amsf-progress")

    def begin(self, job: dict[str, Any], resume: bool) -> None:
        name, job = self._output.name, json.loads(json.dumps(job))
        if self.path.exists():
            if not resume:
                raise AMSFError(f"An earlier job for {name} is unfinished. Add --resume, or delete {self.path}.")
            self._drop_half_line()
        if not self.path.exists() or not self.path.stat().st_size:
            self.append([job])
        earlier = next(self._lines())
        if changed := [part for part in job if job[part] != earlier.get(part)]:
            raise AMSFError(
                f"The unfinished job for {name} had another {' and '.join(changed)}. "
                f"Resume it as it was started, or delete {self.path}."
            )

    def append(self, records: Iterable[Any]) -> None:
        with self.path.open("a", encoding="ascii") as file:
            file.write("".join(f"{json.dumps(record)}\n" for record in records))

    def records(self) -> Iterator[Record]:
        lines = self._lines()
        next(lines)
        return lines

    def _lines(self) -> Iterator[Any]:
        with self.path.open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    record = {**json.loads(line)} if number == 1 else self._parse(json.loads(line))
                except (ValueError, LookupError, TypeError) as error:
                    raise AMSFError(f"Line {number} of {self.path} is damaged. Delete it, and start again.") from error
                yield record

    def _drop_half_line(self) -> None:
        with self.path.open("r+b") as file:
            file.truncate(sum(len(line) for line in file if line.endswith(b"\n")))
