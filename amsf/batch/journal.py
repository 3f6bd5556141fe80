"""The rows done so far, in a file beside the output, so that a killed job can carry on."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from amsf.errors import AMSFError
from amsf.results import Status
from amsf.tables.table import Row


class Journal:
    """JSON Lines: what the job is, then each row's added cells."""

    def __init__(self, output: Path, job: dict[str, Any], resume: bool) -> None:
        self.path = output.with_name(f"{output.name}.amsf-progress")
        if self.path.exists():
            if not resume:
                raise AMSFError(f"An earlier job for {output.name} is unfinished. Add --resume, or delete {self.path}.")
            self._drop_half_line()
        if not self.path.exists() or not self.path.stat().st_size:
            self.append([job])
        earlier = next(self._records())
        if changed := [name for name in job if job[name] != earlier.get(name)]:
            raise AMSFError(
                f"The unfinished job for {output.name} had another {' and '.join(changed)}. "
                f"Resume it as it was started, or delete {self.path}."
            )

    def append(self, records: Iterable[Any]) -> None:
        with self.path.open("a", encoding="ascii") as file:
            file.write("".join(f"{json.dumps(record)}\n" for record in records))

    def rows(self) -> Iterator[Row]:
        records = self._records()
        next(records)
        return records

    def _records(self) -> Iterator[Any]:
        with self.path.open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    record = json.loads(line)
                    _ = record["input"] if number == 1 else Status(record[1])
                except (ValueError, LookupError, TypeError) as error:
                    raise AMSFError(f"Line {number} of {self.path} is damaged. Delete it, and start again.") from error
                yield record

    def _drop_half_line(self) -> None:
        with self.path.open("r+b") as file:
            file.truncate(sum(len(line) for line in file if line.endswith(b"\n")))
