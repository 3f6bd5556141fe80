"""Works out where a table starts, and what separates its cells."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import regex

from amsf.errors import AMSFError
from amsf.tables.columns import TEXT_NAMES, name_key

SEPARATORS = ("\t", ",", ";", "|")
SAMPLE_ROWS = 300
_MAX_ROWS_ABOVE = 20
_MAX_NAME_WORDS = 12


@dataclass(frozen=True)
class Layout:
    separator: str | None  # None: one column, whatever its lines hold
    header: int | None  # the header's record number; None if the first record is data


def find_layout(name: str, lines: Sequence[str], column: str | None) -> Layout:
    """`lines` are the file's first; `column` is a name that the header is expected to have."""
    options = []
    for separator in SEPARATORS:
        records = list(islice(csv.reader(lines, delimiter=separator), SAMPLE_ROWS))
        header = find_header(records, column)
        if (
            header is not None
            and len(records[header]) > 1
            and not _is_split_sentence(records, header, separator, column)
        ):
            below = [record for record in records[header + 1 :] if record]
            fit = sum(len(record) == len(records[header]) for record in below) / len(below) if below else 1.0
            named = _has_name(records[header], column)
            if named or fit > 0.5 or header == 0:
                options.append(((named, fit > 0.5, len(records[header]), fit), Layout(separator, header)))
    single = [[line.strip().strip('"')] for line in lines[:_MAX_ROWS_ABOVE]]
    header = next((number for number, record in enumerate(single) if _has_name(record, column)), None)
    if options:
        options.sort(key=lambda option: option[0], reverse=True)
        (named, *_), best = options[0]
        if len(options) > 1 and options[0][0] == options[1][0]:
            both = " or by ".join(repr(layout.separator) for _, layout in options[:2])
            raise AMSFError(f"{name} could be separated by {both}. Save it as xlsx, or with its texts in quotes.")
        # A lone "Reviews" above a wide table is its title; a lone "text" above sentences is their header.
        if named or header is None or not column:
            return best
    return Layout(None, header if header is not None else find_header(single, column))


def find_header(records: Sequence[Sequence[object]], column: str | None) -> int | None:
    """The first record that is about as full as those below it, unless another has the expected name."""
    filled = [sum(cell is not None and bool(str(cell).strip()) for cell in record) for record in records]
    numbers = [number for number, count in enumerate(filled) if count]
    if not numbers:
        return None
    usual = sorted(filled[number] for number in numbers)[len(numbers) // 2]
    enough = [n for n in numbers[:_MAX_ROWS_ABOVE] if filled[n] >= (usual // 2 + 1 if usual > 2 else usual)]
    # A table's corner may be blank, as pandas leaves it above an index.
    cornered = [
        n for n in numbers[:1] if len(records[n]) > 1 and not records[n][0] and filled[n] == len(records[n]) - 1
    ]
    candidates = sorted({*enough, *cornered})
    for number in candidates:
        if _has_name(records[number], column) and (column or _are_names(records[number])):
            return number
    for number in candidates:
        stands_apart = number + 2 in candidates and not filled[number + 1] and filled[number] < max(2, usual)
        if not (stands_apart and _are_names(records[number + 2])):
            return number if usual > 1 or _are_names(records[number]) else None
    return None


def _has_name(record: Sequence[object], column: str | None) -> bool:
    wanted = {name_key(column)} if column else TEXT_NAMES
    return any(name_key(str(cell)) in wanted for cell in record)


def _are_names(record: Sequence[object]) -> bool:
    cells = [str(cell).strip() for cell in record if cell is not None and str(cell).strip()]
    most_words = _MAX_NAME_WORDS if len(cells) > 1 else 2
    ends = r"[.!]$" if len(cells) > 1 else r"[.!?,]"
    return all(len(cell.split()) <= most_words and not regex.search(ends, cell) for cell in cells)


def _is_split_sentence(records: Sequence[Sequence[str]], header: int, separator: str, column: str | None) -> bool:
    """Whether the supposed header is prose, such as "Great food, rude staff"."""
    record = records[header]
    if separator == "\t" or _has_name(record, column):
        return False
    spaced = all(cell.startswith(" ") for cell in record[1:])
    under_a_name = any(len(above) == 1 and _has_name(above, None) for above in records[:header])
    wordy = max(len(cell.split()) for cell in record) > 2 or not _are_names(record)
    return (spaced and (header > 0 or wordy)) or (under_a_name and wordy)
