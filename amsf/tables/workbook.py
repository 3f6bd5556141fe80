"""Reads the sheets of an xlsx workbook."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from amsf.errors import AMSFError
from amsf.tables.cells import is_blank
from amsf.tables.columns import name_key
from amsf.tables.header import SAMPLE_ROWS, column_names, find_header, rows_above
from amsf.tables.opening import MAX_BYTES
from amsf.tables.table import Layout, ReadOptions, Row, Table


def sheet_names(path: Path) -> list[str]:
    with _opened(path) as book:
        return [sheet.title for sheet in book.worksheets]


def read_sheets(path: Path, column: str | None, options: ReadOptions) -> list[Table]:
    """The sheets named in `options`, or else those that are visible and not empty."""
    with _opened(path) as book:
        by_name = {name_key(sheet.title): sheet for sheet in book.worksheets}
        if unknown := [name for name in options.sheets if name_key(name) not in by_name]:
            titles = ", ".join(repr(sheet.title) for sheet in book.worksheets)
            raise AMSFError(f"{path.name} has no sheet {unknown[0]!r}. It has: {titles}.")
        named = [by_name[name_key(name)] for name in options.sheets]
        sheets = named or [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        sizes = {sheet.title: _size(sheet) for sheet in sheets}
    tables = [_table(path, title, *size, column, options) for title, size in sizes.items() if named or all(size)]
    if not tables:
        raise AMSFError(f"{path.name} is empty.")
    return tables


def _size(sheet: Any) -> tuple[int, int]:
    """The rows and columns in use. Formatting, or a stray space in a far cell, does not count."""
    height = width = 0
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        if used := [column for column, cell in enumerate(row, 1) if cell is not None and not is_blank(cell)]:
            height, width = number, max(width, used[-1])
    return height, width


def _table(path: Path, title: str, height: int, width: int, column: str | None, options: ReadOptions) -> Table:
    name = f"Sheet {title!r} of {path.name}"
    sample = list(islice(_rows(path, title, width), min(height, SAMPLE_ROWS)))
    header_row = find_header(name, sample, column, options.header_row)
    return Table(
        path.name,
        column_names(name, sample, header_row, width),
        lambda: islice(_rows(path, title, width), header_row, height),
        Layout(header_row, rows_above(sample, header_row), sheet=title),
    )


def _rows(path: Path, title: str, width: int) -> Iterator[Row]:
    """A formula gives its last result, or its own text if no program has worked it out."""
    with _opened(path) as book, ExitStack() as stack:
        results, read = None, 0
        for number, cells in enumerate(book[title].iter_rows(max_col=width)):
            row = [cell.value for cell in cells]
            if formulas := [index for index, cell in enumerate(cells) if cell.data_type == "f"]:
                results = results or stack.enter_context(_opened(path, results=True))[title].iter_rows(max_col=width)
                worked, read = next(islice(results, number - read, None)), number + 1
                for index in formulas:
                    if worked[index].value is not None or worked[index].data_type == "str":
                        row[index] = worked[index].value
                    else:
                        row[index] = getattr(row[index], "text", row[index])
            yield [unescape(cell) if isinstance(cell, str) else cell for cell in row]


@contextmanager
def _opened(path: Path, results: bool = False) -> Iterator[Any]:
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
    except zipfile.BadZipFile as error:
        raise AMSFError(f"{path.name} is not an xlsx workbook, or is cut off, or has a password.") from error
    if unpacked > MAX_BYTES:
        raise AMSFError(f"{path.name} unpacks to {unpacked // 2**20:,} MB, and the limit is {MAX_BYTES // 2**20} MB.")
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = openpyxl.load_workbook(path, read_only=True, data_only=results)
        with closing(book):
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs record a wrong size
            yield book
    except AMSFError:
        raise
    except (LookupError, TypeError, ValueError, SyntaxError, OSError, zipfile.BadZipFile, zlib.error) as error:
        raise AMSFError(f"{path.name} is damaged, or is not an xlsx workbook.") from error
