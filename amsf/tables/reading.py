"""Reads CSV, TSV, xlsx, JSON Lines and plain text as tables, with every cell as it was saved."""

import csv
import json
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

from amsf.errors import AMSFError
from amsf.tables.layout import SAMPLE_ROWS, SEPARATORS, Layout, find_header, find_layout
from amsf.tables.opening import MAX_BYTES, detect_encoding, open_text
from amsf.tables.table import ABSENT, Row, Table

FORMATS = (".csv", ".tsv", ".xlsx", ".jsonl", ".txt")
MAX_CELL_CHARACTERS = 1_000_000
MAX_COLUMNS = 2_000

_ALIASES = {".ndjson": ".jsonl", ".tab": ".tsv"}
_NO_SEPARATOR = "\x1f"


def format_of(path: Path) -> str:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    return _ALIASES.get(suffix, suffix)


def is_table(path: Path) -> bool:
    return format_of(path) in FORMATS and format_of(path) != ".txt"


def cell_text(cell: Any) -> str:
    if isinstance(cell, dict | list):
        return json.dumps(cell, ensure_ascii=False)
    if isinstance(cell, datetime) and cell.time() == time.min:  # a workbook's dates are midnights
        return str(cell.date())
    return "" if cell is None or cell is ABSENT else str(cell)


def read_table(path: Path, column: str | None = None, encoding: str | None = None) -> Table:
    """A `.txt` is one text a line, unless `column` names one of its columns."""
    kind = format_of(path)
    if not path.is_file():
        raise AMSFError(f"There is no file {path}.")
    if kind not in FORMATS:
        raise AMSFError(f"Cannot read {path.name}: save it as one of {', '.join(FORMATS)}.")
    if kind == ".xlsx":
        return _workbook(path, column)
    if zipfile.is_zipfile(path):
        raise AMSFError(f"{path.name} is a workbook or an archive, not text. If Excel saved it, name it .xlsx.")
    encoding = encoding or detect_encoding(path)
    if kind == ".jsonl":
        return _json_lines(path, encoding)
    if kind == ".txt" and not column:
        return Table(path.name, ["text"], lambda: ([line.rstrip("\r\n")] for line in _lines(path, encoding)))
    return _delimited(path, encoding, column)


def _lines(path: Path, encoding: str) -> Iterator[str]:
    try:
        with open_text(path, encoding) as file:
            for number, line in enumerate(file, 1):
                if "\0" in line:
                    raise AMSFError(f"Line {number} of {path.name} is not text. Save the file as UTF-8.")
                yield line
    except UnicodeError as error:
        raise AMSFError(
            f"{path.name} is not in the encoding {encoding}. Name the right one with --encoding."
        ) from error


def _delimited(path: Path, encoding: str, column: str | None) -> Table:
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    sample = list(islice(_lines(path, encoding), 4 * SAMPLE_ROWS))
    if not any(map(str.strip, sample)):
        raise AMSFError(f"{path.name} is empty.")
    try:
        layout = find_layout(path.name, sample, column)
    except csv.Error as error:
        raise AMSFError(
            f"{path.name} has a cell of over {MAX_CELL_CHARACTERS:,} characters, which is the limit."
        ) from error

    def records() -> Iterator[tuple[int, list[str]]]:
        return _records(path.name, _lines(path, encoding), layout)

    if layout.header is None:
        return Table(path.name, ["text"], lambda: (record or [""] for _, record in records()))
    _, columns = next(islice(records(), layout.header, None))
    first = layout.header + 1
    return Table(
        path.name, _checked(path, columns), lambda: _fitted(path, islice(records(), first, None), len(columns), "")
    )


def _records(name: str, lines: Iterator[str], layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Each record, with the number of the line on which it starts."""
    number = 0
    for line in lines:
        number += 1
        start, raw = number, [line]

        def continued(raw: list[str] = raw) -> Iterator[str]:
            yield raw[0]
            for more in lines:
                raw.append(more)
                yield more

        try:
            record = next(csv.reader(continued(), delimiter=layout.separator or _NO_SEPARATOR, strict=True), [])
        except csv.Error as error:
            if len(raw) > 1 or "expected after" not in str(error):
                cause = (
                    "runs past the limit on a cell's length"
                    if "limit" in str(error)
                    else "opens a quote that is not closed"
                )
                raise AMSFError(f"Line {start} of {name} {cause}.") from error
            # `"Great" food`: the quotes are the writer's own, in a file saved without quoting.
            record = line.rstrip("\r\n").split(layout.separator or _NO_SEPARATOR)
        number += len(raw) - 1
        yield start, record


def _fitted(path: Path, records: Iterable[tuple[int, Row]], width: int, blank: str | None) -> Iterator[Row]:
    for number, record in records:
        if any(cell_text(cell).strip() for cell in record[width:]):
            raise AMSFError(
                f"Line {number} of {path.name} has {len(record)} cells, but the header has {width}. "
                f"A text that holds a separator ({' '.join(SEPARATORS[1:])} or a tab) must be in double quotes."
            )
        yield record[:width] + [blank] * (width - len(record))


def _checked(path: Path, columns: list[str]) -> list[str]:
    if len(columns) > MAX_COLUMNS:
        raise AMSFError(f"{path.name} has {len(columns):,} columns, and the limit is {MAX_COLUMNS:,}.")
    return columns


def _json_lines(path: Path, encoding: str) -> Table:
    def objects() -> Iterator[dict[str, Any]]:
        for number, line in enumerate(_lines(path, encoding), 1):
            try:
                value = json.loads(line) if line.strip() else {}
            except (ValueError, RecursionError) as error:
                raise AMSFError(f"Line {number} of {path.name} is not JSON: {error}.") from error
            if not isinstance(value, dict | str):
                raise AMSFError(f'Line {number} of {path.name} must be an object, such as {{"text": "…"}}.')
            yield value if isinstance(value, dict) else {"text": value}

    columns = _checked(path, list(dict.fromkeys(key for value in objects() for key in value)))
    if not columns:
        raise AMSFError(f"{path.name} is empty.")
    return Table(path.name, columns, lambda: ([value.get(key, ABSENT) for key in columns] for value in objects()))


def _workbook(path: Path, column: str | None) -> Table:
    from amsf.tables.workbook import sheet_rows

    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
    except zipfile.BadZipFile as error:
        raise AMSFError(f"{path.name} is not an xlsx workbook, or is cut off, or has a password.") from error
    if unpacked > MAX_BYTES:
        raise AMSFError(f"{path.name} unpacks to {unpacked // 2**20:,} MB, and the limit is {MAX_BYTES // 2**20} MB.")

    sample = list(islice(sheet_rows(path), SAMPLE_ROWS))
    if not sample:
        raise AMSFError(f"{path.name} is empty.")
    width = max(map(len, sheet_rows(path)))
    header = find_header(sample, column)
    names = ["text"] if header is None else list(map(cell_text, sample[header]))
    first = 0 if header is None else header + 1
    columns = _checked(path, names + [""] * (width - len(names)))
    return Table(
        path.name, columns, lambda: _fitted(path, islice(enumerate(sheet_rows(path), 1), first, None), width, None)
    )
