"""Writes xlsx: a user's workbook with columns added, or a new one.

Loading a workbook in openpyxl and saving it would drop its charts, pictures and formula results. So the new cells go
straight into each sheet's XML, and every other part of the file is copied as it is.
"""

import math
import shutil
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date, time, timedelta
from itertools import chain
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import regex
from lxml.etree import SerialisationError
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import column_index_from_string, get_column_letter
from openpyxl.writer.excel import ExcelWriter

from amsf.tables.cells import cell_text
from amsf.tables.table import ABSENT, Row

# A little under Excel's 32,767, since a rewrite may be longer than its source.
MAX_XLSX_CHARACTERS = 30_000

_NEEDS_EXCEL_ESCAPE = regex.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
# Some programs write `<x:row>` for `<row>`.
_SHEET_DATA = regex.compile(r"<(?P<prefix>(?:\w+:)?)sheetData[^>]*>(?P<rows>.*)</(?P=prefix)sheetData>", regex.DOTALL)
_ELEMENT = r"<(?:\w+:)?{0}(?P<attributes>(?:\s[^>]*?)?)(?:/>|>(?P<content>.*?)</(?:\w+:)?{0}>)"
_ROW, _CELL, _DIMENSION = (regex.compile(_ELEMENT.format(tag), regex.DOTALL) for tag in ("row", "c", "dimension"))
_SPANS = regex.compile(r"""\sspans=["'][^"']*["']""")


@dataclass(frozen=True)
class Addition:
    """Cells to put to the right of a sheet's table."""

    first_row: int  # counted from 1, as is the column
    first_column: int
    rows: Iterable[Row]
    has_header: bool  # if so, the first of `rows` is formatted as the cell to its left


def write_workbook(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet("amsf")

    def stored(value: Any) -> Any:
        if value is ABSENT or value == "":
            return None
        if isinstance(value, int | float | date | time | timedelta | None) and not _is_beyond_excel(value):
            return value
        cell = WriteOnlyCell(sheet, _escaped(cell_text(value)))
        cell.data_type = "s"
        return cell

    # A sheet or an archive that is left open would report a full disk a second time, as it is collected.
    try:
        with closing(sheet):
            for row in chain([list(columns)], rows):
                sheet.append(list(map(stored, row)))
    except SerialisationError as error:
        raise OSError(f"Cannot write the sheet ({error}). Is the disk full?") from error
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        ExcelWriter(book, archive).save()


def extend_workbook(source: Path, path: Path, additions: Mapping[str, Addition]) -> None:
    """`additions` is by sheet. They are used in their own order, so they may draw on one stream of rows."""
    reader = ExcelReader(source, read_only=True)
    with reader.archive as original, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as copy:
        reader.read_manifest()
        reader.read_workbook()
        members = {sheet.name: relation.target for sheet, relation in reader.parser.find_sheets()}
        changed = {members[title]: addition for title, addition in additions.items()}
        for member in [name for name in original.namelist() if name not in changed]:
            with original.open(member) as unchanged, copy.open(member, "w") as file:
                shutil.copyfileobj(unchanged, file)
        for member, addition in changed.items():
            with copy.open(member, "w") as file:
                for part in _extended_sheet(original.read(member).decode(), addition):
                    file.write(part.encode())


def _extended_sheet(xml: str, addition: Addition) -> Iterator[str]:
    data = _SHEET_DATA.search(xml)
    assert data, "a sheet that was read as a table has rows"
    prefix, pending = data["prefix"], enumerate(addition.rows, addition.first_row)
    yield _DIMENSION.sub("", xml[: data.start("rows")])  # it is optional, and would now be too small
    number, new = 0, next(pending, None)
    for row in _ROW.finditer(xml, *data.span("rows")):
        number = int(_attribute(row, "r") or number + 1)
        while new and new[0] < number:  # a blank row has no element
            yield _row(prefix, f' r="{new[0]}"', "", *new, addition)
            new = next(pending, None)
        if new and new[0] == number:
            yield _row(prefix, _SPANS.sub("", row["attributes"]), row["content"] or "", *new, addition)
            new = next(pending, None)
        else:
            yield row[0]
    yield xml[data.end("rows") :]


def _row(prefix: str, attributes: str, content: str, number: int, values: Row, addition: Addition) -> str:
    """The new cells take the place of any blank ones that are there."""
    cells: dict[int, str] = {}
    column, style = 0, None
    for cell in _CELL.finditer(content):
        letters = (_attribute(cell, "r") or "").rstrip("0123456789")
        column = column_index_from_string(letters) if letters else column + 1
        cells[column] = cell[0]
        if column < addition.first_column and addition.has_header and number == addition.first_row:
            style = _attribute(cell, "s")
    for column, value in enumerate(values, addition.first_column):
        start = f'<{prefix}c r="{get_column_letter(column)}{number}"' + (f' s="{style}"' if style else "")
        if value is None or value == "":
            cells[column] = f"{start}/>"
        elif isinstance(value, str):
            text = f'<{prefix}t xml:space="preserve">{escape(_escaped(value), {chr(13): "&#13;"})}</{prefix}t>'
            cells[column] = f'{start} t="inlineStr"><{prefix}is>{text}</{prefix}is></{prefix}c>'
        else:
            cells[column] = f"{start}><{prefix}v>{value}</{prefix}v></{prefix}c>"
    return f"<{prefix}row{attributes}>{''.join(cells[column] for column in sorted(cells))}</{prefix}row>"


def _attribute(element: regex.Match[str], name: str) -> str | None:
    found = regex.search(rf"""\s{name}=["']([^"']*)""", element["attributes"])
    return found[1] if found else None


def _escaped(text: str) -> str:
    return _NEEDS_EXCEL_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _is_beyond_excel(value: Any) -> bool:
    """Excel has no NaN and no time zones. It keeps 15 digits of a number, so a longer one, an id, must be text."""
    if isinstance(value, int | float):
        return abs(value) >= 10**15 if isinstance(value, int) else not math.isfinite(value)
    return getattr(value, "tzinfo", None) is not None
