"""Writes the user's table back, with what each row has gained."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from amsf.batch.request import Part, Request
from amsf.files import whole_file
from amsf.tables.parquet import extend_parquet
from amsf.tables.reading import format_of
from amsf.tables.table import SEPARATORS, Row
from amsf.tables.workbook_writing import Addition, extend_workbook
from amsf.tables.writing import CsvStyle, write_table
from amsf.transfer.rows import ADDED_COLUMNS, Added, added_names

# One row of the output: its added cells, and any further ones.
Gain = tuple[Added, *tuple[str | None, ...]]


def write_output(
    request: Request, parts: Sequence[Part], gains: Iterable[Sequence[Gain]], further: Sequence[str] = ()
) -> list[str]:
    """`gains` has a list for each row of the input. Returns what the user should know."""
    added = (
        [[*cells, *[rank] * (request.n > 1), *rest] for rank, (cells, *rest) in enumerate(own, 1)] for own in gains
    )
    names = [added_names(part.table.columns, request.n, further) for part in parts]
    notes = []
    if tuple(names[0][: len(ADDED_COLUMNS)]) != ADDED_COLUMNS:
        notes.append(f"The table has earlier results, so the new columns are {', '.join(names[0])}.")
    if request.extends_workbook:
        rows = chain.from_iterable(added)
        additions = {str(p.table.layout.sheet): _addition(p, own, rows) for p, own in zip(parts, names, strict=True)}
        with whole_file(request.output) as partial:
            extend_workbook(request.source, partial, additions)
    elif request.keeps(".parquet"):
        with whole_file(request.output) as partial:
            extend_parquet(request.source, partial, names[0], added)
    elif guarded := _write_values(request, parts[0], names[0], added):
        notes.append(
            f"{guarded:,} cell{'s' * (guarded > 1)} gained a ' so that no spreadsheet runs a formula. "
            "xlsx needs none, and raw CSV (--raw), which is for programs, has none."
        )
    if request.keeps(".xlsx") and not request.extends_workbook:
        notes.append("Alternatives add rows, which would break formulas, so the workbook holds values alone.")
    return notes


def _write_values(request: Request, part: Part, names: Sequence[str], added: Iterable[list[Row]]) -> int:
    table = part.table
    keeps = request.keep_separator and format_of(request.output) == ".csv"
    style = CsvStyle(SEPARATORS.get(table.layout.separator or "") if keeps else None, request.raw)
    rows = (row[: table.width] + cells for row, own in zip(table.rows(), added, strict=True) for cells in own)
    return write_table(request.output, [*table.columns[: table.width], *names], rows, table.width, style)


def _addition(part: Part, names: Row, rows: Iterator[Row]) -> Addition:
    header_row = part.table.layout.header_row
    own = chain([names] if header_row else [], islice(rows, part.row_count))
    return Addition(header_row or 1, part.table.width + 1, own, bool(header_row))
