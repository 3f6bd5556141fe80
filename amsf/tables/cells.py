"""What a cell holds."""

import json
from datetime import datetime, time
from typing import Any

import regex

from amsf.tables.table import ABSENT

# What spreadsheets, databases and pandas write for a missing value.
_MISSING = regex.compile(r"n/?a|<na>|nan|nil|none|null|#(?:n/a|value!|ref!|name\?|div/0!|num!|null!)", regex.IGNORECASE)
_NUMBER_OR_DATE = regex.compile(r"[\W_]*\d[\d\W_TZ]*(?:[AP]M)?")


def cell_text(cell: Any) -> str:
    if isinstance(cell, dict | list):
        return json.dumps(cell, ensure_ascii=False, default=str)
    if isinstance(cell, datetime) and cell.time() == time.min and not cell.tzinfo:  # a workbook's dates are midnights
        return str(cell.date())
    return "" if cell is None or cell is ABSENT else str(cell)


def is_blank(cell: Any) -> bool:
    return not cell_text(cell).strip()


def is_number_or_date(cell: Any) -> bool:
    return bool(_NUMBER_OR_DATE.fullmatch(cell_text(cell).strip()))


def holds_text(cell: Any) -> bool:
    return isinstance(cell, str) and not is_blank(cell) and not _MISSING.fullmatch(cell.strip())
