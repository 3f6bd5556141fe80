"""Writes a table in the format that its name asks for. No cell ever becomes a live formula."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, Any

import regex

from amsf.errors import AMSFError
from amsf.tables.reading import FORMATS, cell_text, format_of
from amsf.tables.table import ABSENT, Row

# A little under Excel's 32,767, since a rewrite may be longer than its source.
MAX_XLSX_CHARACTERS = 30_000

_FORMULA_START = regex.compile(r"\s*[=+@-].|[\t\r]", regex.DOTALL)
_SIGNED_NUMBER = regex.compile(r"\s*[+-]\p{Sc}?(?:\d[\d.,]*|\.\d+)(?:[eE][+-]?\d+)?\s?[%\p{Sc}]?\s*")
_XML_FORBIDDEN = regex.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def check_writable(path: Path) -> None:
    if format_of(path) not in FORMATS or path.suffix.lower() == ".gz":
        raise AMSFError(f"Cannot write {path.name}: end its name with one of {', '.join(FORMATS)}.")
    if path.is_dir() or not path.parent.is_dir():
        raise AMSFError(f"Cannot write {path}: {'it is a folder' if path.is_dir() else 'its folder does not exist'}.")


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Row], text_column: int) -> None:
    """`path` appears only once it is whole. Plain text holds `text_column` alone, one row a line."""
    partial = path.with_name(f".{path.name}.partial")
    kind = format_of(path)
    try:
        if kind == ".xlsx":
            _write_workbook(partial, columns, rows)
        else:
            # Excel reads a CSV as UTF-8 only if it has a byte order mark.
            encoding = "utf-8-sig" if kind in (".csv", ".tsv") else "utf-8"
            with partial.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
                _write_text(file, kind, columns, rows, text_column)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def csv_text(columns: Sequence[str], rows: Iterable[Row]) -> str:
    file = io.StringIO(newline="")
    _write_text(file, ".csv", columns, rows, 0)
    return f"\ufeff{file.getvalue()}"


def distinct_names(names: Iterable[str]) -> list[str]:
    """A name that has come before gets `_2`, `_3` and so on."""
    taken: dict[str, None] = {}
    for name in names:
        spellings = chain([name], (f"{name}_{number}" for number in range(2, len(taken) + 3)))
        taken[next(spelling for spelling in spellings if spelling not in taken)] = None
    return list(taken)


def _write_text(file: IO[str], kind: str, columns: Sequence[str], rows: Iterable[Row], text_column: int) -> None:
    if kind == ".txt":
        file.writelines(" ".join(cell_text(row[text_column]).splitlines()) + "\n" for row in rows)
    elif kind == ".jsonl":
        keys = distinct_names(columns)
        for row in rows:
            record = {key: cell for key, cell in zip(keys, row, strict=True) if cell is not ABSENT}
            file.write(json.dumps(record, ensure_ascii=False, default=cell_text) + "\n")
    else:
        writer = csv.writer(file, delimiter="\t" if kind == ".tsv" else ",")
        writer.writerows([_inert(cell_text(cell)) for cell in row] for row in chain([list(columns)], rows))


def _inert(text: str) -> str:
    return f"'{text}" if _FORMULA_START.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def _write_workbook(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("amsf")

    def stored(value: Any) -> Any:
        if value is ABSENT or value == "":
            return None
        # Excel keeps 15 digits of a number, so a longer one, which is an id, must be text.
        if not isinstance(value, str | dict | list) and not (isinstance(value, int) and abs(value) >= 10**15):
            return value
        cell = WriteOnlyCell(sheet, _XML_FORBIDDEN.sub(lambda match: f"_x{ord(match[0]):04X}_", cell_text(value)))
        cell.data_type = "s"
        return cell

    for row in chain([list(columns)], rows):
        sheet.append(list(map(stored, row)))
    book.save(path)
