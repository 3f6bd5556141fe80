"""`amsf pairs`: a teacher rewrites a user's sentences, one at a time, into a file for `amsf train --pairs`."""

import hashlib
import json
import random
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from amsf.errors import AMSFError
from amsf.files import exclusive
from amsf.journal import Journal
from amsf.pairs.files import PAIR_COLUMNS
from amsf.pairs.replies import fault_of, request, rewrite_in
from amsf.pairs.teacher import Reply, ServerTeacher, Teacher, local_teacher
from amsf.progress import TerminalReport
from amsf.tables.cells import holds_text
from amsf.tables.columns import find_column, propose_text_column
from amsf.tables.corpus import label_column_of, label_of, training_texts
from amsf.tables.reading import format_of, read_table
from amsf.tables.writing import check_writable, write_table
from amsf.text.sentences import split_sentences


@dataclass(frozen=True)
class PairJob:
    data: Path
    output: Path
    teacher: str
    server: str | None
    to: str | None
    describe: str
    column: str | None
    label_column: str | None
    limit: int | None
    resume: bool
    device: str | None


def write_pairs(job: PairJob) -> Counter[str]:
    """Returns how many replies had each fault. The empty fault counts the pairs written."""
    check_writable(job.output)
    if format_of(job.output) == ".txt" or job.output.resolve() == job.data.resolve():
        raise AMSFError(f"Cannot write the pairs to {job.output.name}. Name a new table, such as pairs.csv.")
    sentences = _sentences(job)
    journal = Journal(job.output, lambda record: Reply(*record))
    with exclusive(job.output, f"Another job is writing {job.output.name}. Wait for it, or stop it."):
        teacher = _teacher(job, len(sentences))
        texts = hashlib.sha256(json.dumps(sentences).encode()).hexdigest()
        journal.begin({"input": texts, "teacher": job.teacher, "description": job.describe}, job.resume)
        done, report = sum(1 for _ in journal.records()), TerminalReport()
        try:
            for text, target in sentences[done:]:
                journal.append([teacher(request(text, target, job.describe))])
                report("sentences", done := done + 1, len(sentences), {})
        except AMSFError as error:
            if done:
                raise AMSFError(f"{error} The {done:,} replies so far are kept: add --resume.") from error
            journal.path.unlink()
            raise

        faults: Counter[str] = Counter()
        rows = []
        for (text, target), reply in zip(sentences, journal.records(), strict=True):
            faults[fault := fault_of(text, reply, must_change=not job.to)] += 1
            rows += [] if fault else [[text, rewrite_in(reply), target]]
        if rows:
            write_table(job.output, PAIR_COLUMNS, rows, text_column=1)
        journal.path.unlink()
    return faults


def _teacher(job: PairJob, count: int) -> Teacher:
    if not job.server:
        return local_teacher(job.teacher, job.device)
    teacher = ServerTeacher(job.server, job.teacher)
    print(
        f"{count:,} sentences will be sent to {teacher.host}. Unless that is this machine, the texts leave it.",
        file=sys.stderr,
        flush=True,
    )
    return teacher


def _sentences(job: PairJob) -> list[tuple[str, str]]:
    """Each distinct sentence, with its target."""
    to = label_of(job.to or "")
    if job.limit is not None and job.limit < 1:
        raise AMSFError(f"--limit must be 1 or more, not {job.limit}.")
    table = None if job.data.is_dir() or job.label_column else read_table(job.data, job.column)
    if table and to:
        column = find_column(table, job.column) if job.column else propose_text_column(table)
        aimed = [(row[column], to) for row in table.rows() if holds_text(row[column])]
    elif table and not label_column_of(table):
        raise AMSFError("Name the style to write with --to, or a column of two labels with --label-column.")
    else:
        texts = training_texts(job.data, job.column, job.label_column)
        first, second = map(label_of, texts)
        if to not in ("", first, second):
            raise AMSFError(f"--to must be one of the labels, {first!r} or {second!r}.")
        sides = zip(texts.values(), (second, first), strict=True)
        aimed = [(text, target) for own, target in sides for text in own if to in ("", target)]
    sentences = list(
        dict.fromkeys(
            (" ".join(text[sentence[0].start : sentence[-1].end].split()), target)
            for text, target in aimed
            for sentence in split_sentences(text)
        )
    )
    if not sentences:
        raise AMSFError(f"{job.data.name} holds no text.")
    return random.Random(0).sample(sentences, job.limit) if job.limit and job.limit < len(sentences) else sentences
