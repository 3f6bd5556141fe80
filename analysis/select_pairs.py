"""Joins pair files into the one that a bundled editor trains on.

    python analysis/select_pairs.py sentiment FLIPS.csv -o pairs.csv
    python analysis/select_pairs.py detox PARADETOX.csv --round 2 -o pairs.csv
    python analysis/select_pairs.py polite -o pairs.csv

Round 1 takes the files in analysis/pairs/NAME, and those pairs of any file named that are not doubtful. A later round N
takes analysis/pairs/NAME/round-N, which mends the faults left so far, and a sample of the earlier rounds, so that they
are not forgotten.
"""

import argparse
from difflib import SequenceMatcher
from pathlib import Path

import pandas as pd

from amsf.text.tokens import tokenize

OWN_PAIRS = Path(__file__).parent / "pairs"
# By round: the most words of a flip, and the most that it edits. The last round takes on harder ones.
_FLIP_LIMITS = {1: (28, 7), 2: (28, 7), 3: (34, 9)}
# A word that ParaDetox's writers remove this often is offensive, and a rewrite that keeps it is no example.
_OFFENSIVE_SHARE, _OFFENSIVE_COUNT = 0.6, 5
_PARADETOX_PAIRS, _MAX_PARADETOX_EDITS = 4500, 4
# This round of detox is given model-written rewrites of ParaDetox's texts, which need no sifting.
_REWRITTEN_ROUND = 5
# From this round of polite, a pair is shown again only if the words that it adds are among this many commonest.
_CLOSE_ROUND, _STOCK_WORDS = 3, 80
# By model and round: how many pairs of the named file, and of ours, are shown again.
_REPLAYED = {
    ("sentiment", 2): (4500, 2500),
    ("sentiment", 3): (13000, 9000),
    ("detox", 2): (800, 2200),
    ("detox", 3): (2000, 5000),
    ("detox", 4): (400, 4000),
    ("detox", 5): (4000, 2800),
    ("polite", 2): (0, 2500),
    ("polite", 3): (0, 2500),
    ("polite", 4): (0, 2200),
    ("polite", 5): (0, 4000),
}


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, usecols=["text", "rewrite", "target"], dtype=str, keep_default_na=False)


def read_all(folder: Path) -> pd.DataFrame:
    return pd.concat(map(read, sorted(folder.glob("*.csv"))))


def words(text: str) -> list[str]:
    return [token.key for token in tokenize(text) if token.is_word]


def edited_words(pairs: pd.DataFrame) -> pd.Series:
    def count(text: str, rewrite: str) -> int:
        spans = SequenceMatcher(None, words(text), words(rewrite), autojunk=False).get_opcodes()
        return sum(max(j - i, m - k) for change, i, j, k, m in spans if change != "equal")

    return pd.Series(map(count, pairs.text, pairs.rewrite), index=pairs.index)


def select_flips(pairs: pd.DataFrame, max_words: int, max_edited: int) -> pd.DataFrame:
    """Long sentences cost the most time, free rewrites teach invention, and half of the unchanged ones are enough."""
    edited = edited_words(pairs)
    wanted = (pairs.text.map(words).map(len) <= max_words) & (edited <= max_edited)
    return pairs[wanted & ((edited > 0) | (pairs.index % 2 == 0))]


def select_paradetox(pairs: pd.DataFrame) -> pd.DataFrame:
    """For each text, the smallest rewrite that leaves nothing offensive."""
    before, after = pairs.text.map(words).map(set), pairs.rewrite.map(words).map(set)
    seen, removed = before.explode().value_counts(), (before - after).explode().value_counts()
    offensive = set(seen.index[(removed.reindex(seen.index) >= _OFFENSIVE_SHARE * seen) & (seen >= _OFFENSIVE_COUNT)])
    pairs = pairs.assign(edited=edited_words(pairs))[after.map(offensive.isdisjoint)]
    smallest = pairs[pairs.edited.between(1, _MAX_PARADETOX_EDITS)].sort_values("edited", kind="stable")
    chosen = smallest.drop_duplicates("text").drop(columns="edited")
    return chosen.sample(min(len(chosen), _PARADETOX_PAIRS), random_state=0)


def select_close(pairs: pd.DataFrame) -> pd.DataFrame:
    """Free paraphrase teaches a small model to garble the facts."""
    added = pairs.rewrite.map(words).map(set) - pairs.text.map(words).map(set)
    stock = set(added.explode().value_counts().index[:_STOCK_WORDS])
    return pairs[added.map(stock.issuperset)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("name", choices=("sentiment", "detox", "polite"))
    parser.add_argument("public", type=Path, nargs="?", help="pairs with the columns text, rewrite and target")
    parser.add_argument("--round", type=int, choices=range(1, 6), default=1)
    parser.add_argument("-o", "--output", type=Path, required=True)
    arguments = parser.parse_args()
    folder = OWN_PAIRS / arguments.name
    rounds = [folder, *(folder / f"round-{n}" for n in range(2, arguments.round + 1))]
    *earlier, own = (read_all(path) if path.is_dir() else pd.DataFrame() for path in rounds)
    public = read(arguments.public) if arguments.public else own[:0]
    if arguments.name == "sentiment":
        public = select_flips(public, *_FLIP_LIMITS[arguments.round])
    elif arguments.name == "detox" and arguments.round < _REWRITTEN_ROUND:
        public = select_paradetox(public)
    elif arguments.name == "polite" and arguments.round >= _CLOSE_ROUND:
        earlier = [select_close(pd.concat(earlier, ignore_index=True))]
    parts = [public]
    if earlier:
        counts = _REPLAYED[arguments.name, arguments.round]
        pools = zip([public, pd.concat(earlier)], counts, strict=True)
        parts = [pool.sample(min(count, len(pool)), random_state=0) for pool, count in pools]
    parts.append(own)
    pd.concat(parts).to_csv(arguments.output, index=False)
    print(f"{sum(map(len, parts)):,} pairs, {sum(map(len, parts[1:])):,} of them ours")


if __name__ == "__main__":
    main()
