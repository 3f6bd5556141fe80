"""The paper's Table 1 as Markdown: our decoders and any other systems, all measured alike.

python analysis/table1.py FOLDER --model yelp

FOLDER is a corpus folder. Other systems' test outputs are read from FOLDER/peers/NAME.STYLE.txt.
"""

import argparse
import math
import statistics
from pathlib import Path

from amsf import AMSF
from amsf.checkpoint.variants import loadable_variants
from amsf.evaluation.outputs import Outputs, Sources, model_outputs, read_peers
from amsf.evaluation.report import score_systems
from amsf.studies.subject import Subject
from amsf.tables.corpus import read_split
from amsf.transfer.engine import Engine

COLUMNS = {
    "accuracy": "ACC",
    "bleu": "BLEU",
    "reference_bleu": "ref BLEU",
    "g_mean": "G-mean",
    "perplexity": "PPL",
    "joint": "joint",
    "unchanged": "unchanged",
}


def own_accuracy(engine: Engine, sources: Sources, outputs: Outputs) -> float:
    return 100 * statistics.mean(
        (reading.margin > 0) == (style == engine.styles.names[0])
        for style, texts in zip(sources, outputs, strict=True)
        for reading in engine.read(texts)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", required=True)
    arguments = parser.parse_args()

    sources = read_split(arguments.folder, "test")
    subject = Subject(Engine.load(arguments.model))
    settings: dict[str, tuple[str | None, float | str, str]] = {
        "AMSF editor, α auto (default)": (None, "auto", "editor"),
    }
    gates = {"fixed": None} | (
        {"learnable": "gate-learnable"} if "learnable" in loadable_variants(subject.folder) else {}
    )
    for kind, gate in gates.items():
        settings |= {f"AMSF paper, α {alpha}, {kind} discriminator": (gate, alpha, "paper") for alpha in ("auto", 0.2)}
    systems: dict[str, Outputs] = {
        name: list(model_outputs(AMSF(subject.engine_with(gate)), sources, alpha, decoder).values())
        for name, (gate, alpha, decoder) in settings.items()
    }
    report = score_systems(arguments.folder, "test", sources, systems | read_peers(arguments.folder, sources))
    columns = [column for column in COLUMNS if all(column in scores for scores in report.systems.values())]
    print("| System |", " | ".join(COLUMNS[column] for column in columns), "|")
    print("|---" * (1 + len(columns)) + "|")
    for name, scores in report.systems.items():
        print(f"| {name} |", " | ".join(f"{scores[column].value:.1f}" for column in columns), "|")
    print("\n| By its own discriminator | ACC | G-mean |\n|---|---|---|")
    for name, outputs in systems.items():
        accuracy = own_accuracy(subject.engine, sources, outputs)
        print(f"| {name} | {accuracy:.1f} | {math.sqrt(accuracy * report.systems[name]['bleu'].value):.1f} |")
    print("", *report.signatures.values(), *report.notes, sep="\n")


if __name__ == "__main__":
    main()
