"""A batch job on a DataFrame."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from amsf.errors import AMSFError
from amsf.tables.cells import cell_text
from amsf.transfer.engine import Engine, chunks
from amsf.transfer.labels import LabelMap, read_labels
from amsf.transfer.options import Options
from amsf.transfer.rows import Added, Cells, RowRewriter, added_names, added_rows, trusted_only

_NUMBERS = ("confidence", "alpha", "trust")


def column_cells(frame: pd.DataFrame, name: Hashable) -> list[Any]:
    """A missing value is None."""
    if not isinstance(frame, pd.DataFrame):
        raise AMSFError(f"The table must be a pandas DataFrame, not {type(frame).__name__}.")
    if (count := list(frame.columns).count(name)) != 1:
        raise AMSFError(f"The table has {count or 'no'} columns named {name!r}. It has: {list(frame.columns)[:30]}.")
    return [None if missing else cell for cell, missing in zip(frame[name], frame[name].isna(), strict=True)]


def transfer_frame(
    engine: Engine,
    frame: pd.DataFrame,
    column: Hashable,
    options: Options,
    to_column: Hashable | None,
    label_column: Hashable | None,
    label_map: LabelMap | None,
    min_trust: float,
) -> pd.DataFrame:
    texts, aim_column = column_cells(frame, column), to_column if label_column is None else label_column
    aims = [None] * len(texts) if aim_column is None else column_cells(frame, aim_column)
    labels = read_labels(aims, engine.styles.names, label_map) if label_column is not None and texts else None
    rewriter = RowRewriter(engine, options, labels)
    parts = chunks(map(Cells, texts, aims), lambda cells: len(cell_text(cells.text)))
    positions, rows = [], []
    for position, result in enumerate(result for part in parts for result in rewriter.rewrite(part)):
        for rank, added in enumerate(added_rows(result), 1):
            positions.append(position)
            rows.append((*trusted_only(added, result.source, min_trust, labels is not None), rank))
    new = pd.DataFrame(rows, columns=[*Added._fields, "rank"]).astype(dict.fromkeys(_NUMBERS, float))
    names = added_names(list(map(str, frame.columns)), options.n)
    output = frame.iloc[positions].assign(**{name: new[own].array for name, own in zip(names, new, strict=False)})
    if labels:
        output.attrs["amsf_labels"] = str(labels)
    return output
