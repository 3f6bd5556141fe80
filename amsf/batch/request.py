"""What a batch is asked to do, and where in the file its texts are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from amsf.errors import AMSFError
from amsf.tables.cells import cell_text
from amsf.tables.columns import find_column, propose_text_column
from amsf.tables.reading import format_of, read_tables
from amsf.tables.table import ReadOptions, Table
from amsf.tables.workbook_writing import MAX_XLSX_CHARACTERS
from amsf.transfer.rows import Cells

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
    reading: ReadOptions = ReadOptions()
    keep_separator: bool = False
    raw: bool = False
    label_column: str | None = None
    label_map: str | None = None
    n: int = 1
    min_trust: float = 0.0
    keep: Sequence[str] = ()

    @property
    def aim_column(self) -> str | None:
        return self.to_column or self.label_column

    @property
    def extends_workbook(self) -> bool:
        return self.keeps(".xlsx") and self.n == 1

    def keeps(self, kind: str) -> bool:
        return format_of(self.source) == format_of(self.output) == kind


@dataclass(frozen=True)
class Part:
    """A file's table, or one sheet of a workbook."""

    table: Table
    texts: int  # the column's index
    aims: int | None  # that of the targets or the labels
    row_count: int

    def __str__(self) -> str:
        return f"column {self.table.columns[self.texts]!r}: {self.table.layout}"


def find_parts(request: Request) -> tuple[list[Part], list[str]]:
    """The tables to rewrite, and the sheets with texts that the output's format has no room for.

    Reads the whole file, so that whatever is wrong with it is said before any work.
    """
    tables = read_tables(request.source, request.column or request.aim_column, request.reading)
    left_out = [] if request.extends_workbook else [str(table.layout.sheet) for table in tables[1:]]
    if left_out and request.reading.sheets:
        raise AMSFError(f"{request.output.name} cannot hold several sheets. Choose one, or write xlsx with n 1.")
    parts = [_part(table, request) for table in tables[: len(tables) - len(left_out)] if _has_rows(table)]
    if not parts:
        raise AMSFError(f"{tables[0].name} has no rows under its header, {tables[0].columns[:30]}.")
    return parts, left_out


def cells_of(parts: Sequence[Part]) -> Iterator[Cells]:
    for part in parts:
        for row in part.table.rows():
            yield Cells(row[part.texts], None if part.aims is None else row[part.aims])


def _has_rows(table: Table) -> bool:
    return next(table.rows(), None) is not None


def _part(table: Table, request: Request) -> Part:
    aims = find_column(table, request.aim_column) if request.aim_column else None
    texts = find_column(table, request.column) if request.column else propose_text_column(table, unless=[aims])
    to_excel, count = format_of(request.output) == ".xlsx", 0
    for count, row in enumerate(table.rows(), 1):
        if count > MAX_ROWS:
            raise AMSFError(f"{table.name} has more than {MAX_ROWS:,} rows, which is the limit. Split it.")
        written = [row[texts]] if request.extends_workbook else row
        if to_excel and max(len(cell_text(cell)) for cell in written) > MAX_XLSX_CHARACTERS:
            raise AMSFError(
                f"Row {count} has a cell of over {MAX_XLSX_CHARACTERS:,} characters, too long for Excel. "
                "Write CSV or JSON Lines instead."
            )
    return Part(table, texts, aims, count)
