"""Reads a user's file as tables, in the format that its name says."""

import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from amsf.errors import AMSFError
from amsf.tables.columns import TEXT_NAMES, has_column, name_key, propose_text_column, word_counts
from amsf.tables.delimited import Lines, read_delimited
from amsf.tables.json_lines import read_json_lines
from amsf.tables.opening import checked_encoding, text_lines
from amsf.tables.parquet import read_parquet
from amsf.tables.table import Layout, ReadOptions, Table
from amsf.tables.workbook import read_sheets

FORMATS = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet", ".txt")

_ALIASES = {".ndjson": ".jsonl", ".tab": ".tsv"}
_NOTHING_SAID = ReadOptions()


def format_of(path: Path) -> str:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    return _ALIASES.get(suffix, suffix)


def is_table(path: Path) -> bool:
    return format_of(path) in FORMATS and format_of(path) != ".txt"


def read_table(path: Path, column: str | None = None, options: ReadOptions = _NOTHING_SAID) -> Table:
    """The rows of all the sheets that `read_tables` gives, as far as they have the same columns."""
    first, *others = read_tables(path, column, options)
    alike = [first, *(table for table in others if table.columns == first.columns)]
    return replace(first, rows=lambda: (row for table in alike for row in table.rows()))


def read_tables(path: Path, column: str | None = None, options: ReadOptions = _NOTHING_SAID) -> list[Table]:
    """One table, or for a workbook, one for each sheet with texts. `column` is a name that they should have."""
    kind = format_of(path)
    if not path.is_file():
        raise AMSFError(f"There is no file {path}.")
    if kind not in FORMATS:
        raise AMSFError(f"Cannot read {path.name}: save it as one of {', '.join(FORMATS)}.")
    if kind == ".xlsx":
        sheets = read_sheets(path, column, options)
        return sheets if options.sheets else _with_texts(sheets, column)
    if options.sheets:
        raise AMSFError(f"{path.name} has no sheets: only a workbook does.")
    if kind == ".parquet":
        return [read_parquet(path)]
    if zipfile.is_zipfile(path):
        raise AMSFError(f"{path.name} is a workbook or an archive, not text. If Excel saved it, name it .xlsx.")
    encoding = checked_encoding(path, options.encoding, options.replace_bad_bytes)
    lines = partial(text_lines, path, encoding)
    if kind == ".jsonl":
        return [read_json_lines(path.name, lines, encoding)]
    if kind == ".txt" and not (column or options.separator or options.header_row):
        return [_plain_text(path.name, lines, encoding)]
    return [read_delimited(path.name, lines, column, options, encoding)]


def _plain_text(name: str, lines: Lines, encoding: str) -> Table:
    """One text a line, unless it starts with a header of tabs, as Excel's "Unicode Text" does."""
    if "\t" in next(lines(), "").strip():
        table = read_delimited(name, lines, None, ReadOptions(separator="tab"), encoding)
        if table.layout.header_row:
            return table
    layout = Layout(header_row=0, separator="none", encoding=encoding)
    return Table(name, ["text"], lambda: ([line.rstrip("\r\n")] for line in lines()), layout)


def _with_texts(sheets: list[Table], column: str | None) -> list[Table]:
    """The sheets that have `column`, or else the text column of the likeliest sheet. A cover has no header."""
    if len(sheets) == 1:
        return sheets

    def merit(sheet: Table) -> tuple[bool, bool, int]:
        words = max(map(sum, word_counts(sheet)))
        return (
            words > 0,
            bool(sheet.layout.header_row) and not TEXT_NAMES.isdisjoint(map(name_key, sheet.columns)),
            words,
        )

    best = max([sheet for sheet in sheets if column and has_column(sheet, column)] or sheets, key=merit)
    name, headed = column or best.columns[propose_text_column(best)], bool(best.layout.header_row)
    return [sheet for sheet in sheets if has_column(sheet, name) and bool(sheet.layout.header_row) == headed] or [best]
