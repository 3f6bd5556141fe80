"""Finds a column by its name, or proposes the one that holds the texts."""

from collections.abc import Container
from itertools import islice

from amsf.errors import AMSFError
from amsf.tables.cells import holds_text
from amsf.tables.table import Table

TEXT_NAMES = frozenset(
    {"text", "texts", "review", "reviews", "comment", "comments", "sentence", "sentences", "body", "content"}
    | {"message", "feedback", "review text", "review_text"}
)
_SAMPLE_ROWS = 500
# Words a cell, on average. Labels such as "very good" stay under the first, and sentences pass the second.
_LABEL_WORDS, _PROSE_WORDS = 2, 3


def name_key(name: str) -> str:
    return " ".join(name.split()).casefold()


def has_column(table: Table, name: str) -> bool:
    return name_key(name) in map(name_key, table.columns)


def find_column(table: Table, name: str) -> int:
    matches = [index for index, column in enumerate(table.columns) if name_key(column) == name_key(name)]
    if len(matches) > 1:
        matches = [index for index in matches if table.columns[index] == name] or matches
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise AMSFError(f"{table.name} has {len(matches)} columns named {name!r}. Rename all but one.")
    raise AMSFError(
        f"{table.name} has no column {name!r}. It has: {', '.join(repr(c[:40]) for c in table.columns[:30])}."
    )


def word_counts(table: Table) -> list[list[int]]:
    """For each column, the number of words in each of its first texts."""
    counts: list[list[int]] = [[] for _ in table.columns]
    for row in islice((row for row in table.rows() if any(map(holds_text, row))), _SAMPLE_ROWS):
        for column, cell in zip(counts, row, strict=True):
            if holds_text(cell):
                column.append(len([word for word in cell.split()[:100] if word.lstrip("\"'(“‘#@")[:1].isalpha()]))
    return counts


def propose_text_column(table: Table, unless: Container[int | None] = ()) -> int:
    """The column with the most words. One named like "text" comes first, unless it holds labels beside prose."""
    if next(table.rows(), None) is None:
        raise AMSFError(f"{table.name} has no rows under its header, {table.columns[:30]}.")
    counts = {index: words for index, words in enumerate(word_counts(table)) if index not in unless and any(words)}
    if not counts:
        raise AMSFError(f"No column holds text in {table.name}.")
    has_prose = any(sum(words) >= _PROSE_WORDS * len(words) for words in counts.values())

    def merit(index: int) -> tuple[bool, bool, int]:
        name, words = name_key(table.columns[index]), counts[index]
        is_label = has_prose and sum(words) < _LABEL_WORDS * len(words)
        return not name.startswith("amsf_"), name in TEXT_NAMES and not is_label, sum(words)

    return max(counts, key=merit)
