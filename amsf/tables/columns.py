"""Finds a column by its name, or proposes the one that holds the texts."""

from itertools import islice

from amsf.errors import AMSFError
from amsf.tables.table import Table

TEXT_NAMES = frozenset(
    {"text", "texts", "review", "reviews", "comment", "comments", "sentence", "sentences", "body", "content"}
    | {"message", "feedback", "review text", "review_text"}
)


def name_key(name: str) -> str:
    return " ".join(name.split()).casefold()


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


def propose_text_column(table: Table, unless: int | None = None) -> int:
    """The column with the most words, favouring a name such as "text" or "review"."""
    words = [0.0] * len(table.columns)
    for row in islice(table.rows(), 500):
        for index, cell in enumerate(row):
            if isinstance(cell, str):
                words[index] += sum(word[0].isalpha() for word in cell.split()[:100])

    def merit(index: int) -> tuple[bool, bool, bool, float]:
        name = name_key(table.columns[index])
        return index != unless, not name.startswith("amsf_"), name in TEXT_NAMES and words[index] > 0, words[index]

    return max(range(len(words)), key=merit)
