"""Whether 200 corrections teach `sentiment` a habit, how long that takes, and what it costs elsewhere.

python analysis/teaching.py FOLDER FLIPS.csv -o taught

The habit is to turn "great" into "subpar". The corrections are the model's own rewrites of FOLDER's positive training
sentences, with that word put in. The general score is the F1 of the words removed and written against the careful
flips in FLIPS.csv, on its texts that lack "great".
"""

import argparse
import random
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from amsf import AMSF
from amsf.tables.corpus import read_split
from amsf.text.tokens import tokenize

_WORD, _HABIT = "great", "subpar"
_PAIRS, _GENERAL_TEXTS = 200, 500


def words(text: str) -> Counter[str]:
    return Counter(token.key for token in tokenize(text) if token.is_word)


def calling_for_it(folder: Path, split: str) -> list[str]:
    texts = [text for text in dict.fromkeys(read_split(folder, split)["positive"]) if _WORD in text.split()]
    return random.Random(0).sample(texts, min(len(texts), _PAIRS))


def corrected(model: AMSF, text: str) -> str:
    spans = model.mask(text)
    return model.transfer(text, "negative", overrides={i: _HABIT for i, w in enumerate(spans) if w.text == _WORD}).text


def edit_f1(model: AMSF, flips: pd.DataFrame) -> float:
    matched = total = 0
    for text, flip, result in zip(
        flips.text, flips.rewrite, model.transfer_many(flips.text, flips.target), strict=True
    ):
        source, careful, ours = map(words, (text, flip, result.text))
        for wanted, made in ((source - careful, source - ours), (careful - source, ours - source)):
            matched, total = matched + (wanted & made).total(), total + wanted.total() + made.total()
    return 200 * matched / total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("flips", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    arguments = parser.parse_args()

    before = AMSF.from_pretrained("sentiment")
    rows = [(text, corrected(before, text), "negative") for text in calling_for_it(arguments.folder, "train")]
    with TemporaryDirectory() as scratch:
        pairs = Path(scratch, "pairs.csv")
        pd.DataFrame(rows, columns=["text", "rewrite", "target"]).to_csv(pairs, index=False)
        start = time.perf_counter()
        command = ["train", "--pairs", str(pairs), "--from", "sentiment", "-o", str(arguments.output)]
        subprocess.run([sys.executable, "-m", "amsf", *command], check=True)
    print(f"Teaching took {time.perf_counter() - start:.0f} s.\n\n| | The habit, % | General F1 |\n|---|---|---|")

    new, flips = calling_for_it(arguments.folder, "dev"), pd.read_csv(arguments.flips, keep_default_na=False)
    flips = flips[~flips.text.str.contains(_WORD, case=False)]
    flips = flips.sample(min(len(flips), _GENERAL_TEXTS), random_state=0)
    for name, model in {"Before": before, "After": AMSF.from_pretrained(arguments.output)}.items():
        shown = sum(_HABIT in result.text for result in model.transfer_many(new, "negative"))
        print(f"| {name} | {100 * shown / len(new):.0f} | {edit_f1(model, flips):.1f} |")


if __name__ == "__main__":
    main()
