"""amsf batch"""

import sys
from argparse import Namespace

from amsf.batch.job import ADDED_COLUMNS, Job, Request
from amsf.progress import TerminalReport
from amsf.results import Status
from amsf.transfer.engine import Engine


def run(arguments: Namespace) -> None:
    names = ("input", "output", "column", "to", "to_column", "alpha", "decoder", "encoding")
    request = Request(*(getattr(arguments, name) for name in names))
    job = Job(Engine.load(arguments.model, arguments.device), request, arguments.resume)
    print(f"Rewriting column {job.table.columns[job.column]!r}. If it is stopped, add --resume.", file=sys.stderr)
    if tuple(job.added_columns) != ADDED_COLUMNS:
        print(f"The table has earlier results, so the new columns are {', '.join(job.added_columns)}.", file=sys.stderr)
    report = TerminalReport()
    for _ in job.run():
        report("rows", job.done, job.total, {})
    job.finish()
    print(f"Wrote {arguments.output}: {', '.join(f'{job.statuses[status]:,} {status}' for status in Status)}.")
