"""amsf transfer"""

import io
import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict

from amsf.errors import AMSFError
from amsf.model import AMSF
from amsf.results import Status


def run(arguments: Namespace) -> None:
    model = AMSF.from_pretrained(arguments.model, arguments.device)
    options = {name: getattr(arguments, name) for name in ("to", "alpha", "decoder", "keep", "n")}
    if arguments.text not in (None, "-"):
        results = iter([model.transfer(arguments.text, **options)])
    elif sys.stdin.isatty():  # a person waits for each answer
        results = (model.transfer(line, **options) for line in _input_lines())
    else:
        results = model.transfer_many(_input_lines(), **options)
    for number, result in enumerate(results, 1):
        texts = "\t".join(own.text for own in (result, *result.alternatives))
        print(json.dumps(asdict(result), ensure_ascii=False) if arguments.json else texts, flush=True)
        if not arguments.json and result.status is not Status.TRANSFERRED and result.source.strip():
            print(f"amsf: text {number} is {result.status}. {result.reason}", file=sys.stderr)


def _input_lines() -> Iterator[str]:
    try:
        for line in io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig"):
            yield line.rstrip("\n")
    except UnicodeDecodeError as error:
        raise AMSFError("Standard input is not UTF-8. Save or convert it as UTF-8.") from error
