"""A table as read: its columns, and its rows on demand."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

Row = list[Any]  # one cell a column: text from a text file, a cell's own value from xlsx or JSON
ABSENT = object()  # a key that a JSON object lacks, which is not the same as null


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    rows: Callable[[], Iterator[Row]]  # each call reads the file again, so no table is held in memory
