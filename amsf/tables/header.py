"""Finds a table's header. It is the first row, unless there is plain evidence that this is a title, or data."""

from collections.abc import Sequence

import regex

from amsf.errors import AMSFError
from amsf.tables.cells import cell_text, is_blank, is_number_or_date
from amsf.tables.columns import TEXT_NAMES, name_key
from amsf.tables.table import Row

SAMPLE_ROWS = 300
MAX_COLUMNS = 2_000
_MAX_TITLE_ROWS = 20
_SENTENCE = regex.compile(r"\s\S*[.!]\W*$|!$|(?:\S+\s+){12}[^?]*$")


def find_header(name: str, rows: Sequence[Row], column: str | None, given: int | None) -> int:
    """The header's row, counted from 1, or 0 for none. `column` is a name that the header is expected to have."""
    filled = [index for index, row in enumerate(rows) if _filled(row)]
    if not filled:
        raise AMSFError(f"{name} is empty.")
    if given is not None:
        if given and given - 1 not in filled:
            raise AMSFError(f"Row {given} of {name} cannot be its header: it is blank, or not among the first rows.")
        return given
    first = next((index for index in filled[1:_MAX_TITLE_ROWS] if _has_title(rows, index, column)), filled[0])
    return 0 if _is_data(rows[first], rows[first + 1 :], column) else first + 1


def column_names(name: str, rows: Sequence[Row], header_row: int, width: int) -> list[str]:
    if width > MAX_COLUMNS:
        raise AMSFError(f"{name} has {width:,} columns, and the limit is {MAX_COLUMNS:,}.")
    if not header_row:
        return ["text"] if width == 1 else [f"column_{number}" for number in range(1, width + 1)]
    names = list(map(cell_text, rows[header_row - 1][:width]))
    return names + [""] * (width - len(names))


def rows_above(rows: Sequence[Row], header_row: int) -> int:
    return sum(bool(_filled(row)) for row in rows[: max(0, header_row - 1)])


def is_spaced(row: Row) -> bool:
    """Whether a space follows each separator, as it follows a comma in prose."""
    return len(row) > 1 and all(cell_text(cell).startswith(" ") for cell in row[1:])


def is_plainly_header(row: Row, below: Sequence[Row], column: str | None) -> bool:
    """Whether it has an expected name, or a name that stands over numbers or dates."""
    return _has_expected_name(row, column) or any(
        not is_blank(cell) and not is_number_or_date(cell) and cells and all(map(is_number_or_date, cells))
        for cell, cells in zip(row, _columns(below, len(row)), strict=True)
    )


def _has_title(rows: Sequence[Row], index: int, column: str | None) -> bool:
    """Whether the row at `index` is a header, and those above it are a title."""
    row, above, below = rows[index], [row for row in rows[:index] if _filled(row)], rows[index + 1 :]
    after_gap = not _filled(rows[index - 1])
    if _filled(row) == 1:
        return after_gap and len(above) == _filled(above[0]) == 1 and _has_expected_name(row, column)
    if _has_data_cell(row, below) or not all(_filled(line) < _filled(row) or _is_caption(line, row) for line in above):
        return False
    return after_gap or is_plainly_header(row, below, column)


def _is_caption(line: Row, header: Row) -> bool:
    """Such as "Our reviews, March", cut at its comma, or "Exported:" beside a date."""
    return (is_spaced(line) and not is_spaced(header)) or cell_text(line[0]).endswith(":")


def _is_data(row: Row, below: Sequence[Row], column: str | None) -> bool:
    if column and _has_expected_name(row, column):
        return False
    if len(row) == 1:
        return not _is_lone_name(cell_text(row[0]).strip())
    if all(is_blank(cell) or is_number_or_date(cell) for cell in row):  # years, or the 0, 1 that pandas writes
        return False
    return _has_data_cell(row, below) and not is_plainly_header(row, below, None)


def _has_data_cell(row: Row, below: Sequence[Row]) -> bool:
    """A number, a sentence, or a value that comes again in its column."""
    return any(
        is_number_or_date(cell) or _SENTENCE.search(cell_text(cell)[:500].strip()) or cell in cells
        for cell, cells in zip(row, _columns(below, len(row)), strict=True)
    )


def _is_lone_name(text: str) -> bool:
    """ "Opinion", "Customer feedback" and "How was it?" name a column; "Great food" is its first text."""
    words = name_key(text).split()
    if text.endswith(("?", ":")) or (len(words) <= 3 and words[-1] in TEXT_NAMES):
        return True
    return len(words) == 1 and not text.endswith((".", "!"))


def _has_expected_name(row: Row, column: str | None) -> bool:
    expected = {*TEXT_NAMES, name_key(column)} if column else TEXT_NAMES
    return any(name_key(cell_text(cell)) in expected for cell in row)


def _columns(rows: Sequence[Row], width: int) -> list[Row]:
    """The cells that are not blank, by column."""
    return [[row[index] for row in rows if index < len(row) and not is_blank(row[index])] for index in range(width)]


def _filled(row: Row) -> int:
    return sum(not is_blank(cell) for cell in row)
