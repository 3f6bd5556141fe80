"""The paper's Table 1 as Markdown: our decoders and any other systems, all measured alike.

python analysis/table1.py FOLDER --model yelp [--learnable MODEL]

FOLDER is a corpus folder. Other systems' test outputs are read from FOLDER/peers/NAME.STYLE.txt.
"""

import argparse
from pathlib import Path

from amsf.evaluation.outputs import model_outputs, read_outputs
from amsf.evaluation.report import evaluate
from amsf.tables.corpus import read_split

COLUMNS = {
    "accuracy": "ACC",
    "bleu": "BLEU",
    "reference_bleu": "ref BLEU",
    "g_mean": "G-mean",
    "perplexity": "PPL",
    "joint": "joint",
    "unchanged": "unchanged",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--learnable", help="a model whose gate was trained against a learnable discriminator")
    arguments = parser.parse_args()

    sources = read_split(arguments.folder, "test")
    settings: dict[str, tuple[str, float | str, str]] = {
        "AMSF search, α auto (default)": (arguments.model, "auto", "search"),
        "AMSF paper, α 0.2, fixed discriminator": (arguments.model, 0.2, "paper"),
    }
    if arguments.learnable:
        settings["AMSF paper, α 0.2, learnable discriminator"] = (arguments.learnable, 0.2, "paper")
    systems = {
        name: model_outputs(model, None, sources, alpha, decoder) for name, (model, alpha, decoder) in settings.items()
    }
    for peer in sorted({path.name.partition(".")[0] for path in (arguments.folder / "peers").glob("*.txt")}):
        systems[peer] = read_outputs(arguments.folder / "peers" / peer, sources)

    report = evaluate(arguments.folder, "test", systems)
    columns = [column for column in COLUMNS if all(column in scores for scores in report.systems.values())]
    print("| System |", " | ".join(COLUMNS[column] for column in columns), "|")
    print("|---" * (1 + len(columns)) + "|")
    for name, scores in report.systems.items():
        print(f"| {name} |", " | ".join(f"{scores[column].value:.1f}" for column in columns), "|")
    print("", *report.signatures.values(), *report.notes, sep="\n")


if __name__ == "__main__":
    main()
