"""One table's transfer, from checking the request to writing the result."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, repeat
from pathlib import Path

from amsf.batch.journal import Journal
from amsf.errors import AMSFError
from amsf.results import Result, Status
from amsf.tables.columns import find_column, propose_text_column
from amsf.tables.reading import cell_text, read_table
from amsf.tables.table import Row
from amsf.tables.writing import MAX_XLSX_CHARACTERS, check_writable, distinct_names, write_table
from amsf.transfer.engine import Engine, chunks
from amsf.transfer.options import check_options

ADDED_COLUMNS = ("amsf_text", "amsf_status", "amsf_reason", "amsf_edits", "amsf_confidence", "amsf_alpha")
MAX_ROWS = 1_000_000


@dataclass(frozen=True)
class Request:
    source: Path
    output: Path
    column: str | None = None  # None proposes one
    to: str | None = None
    to_column: str | None = None
    alpha: float | str = "auto"
    decoder: str = "editor"
    encoding: str | None = None


class Job:
    def __init__(self, engine: Engine, request: Request, resume: bool = False) -> None:
        """Reads the whole file once, so that whatever is wrong with it is said before any work."""
        if request.to and request.to_column:
            raise AMSFError("Give one target style or a column of them, not both.")
        self._engine, self._output = engine, request.output
        self._options = check_options(engine.styles, request.to, request.alpha, request.decoder, (), top_k=0)
        check_writable(request.output)
        self.table = read_table(request.source, request.column or request.to_column, request.encoding)
        if request.output.exists() and request.output.samefile(request.source):
            raise AMSFError(f"The output would overwrite the input, {request.source.name}. Name another file.")
        self._targets = find_column(self.table, request.to_column) if request.to_column else None
        named = find_column(self.table, request.column) if request.column else None
        self.column = propose_text_column(self.table, unless=self._targets) if named is None else named
        self.total = self._count_rows()
        # A table that has been through here before keeps its old results.
        self.added_columns = distinct_names([*dict.fromkeys(self.table.columns), *ADDED_COLUMNS])[-len(ADDED_COLUMNS) :]

        with request.source.open("rb") as file:
            content = hashlib.file_digest(file, "sha256").hexdigest()
        job = {
            "input": [content, request.encoding],
            "model": engine.origin and engine.origin.weights,
            "column": self.column,
            "target": [self._options.target, self._targets],
            "alpha": self._options.alpha,
            "decoder": self._options.decoder,
        }
        self._journal = Journal(request.output, job, resume)
        self.statuses = Counter(Status(cells[1]) for cells in self._journal.rows())

    @property
    def done(self) -> int:
        return self.statuses.total()

    def run(self) -> Iterator[list[Result]]:
        """Does the remaining rows, yielding each chunk's results. The caller may stop at any time."""
        rows = islice(self.table.rows(), self.done, None)
        for chunk in chunks(rows, lambda row: len(cell_text(row[self.column]))):
            results = self._transfer(chunk)
            self._journal.append(map(_added_cells, results))
            self.statuses.update(result.status for result in results)
            yield results

    def finish(self) -> None:
        """Writes every row. Any that were not reached are `skipped`."""

        def rows() -> Iterator[Row]:
            for row, cells in zip(self.table.rows(), chain(self._journal.rows(), repeat(None)), strict=False):
                yield row + (cells or _added_cells(self._skipped(row, "The job was cancelled before this row.")))

        write_table(self._output, [*self.table.columns, *self.added_columns], rows(), len(self.table.columns))
        self._journal.path.unlink()
        self.statuses[Status.SKIPPED] += self.total - self.done

    def _count_rows(self) -> int:
        count = 0
        for count, row in enumerate(self.table.rows(), 1):
            if count > MAX_ROWS:
                raise AMSFError(f"{self.table.name} has more than {MAX_ROWS:,} rows, which is the limit. Split it.")
            if self._output.suffix.lower() == ".xlsx" and max(len(cell_text(c)) for c in row) > MAX_XLSX_CHARACTERS:
                raise AMSFError(
                    f"Row {count} has a cell of over {MAX_XLSX_CHARACTERS:,} characters, too long for Excel. "
                    "Write CSV or JSON Lines instead."
                )
        if not count:
            raise AMSFError(f"{self.table.name} has no rows under its header, {self.table.columns[:30]}.")
        return count

    def _transfer(self, rows: Sequence[Row]) -> list[Result]:
        results: dict[int, Result] = {}
        by_target: dict[int | None, list[int]] = {}
        for index, row in enumerate(rows):
            wanted = "" if self._targets is None else cell_text(row[self._targets]).strip()
            try:
                target = self._engine.styles.target(wanted) if wanted else self._options.target
            except AMSFError as error:
                results[index] = self._skipped(row, str(error))
            else:
                by_target.setdefault(target, []).append(index)
        for target, indices in by_target.items():
            texts = [cell_text(rows[index][self.column]) for index in indices]
            results.update(
                zip(indices, self._engine.transfer(texts, replace(self._options, target=target)), strict=True)
            )
        return [results[index] for index in range(len(rows))]

    def _skipped(self, row: Row, reason: str) -> Result:
        text = cell_text(row[self.column])
        return Result(text, text, "", Status.SKIPPED, reason, 0.0, 0.5, 0.5, ())


def _added_cells(result: Result) -> Row:
    edits = "; ".join(f"{word.text} → {word.replacement or '∅'}" for word in result.words if word.edited)
    numbers = [None, None] if result.status is Status.SKIPPED else [round(result.confidence, 3), round(result.alpha, 3)]
    return [result.text, str(result.status), result.reason, edits, *numbers]
