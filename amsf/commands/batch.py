"""amsf batch"""

import sys
from argparse import Namespace
from dataclasses import fields

from amsf.batch.job import open_job
from amsf.batch.request import Request
from amsf.progress import TerminalReport
from amsf.results import Status
from amsf.tables.table import ReadOptions
from amsf.transfer.engine import Engine


def run(arguments: Namespace) -> None:
    reading = ReadOptions(
        tuple(arguments.sheet),
        arguments.header_row,
        arguments.separator,
        arguments.encoding,
        arguments.replace_bad_bytes,
    )
    named = {field.name: getattr(arguments, field.name) for field in fields(Request) if field.name in arguments}
    request = Request(arguments.input, reading=reading, **named)
    with open_job(Engine.load(arguments.model, arguments.device), request, arguments.resume) as job:
        for part in job.parts:
            print(f"Rewriting {part}.", file=sys.stderr)
        if job.labels:
            print(f"Labels: {job.labels}.", file=sys.stderr)
        print("If it is stopped, add --resume.", file=sys.stderr)
        report = TerminalReport()
        for _ in job.run():
            report("rows", job.done, job.total, {})
        for note in job.finish():
            print(note, file=sys.stderr)
    print(f"Wrote {arguments.output}: {', '.join(f'{job.statuses[status]:,} {status}' for status in Status)}.")
