"""A finished batch, kept on disk while a person goes through its rewrites, least trusted first.

Its folder holds the table, the request, every row's result, the queue, and a line for each decision.
"""

import heapq
import json
import os
import secrets
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from pydantic import TypeAdapter

from amsf.batch.job import Job, journal_of
from amsf.batch.output import Gain, write_output
from amsf.batch.request import Request, cells_of, find_parts
from amsf.errors import AMSFError
from amsf.files import whole_folder
from amsf.results import Status
from amsf.tables.cells import cell_text
from amsf.tables.workbook_writing import MAX_XLSX_CHARACTERS
from amsf.tables.writing import write_table
from amsf.text.changes import changes
from amsf.transfer.rows import Added, trusted_only

MAX_QUEUED = 5000
REVIEW_COLUMN = "amsf_review"
_MAX_REVIEWS = 200

_appending = threading.Lock()


class Verdict(StrEnum):
    ACCEPTED = "accepted"
    EDITED = "edited"  # or replaced by an alternative
    REJECTED = "rejected"


@dataclass(frozen=True)
class Item:
    row: int  # of the table, from 0
    rank: int  # among that row's rewrites, from 0
    source: str
    rewrite: str
    target: str
    trust: float


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    text: str | None  # None if it was rejected


@dataclass(frozen=True)
class _Record:
    model: str
    request: Request  # its paths are bare names
    items: list[Item]


@dataclass(frozen=True)
class Review:
    code: str  # hard to guess: whoever has it may read the table
    model: str
    request: Request
    items: list[Item]

    @property
    def folder(self) -> Path:
        return _home() / self.code

    def decisions(self) -> dict[int, Decision]:
        """By item, the latest last. A line that a kill cut short does not count."""
        found: dict[int, Decision] = {}
        for line in (self.folder / "decisions.jsonl").read_text("ascii").splitlines():
            with suppress(ValueError):
                number, verdict, text = json.loads(line)
                found.pop(number, None)
                found |= {number: Decision(Verdict(verdict), text)} if verdict else {}
        return found

    def next_item(self) -> int | None:
        decided = self.decisions()
        return next((number for number in range(len(self.items)) if number not in decided), None)

    def decide(self, number: int, text: str | None) -> None:
        """`text` is the rewrite as it should be, or None to reject it."""
        if number not in range(len(self.items)):
            raise AMSFError("This review has no such rewrite.")
        if text is not None and not 0 < len(text.strip()) <= max(MAX_XLSX_CHARACTERS, len(self.items[number].rewrite)):
            raise AMSFError(f"A rewrite has 1 to {MAX_XLSX_CHARACTERS:,} characters. To have none, reject it.")
        rewrite = self.items[number].rewrite
        if text is None:
            self._append(number, Verdict.REJECTED, None)
        elif text.strip().splitlines() == rewrite.strip().splitlines():  # a browser changes line ends
            self._append(number, Verdict.ACCEPTED, rewrite)
        else:
            self._append(number, Verdict.EDITED, text)

    def undo(self) -> None:
        if decided := self.decisions():
            self._append(next(reversed(decided)), None, None)

    def pairs(self) -> list[list[str]]:
        """Each accepted or edited rewrite, as text, rewrite and target."""
        decided = sorted(self.decisions().items())
        return [[self.items[n].source, decision.text, self.items[n].target] for n, decision in decided if decision.text]

    def write_pairs(self, folder: Path) -> Path:
        if not (rows := self.pairs()):
            raise AMSFError("Accept or edit some rewrites first.")
        # Not CSV, whose guard against formulas would be learnt as text.
        path = folder / f"{self.request.source.stem[:100]}-pairs.jsonl"
        write_table(path, ["text", "rewrite", "target"], rows, text_column=1)
        return path

    def write_table(self, folder: Path) -> Path:
        request = replace(self.request, source=self._source, output=folder / self.request.output)
        parts, _ = find_parts(request)
        decided = {(self.items[n].row, self.items[n].rank): decision for n, decision in self.decisions().items()}

        def gains() -> Iterator[list[Gain]]:
            records = zip(journal_of(self.folder / "rows").records(), cells_of(parts), strict=True)
            for row, (rows, cells) in enumerate(records):
                source = cell_text(cells.text)
                yield [self._gain(added, source, decided.get((row, rank))) for rank, added in enumerate(rows)]

        write_output(request, parts, gains(), [REVIEW_COLUMN])
        return request.output

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def _source(self) -> Path:
        return self.folder / "table" / self.request.source

    def _gain(self, added: Added, source: str, decision: Decision | None) -> Gain:
        if not decision:
            return trusted_only(added, source, self.request.min_trust, bool(self.request.label_column)), None
        if decision.verdict is Verdict.REJECTED:
            return added._replace(text=None, status=str(Status.UNCERTAIN), reason="Rejected in review."), "rejected"
        text = decision.text or ""
        status = Status.UNCHANGED if text == source else Status.TRANSFERRED
        added = added._replace(text=text, status=str(status), reason="")
        if decision.verdict is Verdict.EDITED:  # the model's figures were for another text
            edits = "; ".join(f"{source[i:j] or '∅'} → {new or '∅'}" for i, j, new in changes(source, text))
            added = added._replace(edits=edits, confidence=None, alpha=None, trust=None)
        return added, str(decision.verdict)

    def _append(self, number: int, verdict: Verdict | None, text: str | None) -> None:
        with _appending, (self.folder / "decisions.jsonl").open("a", encoding="ascii") as file:
            file.write("\n" + json.dumps([number, verdict, text]))


def start_review(job: Job, model: str) -> str:
    """Of a job that has been written. Returns its code."""
    if len(saved_reviews()) >= _MAX_REVIEWS:
        raise AMSFError(f"This server holds {_MAX_REVIEWS} reviews, which is the limit. Delete some.")
    items = (
        Item(row, rank, cell_text(cells.text), added.text or "", added.target or "", added.trust)
        for row, (rows, cells) in enumerate(zip(job.records(), cells_of(job.parts), strict=True))
        for rank, added in enumerate(rows)
        if added.trust is not None
    )
    if not (queue := heapq.nsmallest(MAX_QUEUED, items, key=lambda item: item.trust)):
        raise AMSFError("Every row was skipped, so there is nothing to review.")
    request = replace(job.request, source=Path(job.request.source.name), output=Path(job.request.output.name))
    with whole_folder(_home() / (code := secrets.token_hex(10))) as folder:
        (folder / "table").mkdir()
        shutil.copy(job.request.source, folder / "table")
        journal = journal_of(folder / "rows")
        journal.begin({}, resume=False)
        journal.append(job.records())
        record = TypeAdapter(_Record).dump_python(_Record(model, request, queue))
        (folder / "review.json").write_text(json.dumps(record, default=str), "ascii")
        (folder / "decisions.jsonl").touch()
    return code


def open_review(code: str) -> Review:
    if code not in saved_reviews():
        raise AMSFError("There is no such review. It may have been deleted.")
    record = TypeAdapter(_Record).validate_python(json.loads((_home() / code / "review.json").read_bytes()))
    return Review(code, record.model, record.request, record.items)


def saved_reviews() -> dict[str, str]:
    """By code, the table's name and the review's date. The latest comes first."""
    started = {path: path.stat().st_mtime for path in _home().glob("[!.]*/table/*")}
    return {
        path.parent.parent.name: f"{path.name}, {time.strftime('%Y-%m-%d %H:%M', time.localtime(started[path]))}"
        for path in sorted(started, key=lambda path: -started[path])
    }


def delete_idle_reviews(seconds: float) -> None:
    for path in _home().glob("[!.]*/decisions.jsonl"):
        if time.time() - path.stat().st_mtime > seconds:
            shutil.rmtree(path.parent, ignore_errors=True)


def _home() -> Path:
    return Path(os.environ.get("AMSF_REVIEWS") or Path.home() / "amsf-reviews")
