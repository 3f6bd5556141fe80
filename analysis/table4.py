"""The gate's row of the paper's Table 4: its masks at α 0.2 against opinion words that people marked.

python analysis/table4.py FILE --model yelp

Each line of FILE is JSON: {"words": ["The", "soup", "was", "cold"], "opinion": [3]}.
"""

import argparse
import json
from itertools import accumulate
from pathlib import Path

from amsf import AMSF


def tally(model: AMSF, words: list[str], opinion: list[int]) -> tuple[int, int, int]:
    """How many words are masked and marked, masked, and marked."""
    starts = accumulate((len(word) + 1 for word in words), initial=0)
    masks = [range(word.start, word.end) for word in model.mask(" ".join(words), alpha=0.2) if word.masked]
    masked = {index for index, start in enumerate(starts) if any(start in mask for mask in masks)}
    return len(masked.intersection(opinion)), len(masked), len(set(opinion))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", required=True)
    arguments = parser.parse_args()

    model = AMSF.from_pretrained(arguments.model)
    rows = map(json.loads, arguments.file.read_text("utf-8").splitlines())
    tallies = [tally(model, row["words"], row["opinion"]) for row in rows]
    right, masked, marked = map(sum, zip(*tallies, strict=True))
    scores = (right / masked, right / marked, 2 * right / (masked + marked))
    print("| Sentences | Precision | Recall | F1 |\n|---|---|---|---|")
    print(f"| {len(tallies):,} |", " | ".join(f"{100 * score:.1f}" for score in scores), "|")


if __name__ == "__main__":
    main()
