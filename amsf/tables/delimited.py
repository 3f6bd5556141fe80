"""Reads CSV and its kin, with every cell as it was saved."""

import csv
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

from clevercsv import Detector

from amsf.errors import AMSFError
from amsf.tables.cells import is_blank
from amsf.tables.header import SAMPLE_ROWS, column_names, find_header, is_plainly_header, is_spaced, rows_above
from amsf.tables.table import SEPARATORS, Layout, ReadOptions, Row, Table

MAX_CELL_CHARACTERS = 1_000_000
_DETECTED_LINES, _DETECTED_CHARACTERS = 100, 20_000
_NO_SEPARATOR = "\x1f"

Lines = Callable[[], Iterator[str]]


def read_delimited(name: str, lines: Lines, column: str | None, options: ReadOptions, encoding: str) -> Table:
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    separator_name = options.separator or _detect_separator(name, lines, column, options.header_row)
    if separator_name not in SEPARATORS:
        raise AMSFError(f"There is no separator {separator_name!r}. Use one of: {', '.join(SEPARATORS)}.")
    separator = SEPARATORS[separator_name]
    sample = _sample(name, lines, separator)
    header_row = find_header(name, sample, column, options.header_row)
    width = len(sample[header_row - 1]) if header_row else max(map(len, sample))
    # As in `id, text, stars`, where the space after each comma is part of the separator.
    spaced = bool(header_row) and is_spaced(sample[header_row - 1]) and separator != "\t"
    if spaced:
        sample = _sample(name, lines, separator, spaced)

    def rows() -> Iterator[Row]:
        for number, record in islice(_records(name, lines(), separator, spaced), header_row, None):
            if not all(map(is_blank, record[width:])):
                raise AMSFError(
                    f"Line {number} of {name} has {len(record)} cells, but the table has {width} columns. "
                    f"A text that holds a {separator_name} must be in double quotes."
                )
            yield record[:width] + [""] * (width - len(record))

    layout = Layout(header_row, rows_above(sample, header_row), separator=separator_name, encoding=encoding)
    return Table(name, column_names(name, sample, header_row, width), rows, layout)


def _detect_separator(name: str, lines: Lines, column: str | None, header_row: int | None) -> str:
    start = "".join(islice(lines(), _DETECTED_LINES))[:_DETECTED_CHARACTERS]
    dialect = Detector().detect(start, delimiters=list(SEPARATORS.values())) if start.strip() else None
    if start.strip() and dialect is None:
        raise AMSFError(f"Cannot tell what separates the cells of {name}. Name it with --separator.")
    separator = dialect.delimiter if dialect else ""
    if not separator or _is_prose(name, _sample(name, lines, separator), separator, column, header_row):
        return "none"
    return next(key for key, character in SEPARATORS.items() if character == separator)


def _is_prose(name: str, rows: Sequence[Row], separator: str, column: str | None, header_row: int | None) -> bool:
    """Whether the separators are the commas of sentences such as "Great food, rude staff"."""
    header_row = find_header(name, rows, column, header_row)
    if not header_row:
        return separator != "\t" and all(is_spaced(row) or len(row) < 2 for row in rows)
    header, below = rows[header_row - 1], rows[header_row:]
    if separator == "\t" or not is_spaced(header):
        return len(header) == 1
    one_word_names = all(len(cell.split()) == 1 for cell in header) and {len(row) for row in below} <= {len(header), 0}
    return not one_word_names and not is_plainly_header(header, below, column)


def _sample(name: str, lines: Lines, separator: str, spaced: bool = False) -> list[Row]:
    return [record for _, record in islice(_records(name, lines(), separator, spaced), SAMPLE_ROWS)]


def _records(name: str, lines: Iterator[str], separator: str, spaced: bool) -> Iterator[tuple[int, Row]]:
    """Each record, with the number of the line on which it starts."""
    delimiter, number = separator or _NO_SEPARATOR, 1
    for line in lines:
        taken: list[str] = []
        reader = csv.reader(
            _noted(chain([line], lines), taken), delimiter=delimiter, skipinitialspace=spaced, strict=True
        )
        try:
            record = next(reader, [])
        except csv.Error as error:
            if "limit" in str(error):
                raise AMSFError(
                    f"Line {number} of {name} starts a cell of over {MAX_CELL_CHARACTERS:,} characters, the limit."
                ) from error
            if len(taken) > 1 or "expected after" not in str(error):
                raise AMSFError(f"Line {number} of {name} opens a quote that is not closed.") from error
            # `"Great" food`: the quotes are the writer's own, in a file saved without quoting.
            record = line.rstrip("\r\n").split(delimiter)
        if len(taken) > 1 and _are_rows(taken, delimiter, len(record)):
            raise AMSFError(
                f"Line {number} of {name} opens a quote that would join {len(taken)} rows into one. "
                "Remove the quote, or if they are one text, save the table as xlsx."
            )
        yield number, record
        number += len(taken)


def _noted(lines: Iterator[str], taken: list[str]) -> Iterator[str]:
    for line in lines:
        taken.append(line)
        yield line


def _are_rows(lines: Sequence[str], delimiter: str, width: int) -> bool:
    """Whether each line has the table's shape by itself. Prose has commas too, so they count only beside a number."""
    rows = [line.rstrip("\r\n").split(delimiter) for line in lines]
    if width < 2 or any(len(row) < width for row in rows):
        return False
    return delimiter == "\t" or any(all(row[end].isdigit() for row in rows) for end in (0, -1))
