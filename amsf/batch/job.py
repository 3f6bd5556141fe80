"""One file's transfer, from checking the request to writing the result."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from amsf.batch.output import write_output
from amsf.batch.request import Request, cells_of, find_parts
from amsf.errors import AMSFError
from amsf.files import digest, exclusive
from amsf.journal import Journal
from amsf.results import Result, Status
from amsf.tables.cells import cell_text
from amsf.tables.writing import check_writable
from amsf.transfer.engine import Engine, chunks
from amsf.transfer.labels import read_labels
from amsf.transfer.options import check_options
from amsf.transfer.rows import Added, RowRewriter, added_rows, check_aim, check_min_trust, trusted_only

THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.9)


@contextmanager
def open_job(engine: Engine, request: Request, resume: bool = False) -> Iterator["Job"]:
    """No other job, in any process, can write the same output until the block ends."""
    check_writable(request.output)
    with exclusive(request.output, f"Another job is writing {request.output.name}. Wait for it, or stop it."):
        yield Job(engine, request, resume)


def journal_of(output: Path) -> Journal[list[Added]]:
    """A row's record has every rewrite, whatever its trust."""

    def parse(record: Any) -> list[Added]:
        rows = [Added(*cells) for cells in record]
        Status(rows[0].status)
        return rows

    return Journal(output, parse)


class Job:
    def __init__(self, engine: Engine, request: Request, resume: bool = False) -> None:
        check_aim(request.to, request.to_column, request.label_column, request.label_map)
        check_min_trust(request.min_trust)
        self.request = request
        options = check_options(engine.styles, request.to, request.alpha, request.decoder, request.keep, 0, request.n)
        self.parts, self._sheets_left_out = find_parts(request)
        if request.output.exists() and request.output.samefile(request.source):
            raise AMSFError(f"The output would overwrite the input, {request.source.name}. Name another file.")
        self.total = sum(part.row_count for part in self.parts)
        aims = (cells.aim for cells in cells_of(self.parts))
        self.labels = read_labels(aims, engine.styles.names, request.label_map) if request.label_column else None
        self._rewriter = RowRewriter(engine, options, self.labels)
        job = asdict(options) | {
            "input": [digest(request.source).hex(), *(str(part.table.layout) for part in self.parts)],
            "model": engine.origin and engine.origin.weights,
            "column": [part.texts for part in self.parts],
            "target": [options.target, *(part.aims for part in self.parts)],
            "label map": self.labels and self.labels.style_of,
        }
        self.journal = journal_of(request.output)
        self.journal.begin(job, resume)
        self.done = 0
        self.statuses: Counter[Status] = Counter()  # of each row's best rewrite
        self.kept: Counter[float] = Counter()  # by threshold of trust, the rows that keep a rewrite
        for rows, cells in zip(self.journal.records(), cells_of(self.parts), strict=False):
            self._count(rows, cell_text(cells.text))

    def run(self) -> Iterator[list[Result]]:
        """Does the remaining rows, yielding each chunk's results. The caller may stop at any time."""
        for chunk in chunks(islice(cells_of(self.parts), self.done, None), lambda cells: len(cell_text(cells.text))):
            results = self._rewriter.rewrite(chunk)
            self.journal.append(records := list(map(added_rows, results)))
            for rows, result in zip(records, results, strict=True):
                self._count(rows, result.source)
            yield results

    def unreached(self) -> Iterator[Result]:
        for cells in islice(cells_of(self.parts), self.done, None):
            yield self._rewriter.skip(cells, "The job was cancelled before this row.")

    def records(self) -> Iterator[list[Added]]:
        """For every row, with any that were not reached as `skipped`."""
        return chain(self.journal.records(), map(added_rows, self.unreached()))

    def write(self, min_trust: float) -> list[str]:
        """Returns what the user should know. It may be called again, with another threshold."""
        self.request = request = replace(self.request, min_trust=check_min_trust(min_trust))
        statuses: Counter[Status] = Counter()
        kept = 0

        def gains() -> Iterator[list[tuple[Added]]]:
            nonlocal kept
            for rows, cells in zip(self.records(), cells_of(self.parts), strict=True):
                shown = self._trusted(rows, cell_text(cells.text), min_trust)
                statuses[Status(shown[0].status)] += 1
                kept += any(row.text is not None for row in shown)
                yield [(row,) for row in shown]

        notes = write_output(request, self.parts, gains())
        self.statuses = statuses
        if self._sheets_left_out:
            notes.append(f"The output holds one sheet, so these are left out: {', '.join(self._sheets_left_out)}.")
        if min_trust:
            notes.append(f"{kept:,} of {self.total:,} rows have a rewrite with a trust of {min_trust:g} or more.")
        return notes

    def finish(self) -> list[str]:
        notes = self.write(self.request.min_trust)
        self.journal.path.unlink()
        return notes

    def _count(self, rows: Sequence[Added], source: str) -> None:
        self.done += 1
        self.statuses[Status(rows[0].status)] += 1
        self.kept.update(t for t in THRESHOLDS if any(row.text is not None for row in self._trusted(rows, source, t)))

    def _trusted(self, rows: Sequence[Added], source: str, min_trust: float) -> list[Added]:
        return [trusted_only(row, source, min_trust, self.labels is not None) for row in rows]
