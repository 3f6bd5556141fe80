"""amsf probe"""

import json
from argparse import Namespace

from amsf.errors import AMSFError
from amsf.evaluation.probing import probe
from amsf.tables.writing import check_writable, write_table


def run(arguments: Namespace) -> None:
    if output := arguments.output:
        check_writable(output)
        if output.resolve() == arguments.table.resolve():
            raise AMSFError(f"The output would overwrite the input, {output.name}. Name another file.")
    names = ("model", "column", "label_column", "label_map", "min_trust", "device")
    report = probe(arguments.table, arguments.classifier, **{name: getattr(arguments, name) for name in names})
    if output:
        write_table(output, list(report.failures), report.failures.to_numpy().tolist(), text_column=1)
    if arguments.json:
        facts = {name: getattr(report, name) for name in ("texts", "flips", "failure_rate", "interval", "labels")}
        tables = {name: getattr(report, name).to_dict("records") for name in ("failures", "edits")}
        print(json.dumps(facts | tables, ensure_ascii=False))
    else:
        print(report)
