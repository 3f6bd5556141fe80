"""Labelled texts, from a folder of `SPLIT.STYLE.txt` files or from a table with text and label columns."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

from amsf.errors import AMSFError
from amsf.tables.cells import cell_text, holds_text
from amsf.tables.columns import find_column, name_key, propose_text_column
from amsf.tables.opening import read_lines
from amsf.tables.reading import is_table, read_table
from amsf.tables.table import Table

Texts = dict[str, list[str]]  # by style; the styles are in alphabetical order

_LABEL_NAMES = ("label", "style", "class", "sentiment", "category")


def read_stem(stem: Path, styles: Sequence[str]) -> list[list[str]]:
    return [read_lines(Path(f"{stem}.{style}.txt")) for style in styles]


def read_split(folder: Path, split: str, one_will_do: bool = False) -> Texts:
    """`one_will_do` is for a test of one direction."""
    if not folder.is_dir():
        raise AMSFError(f"{folder} is not a folder.")
    styles = sorted(path.name[len(split) + 1 : -len(".txt")] for path in folder.glob(f"{split}.*.txt"))
    if len(styles) != 2 and not (one_will_do and len(styles) == 1):
        found = ", ".join(f"{split}.{style}.txt" for style in styles) or "none"
        raise AMSFError(f"{folder} must hold two files named {split}.STYLE.txt, one a style. It has {found}.")
    texts = dict(zip(styles, read_stem(folder / split, styles), strict=True))
    for style, lines in texts.items():
        while lines and not lines[-1].strip():
            lines.pop()
        if not lines:
            raise AMSFError(f"{folder / split}.{style}.txt is empty.")
    return texts


def has_training_texts(folder: Path) -> bool:
    return any(folder.glob("train.*.txt")) or _only_table(folder) is not None


def label_of(cell: str) -> str:
    """Case and surrounding spaces make no difference to a label."""
    return normalize("NFKC", cell).strip().casefold()


def label_column_of(table: Table) -> str | None:
    return next((column for name in _LABEL_NAMES for column in table.columns if name_key(column) == name), None)


def training_texts(data: Path, column: str | None = None, label_column: str | None = None) -> Texts:
    """`data` is a table, a folder with `train.*` files, or a folder with one table in their place."""
    if not data.is_dir():
        return _labelled_rows(data, column, label_column)
    table = None if any(data.glob("train.*.txt")) else _only_table(data)
    return _labelled_rows(table, column, label_column) if table else read_split(data, "train")


def _only_table(folder: Path) -> Path | None:
    tables = [path for path in folder.iterdir() if is_table(path)]
    return tables[0] if len(tables) == 1 else None


def _labelled_rows(path: Path, column: str | None, label_column: str | None) -> Texts:
    table = read_table(path, column or label_column)
    if not (label_column := label_column or label_column_of(table)):
        raise AMSFError(f"{path.name} has no column named 'label'. Name one with --label-column: {table.columns}.")
    labels = find_column(table, label_column)
    texts = find_column(table, column) if column else propose_text_column(table, unless=[labels])
    found: Texts = {}
    for row in table.rows():
        label, text = label_of(cell_text(row[labels])), cell_text(row[texts]).strip()
        if label and holds_text(row[texts]):
            found.setdefault(label, []).append(text)
    if len(found) != 2:
        counts = Counter({label: len(own) for label, own in found.items()}).most_common(8)
        listed = ", ".join(f"{label[:30]!r} ({count:,} rows)" for label, count in counts) or "none"
        raise AMSFError(
            f"Column {table.columns[labels]!r} must hold exactly two labels. It has {len(found)}: {listed}."
        )
    return dict(sorted(found.items()))
