"""amsf evaluate"""

import json
from argparse import Namespace
from dataclasses import asdict

from amsf.bundled import DEFAULT_MODEL
from amsf.errors import AMSFError
from amsf.evaluation.outputs import model_outputs, read_outputs, save_outputs
from amsf.evaluation.report import check_judge_has_text, evaluate
from amsf.tables.corpus import read_split


def run(arguments: Namespace) -> None:
    sources = read_split(arguments.data, arguments.split, one_will_do=True)
    if arguments.outputs and arguments.save:
        raise AMSFError("--save writes a model's outputs, and --outputs runs no model. Use one of them.")
    if arguments.save and len(set(arguments.model or ())) > 1:
        raise AMSFError("--save writes one model's outputs. Name one model.")
    check_judge_has_text(arguments.data, arguments.split)
    if arguments.outputs:
        names = [stem.name for stem in arguments.outputs]
        names = names if len(set(names)) == len(names) else list(map(str, arguments.outputs))
        systems = {name: read_outputs(stem, sources) for name, stem in zip(names, arguments.outputs, strict=True)}
    else:
        from amsf.model import AMSF  # scoring files needs no torch

        models = {name: AMSF.from_pretrained(name, arguments.device) for name in arguments.model or [DEFAULT_MODEL]}
        outputs = {name: model_outputs(m, sources, arguments.alpha, arguments.decoder) for name, m in models.items()}
        # A model that goes one way is compared in that direction alone.
        sources = {style: texts for style, texts in sources.items() if all(style in o for o in outputs.values())}
        if not sources:
            raise AMSFError("These models go opposite ways, so they cannot be compared.")
        systems = {name: [by_style[style] for style in sources] for name, by_style in outputs.items()}
        if arguments.save:
            save_outputs(arguments.save, sources, *systems.values())
    report = evaluate(arguments.data, arguments.split, sources, systems)
    print(json.dumps(asdict(report), indent=2, ensure_ascii=False) if arguments.json else report.table())
