"""amsf evaluate"""

import json
from argparse import Namespace
from dataclasses import asdict

from amsf.errors import AMSFError
from amsf.evaluation.outputs import model_outputs, read_outputs, save_outputs
from amsf.evaluation.report import evaluate
from amsf.tables.corpus import read_split


def run(arguments: Namespace) -> None:
    sources = read_split(arguments.data, arguments.split, one_will_do=True)
    if arguments.outputs and arguments.save:
        raise AMSFError("--save writes a model's outputs, and --outputs runs no model. Use one of them.")
    if arguments.outputs:
        names = [stem.name for stem in arguments.outputs]
        names = names if len(set(names)) == len(names) else list(map(str, arguments.outputs))
        systems = {name: read_outputs(stem, sources) for name, stem in zip(names, arguments.outputs, strict=True)}
    else:
        from amsf.model import AMSF  # scoring files needs no torch

        model = AMSF.from_pretrained(arguments.model, arguments.device)
        outputs = model_outputs(model, sources, arguments.alpha, arguments.decoder)
        sources = {style: sources[style] for style in outputs}
        systems = {arguments.model: list(outputs.values())}
        if arguments.save:
            save_outputs(arguments.save, sources, systems[arguments.model])
    report = evaluate(arguments.data, arguments.split, sources, systems)
    print(json.dumps(asdict(report), indent=2, ensure_ascii=False) if arguments.json else report.table())
