"""Whether flips added to a small training set help a classifier on another domain.

python analysis/augmentation.py SOURCE TARGET...

Each is a table with the columns `text` and `label`, negative or positive. Every seed draws its own training set from
SOURCE. The control adds as many real rows as there are flips.
"""

import argparse
from pathlib import Path

import pandas as pd
from scipy.stats import t
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline

from amsf import AMSF
from amsf.editor.trust import TRUSTED

_POOL, _ROWS, _SEEDS = 1500, 200, 20


def accuracies(training: pd.DataFrame, targets: dict[str, pd.DataFrame]) -> dict[str, float]:
    classifier = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LogisticRegression(C=10))
    classifier.fit(training.text, training.label)
    return {
        name: 100 * balanced_accuracy_score(own.label, classifier.predict(own.text)) for name, own in targets.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("targets", type=Path, nargs="+")
    arguments = parser.parse_args()
    targets = {path.stem: pd.read_csv(path) for path in arguments.targets}
    pool = pd.read_csv(arguments.source).groupby("label").sample(_POOL // 2, random_state=0)
    pool = AMSF.from_pretrained("sentiment").transfer_table(pool, "text", label_column="label", min_trust=TRUSTED)

    scores = []
    for seed in range(_SEEDS):
        rows = pool.groupby("label").sample(_ROWS // 2, random_state=seed)
        flips = pd.DataFrame({"text": rows.amsf_text, "label": rows.amsf_target}).dropna()
        real = pool.drop(rows.index).sample(len(flips), random_state=seed)
        for added, more in {"Nothing": rows[:0], "Flips": flips, "Real rows": real}.items():
            scores.append({"added": added, "seed": seed} | accuracies(pd.concat([rows, more]), targets))
    table = pd.DataFrame(scores).set_index(["added", "seed"])

    print(f"{pool.amsf_text.notna().mean():.0%} of the rows have a trusted flip.\n")
    print("| Added |", " | ".join(targets), "|\n" + "|---" * (1 + len(targets)) + "|")
    print("| Nothing |", " | ".join(f"{mean:.1f}" for mean in table.loc["Nothing"].mean()), "|")
    for added in ("Flips", "Real rows"):
        gains = table.loc[added] - table.loc["Nothing"]
        spreads = gains.sem() * t.ppf(0.975, _SEEDS - 1)
        print(f"| {added} |", " | ".join(f"{gains[name].mean():+.1f} ± {spreads[name]:.1f}" for name in targets), "|")


if __name__ == "__main__":
    main()
