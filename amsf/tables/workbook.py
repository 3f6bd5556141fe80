"""The rows of an xlsx workbook's first sheet that holds any."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl

from amsf.errors import AMSFError
from amsf.tables.table import Row


def sheet_rows(path: Path) -> Iterator[Row]:
    """Blank cells and rows at the far ends, which are only formatting, are left off."""
    try:
        with closing(_open(path, results=False)) as book:
            for sheet in book.worksheets:
                if sheet.sheet_state != "visible":
                    continue
                blank_rows, found = 0, False
                for row in _with_results(path, sheet):
                    while row and row[-1] in (None, ""):
                        row.pop()
                    if row:
                        yield from ([] for _ in range(blank_rows))
                        yield row
                    blank_rows, found = 0 if row else blank_rows + 1, found or bool(row)
                if found:
                    return
    except (KeyError, ValueError, SyntaxError, OSError, zipfile.BadZipFile, zlib.error) as error:
        raise AMSFError(f"{path.name} is damaged, or is not an xlsx workbook.") from error


def _open(path: Path, results: bool) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which are not read
        book = openpyxl.load_workbook(path, read_only=True, data_only=results)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs record a wrong size
    return book


def _with_results(path: Path, sheet: Any) -> Iterator[Row]:
    """A formula gives its last result, or its own text if no program has worked it out."""
    with ExitStack() as opened:
        results, read = None, 0
        for number, cells in enumerate(sheet.iter_rows()):
            row = [cell.value for cell in cells]
            if formulas := [index for index, cell in enumerate(cells) if cell.data_type == "f"]:
                results = results or opened.enter_context(closing(_open(path, results=True)))[sheet.title].iter_rows()
                worked, read = next(islice(results, number - read, None)), number + 1
                for index in formulas:
                    if worked[index].value is not None or worked[index].data_type == "str":
                        row[index] = worked[index].value
                    else:
                        row[index] = getattr(row[index], "text", row[index])
            yield row
