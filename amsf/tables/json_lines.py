"""Reads JSON Lines: each key is a column, and so is each text inside a nested object."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from amsf.errors import AMSFError
from amsf.tables.header import MAX_COLUMNS
from amsf.tables.table import ABSENT, Layout, Row, Table

_MAX_DEPTH = 4


def read_json_lines(name: str, lines: Callable[[], Iterator[str]], encoding: str) -> Table:
    def objects() -> Iterator[dict[str, Any]]:
        for number, line in enumerate(lines(), 1):
            if not line.strip():
                continue
            try:
                value = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise AMSFError(f"Line {number} of {name} is not JSON: {error}.") from error
            if not isinstance(value, dict | str):
                raise AMSFError(f'Line {number} of {name} must be an object, such as {{"text": "…"}}.')
            yield value if isinstance(value, dict) else {"text": value}

    keys: dict[str, Any] = {}
    paths: dict[str, Any] = {}
    for value in objects():
        keys |= value
        paths |= _texts(value) if len(paths) < MAX_COLUMNS else {}
        if len(keys) > MAX_COLUMNS:
            raise AMSFError(f"{name} has more than {MAX_COLUMNS:,} columns, which is the limit.")
    if not keys:
        raise AMSFError(f"{name} is empty.")
    nested = [path for path in paths if path not in keys]

    def rows() -> Iterator[Row]:
        for value in objects():
            texts = _texts(value) if nested else {}
            yield [value.get(key, ABSENT) for key in keys] + [texts.get(path, ABSENT) for path in nested]

    return Table(name, [*keys, *nested], rows, Layout(encoding=encoding), len(nested))


def _texts(value: dict[str, Any], prefix: str = "", depth: int = 1) -> dict[str, str]:
    """By their paths, such as `review.text`."""
    found = {}
    for key, field in value.items():
        if isinstance(field, str):
            found[prefix + key] = field
        elif isinstance(field, dict) and depth < _MAX_DEPTH:
            found |= _texts(field, f"{prefix}{key}.", depth + 1)
    return found
