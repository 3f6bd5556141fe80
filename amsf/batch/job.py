"""One file's transfer, from checking the request to writing the result."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

from amsf.batch.journal import Journal
from amsf.batch.request import Part, Request, find_parts
from amsf.errors import AMSFError
from amsf.files import exclusive, whole_file
from amsf.results import Result, Status
from amsf.tables.cells import cell_text, holds_text, is_blank
from amsf.tables.reading import format_of
from amsf.tables.table import SEPARATORS, Row
from amsf.tables.workbook_writing import Addition, extend_workbook
from amsf.tables.writing import CsvStyle, check_writable, distinct_names, write_table
from amsf.transfer.assembly import skipped
from amsf.transfer.engine import Engine, chunks
from amsf.transfer.options import check_options

ADDED_COLUMNS = tuple(
    f"amsf_{name}" for name in ("text", "status", "reason", "edits", "confidence", "alpha", "target", "trust")
)


class _Cells(NamedTuple):
    text: Any
    target: str  # blank where the row names none


@contextmanager
def open_job(engine: Engine, request: Request, resume: bool = False) -> Iterator["Job"]:
    """No other job, in any process, can write the same output until the block ends."""
    check_writable(request.output)
    with exclusive(request.output, f"Another job is writing {request.output.name}. Wait for it, or stop it."):
        yield Job(engine, request, resume)


class Job:
    def __init__(self, engine: Engine, request: Request, resume: bool = False) -> None:
        if request.to and request.to_column:
            raise AMSFError("Give one target style or a column of them, not both.")
        self._engine, self._request = engine, request
        self._options = check_options(engine.styles, request.to, request.alpha, request.decoder, (), top_k=0)
        self.parts, self._sheets_left_out = find_parts(request)
        if request.output.exists() and request.output.samefile(request.source):
            raise AMSFError(f"The output would overwrite the input, {request.source.name}. Name another file.")
        self.total = sum(part.row_count for part in self.parts)
        with request.source.open("rb") as file:
            content = hashlib.file_digest(file, "sha256").hexdigest()
        job = {
            "input": [content, *(str(part.table.layout) for part in self.parts)],
            "model": engine.origin and engine.origin.weights,
            "column": [part.texts for part in self.parts],
            "target": [self._options.target, *(part.targets for part in self.parts)],
            "alpha": self._options.alpha,
            "decoder": self._options.decoder,
        }
        self._journal = Journal(request.output, job, resume)
        self.statuses = Counter(Status(cells[1]) for cells in self._journal.rows())
        self.done = self.statuses.total()

    def run(self) -> Iterator[list[Result]]:
        """Does the remaining rows, yielding each chunk's results. The caller may stop at any time."""
        for chunk in chunks(islice(self._cells(), self.done, None), lambda cells: len(cell_text(cells.text))):
            results = self._transfer(chunk)
            self._journal.append(map(_added_cells, results))
            self.statuses.update(result.status for result in results)
            self.done += len(results)
            yield results

    def unreached(self) -> Iterator[Result]:
        for cells in islice(self._cells(), self.done, None):
            yield skipped(cell_text(cells.text), "The job was cancelled before this row.")

    def finish(self) -> list[str]:
        """Writes every row, with any that were not reached as `skipped`. Returns what the user should know."""
        request, added = self._request, chain(self._journal.rows(), map(_added_cells, self.unreached()))
        if request.extends_workbook:
            with whole_file(request.output) as partial:
                additions = {str(part.table.layout.sheet): _addition(part, added) for part in self.parts}
                extend_workbook(request.source, partial, additions)
            guarded = 0
        else:
            guarded = self._write_table(added)
        self._journal.path.unlink()
        self.statuses[Status.SKIPPED] += self.total - self.done

        notes = []
        if (names := _added_names(self.parts[0])) != list(ADDED_COLUMNS):
            notes.append(f"The table has earlier results, so the new columns are {', '.join(names)}.")
        if self._sheets_left_out:
            notes.append(f"Only xlsx holds several sheets, so these are left out: {', '.join(self._sheets_left_out)}.")
        if guarded:
            notes.append(
                f"{guarded:,} cell{'s' * (guarded > 1)} gained a ' so that no spreadsheet runs a formula. "
                "xlsx needs none, and raw CSV (--raw), which is for programs, has none."
            )
        return notes

    def _write_table(self, added: Iterator[Row]) -> int:
        request, [part] = self._request, self.parts
        table = part.table
        keeps = request.keep_separator and format_of(request.output) == ".csv"
        style = CsvStyle(SEPARATORS.get(table.layout.separator or "") if keeps else None, request.raw)
        rows = (row[: table.width] + cells for row, cells in zip(table.rows(), added, strict=True))
        columns = [*table.columns[: table.width], *_added_names(part)]
        return write_table(request.output, columns, rows, table.width, style)

    def _cells(self) -> Iterator[_Cells]:
        for part in self.parts:
            for row in part.table.rows():
                yield _Cells(row[part.texts], "" if part.targets is None else cell_text(row[part.targets]).strip())

    def _transfer(self, rows: Sequence[_Cells]) -> list[Result]:
        results: dict[int, Result] = {}
        by_target: dict[int | None, list[int]] = {}
        for index, (text, wanted) in enumerate(rows):
            try:
                if not holds_text(text):
                    raise AMSFError("The cell is empty." if is_blank(text) else "The cell holds no text.")
                target = self._engine.styles.target(wanted) if wanted else self._options.target
            except AMSFError as error:
                results[index] = skipped(cell_text(text), str(error))
            else:
                by_target.setdefault(target, []).append(index)
        for target, indices in by_target.items():
            rewritten = self._engine.transfer([rows[i].text for i in indices], replace(self._options, target=target))
            results.update(zip(indices, rewritten, strict=True))
        return [results[index] for index in range(len(rows))]


def _added_names(part: Part) -> list[str]:
    """A table that has been through here before keeps its old results."""
    return distinct_names([*dict.fromkeys(part.table.columns), *ADDED_COLUMNS])[-len(ADDED_COLUMNS) :]


def _addition(part: Part, added: Iterator[Row]) -> Addition:
    header_row = part.table.layout.header_row
    rows = chain([_added_names(part)] if header_row else [], islice(added, part.row_count))
    return Addition(header_row or 1, part.table.width + 1, rows, bool(header_row))


def _added_cells(result: Result) -> Row:
    edits = "; ".join(f"{word.text} → {word.replacement or '∅'}" for word in result.words if word.edited)
    details = [round(result.confidence, 3), round(result.alpha, 3), result.target, round(result.trust, 3)]
    blank = result.status is Status.SKIPPED
    return [result.text, str(result.status), result.reason, edits, *([None] * len(details) if blank else details)]
