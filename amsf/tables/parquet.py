"""Reads and writes Parquet. A Parquet table that gains columns keeps its own types and metadata."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from amsf.errors import AMSFError
from amsf.tables.cells import cell_text
from amsf.tables.header import MAX_COLUMNS
from amsf.tables.opening import MAX_BYTES
from amsf.tables.table import ABSENT, Layout, Row, Table

_BATCH_ROWS = 1024


def read_parquet(path: Path) -> Table:
    with _opened(path) as file:
        names, metadata = file.schema_arrow.names, file.metadata
    size = sum(metadata.row_group(number).total_byte_size for number in range(metadata.num_row_groups))
    if size > MAX_BYTES or len(names) > MAX_COLUMNS:
        raise AMSFError(f"{path.name} is past the limit of {MAX_BYTES // 2**20} MB or {MAX_COLUMNS:,} columns.")

    def rows() -> Iterator[Row]:
        with _opened(path) as file:
            for batch in file.iter_batches(_BATCH_ROWS):
                yield from map(list, zip(*(column.to_pylist() for column in batch.columns), strict=True))

    return Table(path.name, names, rows, Layout())


def write_parquet(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    cells = list(zip(*rows, strict=True)) or [()] * len(columns)
    pq.write_table(pa.table(list(map(_array, cells)), names=list(columns)), path)


def extend_parquet(source: Path, path: Path, names: Sequence[str], added: Iterable[Sequence[Row]]) -> None:
    """`added` has a list for each row of `source`, which is written once for each member."""
    positions, rows = zip(*((position, row) for position, own in enumerate(added) for row in own), strict=True)
    with _opened(source) as file:
        table = file.read().take(list(positions))
    for name, cells in zip(names, zip(*rows, strict=True), strict=True):
        table = table.append_column(name, _array(cells))
    pq.write_table(table, path)


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path) as file:
            yield file
    except (pa.ArrowException, OSError, ValueError) as error:
        raise AMSFError(f"{path.name} is damaged, or is not Parquet: {error}") from error


def _array(cells: Sequence[Any]) -> pa.Array:
    """A column of mixed kinds is written as text."""
    cells = [None if cell is ABSENT else cell for cell in cells]
    try:
        if len({type(cell) for cell in cells} - {type(None)}) == 1 and not isinstance(
            next(filter(None, cells), 0), dict
        ):
            return pa.array(cells)
    except (pa.ArrowException, OverflowError, UnicodeError):
        pass
    if any(isinstance(cell, float) for cell in cells) and all(type(c) in (int, float, type(None)) for c in cells):
        return pa.array([None if cell is None else float(cell) for cell in cells])
    texts = (None if cell is None else cell_text(cell).encode(errors="backslashreplace").decode() for cell in cells)
    return pa.array(texts, pa.string())
