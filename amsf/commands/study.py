"""amsf study"""

from argparse import Namespace
from collections.abc import Sequence

import pandas as pd

from amsf.checkpoint.storage import locate, weights_hash
from amsf.errors import AMSFError
from amsf.progress import TerminalReport
from amsf.studies.catalogue import run_study, summary
from amsf.studies.export import check_destination, export
from amsf.studies.material import from_folder
from amsf.studies.quoted import TABLE_NUMBERS, quoted
from amsf.studies.study import Row, stored
from amsf.studies.subject import Subject, check_variants
from amsf.transfer.engine import Engine

_HEADINGS = {"rows": "", "printed": "With the losses as printed:\n", "systems": "Whole systems:\n"}


def run(arguments: Namespace) -> None:
    folder = locate(arguments.model)
    check_variants(folder, arguments.name)
    if arguments.output:
        check_destination(arguments.output)
    if arguments.data:
        subject = Subject(Engine.load(folder, arguments.device))
        study = run_study(arguments.name, subject, from_folder(subject.engine, arguments.data), TerminalReport())
    elif found := stored(folder, arguments.name, weights_hash(folder)):
        study = found
    else:
        raise AMSFError(f"This model has no stored {arguments.name} study. Run one with --data FOLDER.")
    rows = quoted(study.name, folder.name)
    if arguments.output:
        export(study, rows, arguments.output)
    if arguments.json:
        print(study.as_json())
        return
    parts = [heading + _text(study.tables[name]) for name, heading in _HEADINGS.items() if name in study.tables]
    if rows:
        parts.append(f"Quoted from the paper's Table {TABLE_NUMBERS[study.name]}:\n{_text(rows)}")
    print(*parts, summary(study)[1], study.method, sep="\n\n")


def _text(rows: Sequence[Row]) -> str:
    return pd.DataFrame(rows).dropna(axis="columns", how="all").to_string(index=False)
