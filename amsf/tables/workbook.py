"""The rows of an xlsx workbook's first sheet that holds any."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import openpyxl

from amsf.errors import AMSFError
from amsf.tables.table import Row


def sheet_rows(path: Path) -> Iterator[Row]:
    """Formulas give their last results. Blank cells and rows at the far ends, which are only formatting, are left off."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            book = openpyxl.load_workbook(path, read_only=True, data_only=True)
        with closing(book):
            for sheet in book.worksheets:
                if sheet.sheet_state != "visible":
                    continue
                sheet.reset_dimensions()  # some programs record a wrong size
                blank_rows, found = 0, False
                for cells in sheet.iter_rows(values_only=True):
                    row = list(cells)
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
