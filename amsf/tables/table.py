"""A table as read: its columns, its rows on demand, and how the file was understood."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

Row = list[Any]  # one cell a column: text from a text file, a cell's own value from xlsx or JSON
ABSENT = object()  # a key that a JSON object lacks, which is not the same as null

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "none": ""}


@dataclass(frozen=True)
class ReadOptions:
    """What the user has said about a file. The rest is worked out."""

    sheets: tuple[str, ...] = ()
    header_row: int | None = None  # counted from 1; 0 if there is no header
    separator: str | None = None  # a name in SEPARATORS
    encoding: str | None = None
    replace_bad_bytes: bool = False


@dataclass(frozen=True)
class Layout:
    """None is for what a format does not have."""

    header_row: int | None = None  # as in ReadOptions
    passed_over: int = 0  # the rows above the header that are not blank
    sheet: str | None = None
    separator: str | None = None  # as in ReadOptions
    encoding: str | None = None

    def __str__(self) -> str:
        parts = [f"sheet {self.sheet!r}"] * (self.sheet is not None)
        if self.header_row is not None:
            parts.append(f"header in row {self.header_row}" if self.header_row else "no header")
        if self.passed_over:
            parts.append(f"{self.passed_over} row{'s' * (self.passed_over > 1)} above it passed over")
        if self.separator:
            parts.append("one column" if self.separator == "none" else f"separated by {self.separator}s")
        return ", ".join(parts + [f"encoding {self.encoding}"] * bool(self.encoding)) or "named columns"


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    rows: Callable[[], Iterator[Row]]  # each call reads the file again, so no table is held in memory
    layout: Layout
    # The last columns of JSON Lines, such as `review.text`, show fields inside the others. They are not written back.
    nested_columns: int = 0

    @property
    def width(self) -> int:
        """How many columns the file itself has."""
        return len(self.columns) - self.nested_columns
