"""Reads a column of labels as styles. A reading that could be wrong is refused, since it would mislabel every row."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import regex

from amsf.errors import AMSFError
from amsf.tables.cells import cell_text, holds_text
from amsf.tables.corpus import label_of
from amsf.transfer.options import style_index

LabelMap = Mapping[Any, str] | str  # as text: "1=negative, 5=positive"

_SENTIMENT = ("negative", "positive")
# The pairs of styles whose 0 and 1 go by custom.
_NUMBERED = (_SENTIMENT, ("neutral", "toxic"))
_NUMBER = regex.compile(r"(?P<value>[+-]?\d+(?:[.,]\d+)?) ?(?:(?:/|out of|of) ?(?P<top>5|10))? ?(?P<stars>stars?|★)?")
_STARS = regex.compile(r"(?P<full>[★⭐]\ufe0f?){1,5}☆*")
_TRUTH = {"false": 0.0, "true": 1.0}
# By a scale's top: the highest negative rating, and the lowest positive one.
_POLES = {5: (2.5, 3.5), 10: (4.0, 7.0)}
_SHORTEST_ABBREVIATION = 3
_LISTED = 12


@dataclass(frozen=True)
class Labels:
    styles: tuple[str, str]
    style_of: dict[str, int | None]  # by label; None is neither style

    def __str__(self) -> str:
        groups: dict[int | None, list[str]] = {}
        for label, style in sorted(self.style_of.items()):
            groups.setdefault(style, []).append(label)
        return "; ".join(
            f"{_listed(labels)} = {'neither, so skipped' if style is None else self.styles[style]}"
            for style, labels in groups.items()
        )

    def opposite(self, cell: Any) -> str:
        if not (label := _key(cell)):
            raise AMSFError("The row has no label.")
        if (style := self.style_of[label]) is None:
            raise AMSFError(f"The label {label!r:.40} is neither {self.styles[0]} nor {self.styles[1]}.")
        return self.styles[1 - style]


def read_labels(cells: Iterable[Any], styles: tuple[str, str], given: LabelMap | None = None) -> Labels:
    labels = sorted(set(map(_key, cells)) - {""})
    if not labels:
        raise AMSFError("The label column is empty.")
    if given:
        mapping = {_key(label): style_index(styles, style) for label, style in _entries(given)}
        if mapping.keys().isdisjoint(labels):
            raise AMSFError(f"The label map names none of the labels, which are {_listed(labels)}.")
    elif not (mapping := _by_name(labels, styles) or _by_number(labels, styles)):
        example = ",".join(f"{label[:20]}={s}" for label, s in zip(labels[:1] + labels[1:][-1:], styles, strict=False))
        raise AMSFError(
            f"The labels {_listed(labels)} could mean more than one thing. Say which is which with a label map "
            f'(--label-map), in the form "{example}".'
        )
    return Labels(styles, {label: mapping.get(label) for label in labels})


def _key(cell: Any) -> str:
    """A spreadsheet's 5, "5" and 5.0 are one label."""
    text = cell_text(cell)
    return regex.sub(r"(?<=^[+-]?\d+)[.,]0+\b", "", label_of(text)) if holds_text(text) else ""


def _entries(given: LabelMap) -> list[tuple[Any, str]]:
    if isinstance(given, Mapping):
        return list(given.items())
    if not isinstance(given, str) or not (found := regex.fullmatch(r"(?:([^=]+)=([^,;=]+)(?:[,;]|$))+", given.strip())):
        raise AMSFError(f'A label map looks like "1=negative,5=positive", not {given!r:.60}.')
    return list(zip(found.captures(1), found.captures(2), strict=True))


def _by_name(labels: list[str], styles: tuple[str, str]) -> dict[str, int]:
    """Beside both styles, any other label, such as "mixed", is neither. Beside one, it may be the other's name."""
    names, found = list(map(label_of, styles)), {}
    for label in labels:
        begun = [i for i, name in enumerate(names) if len(label) >= _SHORTEST_ABBREVIATION and name.startswith(label)]
        if label in names or len(begun) == 1:
            found[label] = names.index(label) if label in names else begun[0]
    return found if len(found) == len(labels) or len(set(found.values())) == 2 else {}


def _by_number(labels: list[str], styles: tuple[str, str]) -> dict[str, int]:
    names = tuple(map(label_of, styles))
    order = next((pair for pair in _NUMBERED if set(pair) == set(names)), None)
    numbers = {label: number for label in labels if (number := _number(label))}
    if not order or len(numbers) < len(labels):
        return {}
    values, tops = {value for value, _ in numbers.values()}, {top for _, top in numbers.values()} - {None}
    if not tops and values in ({0}, {0, 1}):
        low, high = 0.0, 1.0
    elif order != _SENTIMENT:
        return {}
    elif not tops and -1 in values and values <= {-1, 0, 1}:
        low, high = -1.0, 1.0
    elif len(tops) == 1 or (not tops and min(values) >= 1 and 4 <= max(values) <= 10):
        # Not 1 and 2, 0 to 2 or 0 to 4, which data sets use as classes.
        low, high = _POLES[tops.pop() or 5 if tops else 5 if max(values) <= 5 else 10]
    else:
        return {}
    return {label: names.index(order[value >= high]) for label, (value, _) in numbers.items() if not low < value < high}


def _number(label: str) -> tuple[float, int | None] | None:
    """Its value, and the top of its scale if it tells that."""
    if label in _TRUTH:
        return _TRUTH[label], None
    if stars := _STARS.fullmatch(label):
        return len(stars.captures("full")), 5
    if not (found := _NUMBER.fullmatch(label)):
        return None
    value = float(found["value"].replace(",", "."))
    return value, int(found["top"]) if found["top"] else 5 if found["stars"] and value <= 5 else None


def _listed(labels: list[str]) -> str:
    return ", ".join(label[:30] for label in labels[:_LISTED]) + ", …" * (len(labels) > _LISTED)
