"""Pairs from a table with the columns text, rewrite and target."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from amsf.errors import AMSFError
from amsf.pairs.pair import Pair, sentence_pairs
from amsf.tables.cells import cell_text
from amsf.tables.columns import find_column
from amsf.tables.corpus import label_of
from amsf.tables.reading import read_table

PAIR_COLUMNS = ("text", "rewrite", "target")
_UNNAMED_STYLE = "original"


@dataclass(frozen=True)
class PairTable:
    name: str
    rows: list[tuple[str, str, str]]  # text, rewrite, target

    @property
    def targets(self) -> list[str]:
        return sorted({target for _, _, target in self.rows})

    @property
    def styles(self) -> tuple[str, str]:
        """Pairs that all go one way do not name the style that they leave."""
        other = _UNNAMED_STYLE if self.targets != [_UNNAMED_STYLE] else "other"
        first, second = sorted([*self.targets, other][:2])
        return first, second

    def fits(self, styles: Sequence[str]) -> bool:
        return set(self.targets) <= set(map(label_of, styles))

    def check_fits(self, styles: Sequence[str]) -> None:
        if not self.fits(styles):
            raise AMSFError(f"{self.name} has the targets {self.targets}, but the styles are {list(styles)}.")

    def pairs(self, styles: Sequence[str]) -> list[Pair]:
        names = list(map(label_of, styles))
        return [pair for text, rewrite, to in self.rows for pair in sentence_pairs(text, rewrite, names.index(to))]

    @property
    def unaligned(self) -> int:
        """How many rows give no pair."""
        return sum(not sentence_pairs(text, rewrite, 0) for text, rewrite, _ in self.rows)


def read_pairs(path: Path) -> PairTable:
    table = read_table(path, "rewrite")
    columns = [find_column(table, name) for name in PAIR_COLUMNS]
    rows = []
    for number, row in enumerate(table.rows(), 1):
        text, rewrite, target = cells = [cell_text(row[column]).strip() for column in columns]
        if all(cells):
            rows.append((text, rewrite, label_of(target)))
        elif any(cells):
            raise AMSFError(
                f"Row {number} of {table.name} has no {PAIR_COLUMNS[cells.index('')]}. "
                "Fill it in or remove the row. A text that should stay is its own rewrite."
            )
    counts = Counter(target for _, _, target in rows)
    if len(counts) not in (1, 2):
        listed = ", ".join(f"{target[:30]!r} ({count:,} rows)" for target, count in counts.most_common(8)) or "none"
        raise AMSFError(f"Column 'target' of {table.name} must hold one or two styles. It has {listed}.")
    return PairTable(table.name, rows)
