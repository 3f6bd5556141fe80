"""Writes a table in the format that its name asks for. Unless raw CSV is asked for, no cell becomes a live formula."""

import io
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO

import regex

from amsf.errors import AMSFError
from amsf.files import whole_file
from amsf.tables.cells import cell_text
from amsf.tables.parquet import write_parquet
from amsf.tables.reading import FORMATS, format_of
from amsf.tables.table import ABSENT, Row
from amsf.tables.workbook_writing import write_workbook

_FORMULA_START = regex.compile(r"\s*[=+@＝＋＠－-].|[\t\r]", regex.DOTALL)
_SIGNED_NUMBER = regex.compile(r"\s*[+-]\p{Sc}?(?:\d[\d.,]*|\.\d+)(?:[eE][+-]?\d+)?\s?[%\p{Sc}]?\s*")
# A spreadsheet that expects another separator ignores our quotes, and starts a cell after each of these marks. There
# a sign counts only before a call, a command or a sum, so that lists of "- item" stay as they are.
_INNER_FORMULA = regex.compile(
    r"""(?<=[,;\t\r\n]"?)(?=[=＝][^\r\n]|[+@＋＠－-](?:[^,;\t\r\n(|]{0,200}(?:\w\(|\|)|\d+[-+*/^]\d))"""
)
_NEEDS_QUOTES = regex.compile(r'[,;|\t"\r\n]')


@dataclass(frozen=True)
class CsvStyle:
    separator: str | None = None  # None: a comma, or a tab for .tsv
    raw: bool = False  # for programs: no `'` before what looks like a formula


_FOR_SPREADSHEETS = CsvStyle()


def check_writable(path: Path) -> None:
    if format_of(path) not in FORMATS or path.suffix.lower() == ".gz":
        raise AMSFError(f"Cannot write {path.name}: end its name with one of {', '.join(FORMATS)}.")
    if path.is_dir() or not path.parent.is_dir():
        raise AMSFError(f"Cannot write {path}: {'it is a folder' if path.is_dir() else 'its folder does not exist'}.")


def write_table(
    path: Path, columns: Sequence[str], rows: Iterable[Row], text_column: int, style: CsvStyle = _FOR_SPREADSHEETS
) -> int:
    """Returns how many cells gained a `'`. Plain text holds `text_column` alone, one row a line."""
    kind = format_of(path)
    with whole_file(path) as partial:
        if kind == ".xlsx":
            write_workbook(partial, columns, rows)
            return 0
        if kind == ".parquet":
            write_parquet(partial, distinct_names(columns), rows)
            return 0
        # Excel reads a CSV as UTF-8 only if it has a byte order mark.
        encoding = "utf-8-sig" if kind in (".csv", ".tsv") and not style.raw else "utf-8"
        with partial.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
            if kind == ".txt":
                file.writelines(" ".join(cell_text(row[text_column]).splitlines()) + "\n" for row in rows)
            elif kind == ".jsonl":
                _write_json_lines(file, columns, rows)
            else:
                return _write_csv(file, columns, rows, style.separator or ("\t" if kind == ".tsv" else ","), style.raw)
            return 0


def csv_text(columns: Sequence[str], rows: Iterable[Row]) -> str:
    file = io.StringIO(newline="")
    _write_csv(file, columns, rows, ",", raw=False)
    return f"\ufeff{file.getvalue()}"


def distinct_names(names: Iterable[str]) -> list[str]:
    """A name that has come before gets `_2`, `_3` and so on."""
    taken: dict[str, None] = {}
    for name in names:
        spellings = chain([name], (f"{name}_{number}" for number in range(2, len(taken) + 3)))
        taken[next(spelling for spelling in spellings if spelling not in taken)] = None
    return list(taken)


def _write_json_lines(file: IO[str], columns: Sequence[str], rows: Iterable[Row]) -> None:
    keys = distinct_names(columns)
    for row in rows:
        record = {key: cell for key, cell in zip(keys, row, strict=True) if cell is not ABSENT}
        file.write(json.dumps(record, ensure_ascii=False, default=cell_text) + "\n")


def _write_csv(file: IO[str], columns: Sequence[str], rows: Iterable[Row], separator: str, raw: bool) -> int:
    guarded = 0
    for row in chain([list(columns)], rows):
        texts = list(map(cell_text, row))
        cells = texts if raw else list(map(_inert, texts))
        guarded += sum(map(str.__ne__, texts, cells))
        file.write(separator.join(_quoted(cell, separator) for cell in cells) + "\r\n")
    return guarded


def _inert(text: str) -> str:
    text = _INNER_FORMULA.sub("'", text)
    return f"'{text}" if _FORMULA_START.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def _quoted(text: str, separator: str) -> str:
    """The csv module would leave `a;b` bare between commas, and some locales split it. In a TSV, no locale does."""
    needed = regex.search(r'[\t"\r\n]', text) if separator == "\t" else _NEEDS_QUOTES.search(text)
    return '"{}"'.format(text.replace('"', '""')) if needed else text
