"""amsf evaluate"""

import json
from argparse import Namespace
from dataclasses import asdict

from amsf.errors import AMSFError
from amsf.evaluation.run import report_on


def run(arguments: Namespace) -> None:
    models, stems = {name: name for name in arguments.model or ()}, arguments.outputs or ()
    if stems and arguments.save:
        raise AMSFError("--save writes a model's outputs, and --outputs reads some. Use one of them.")
    if arguments.save and len(models) > 1:
        raise AMSFError("--save writes one model's outputs. Name one model.")
    decoding = arguments.alpha, arguments.decoder, arguments.device
    report = report_on(arguments.data, arguments.split, models, stems, *decoding, arguments.save)
    print(json.dumps(asdict(report), indent=2, ensure_ascii=False) if arguments.json else report.table())
