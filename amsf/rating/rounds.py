"""A round of ratings on disk: `round.json` holds the rewrites, and `ratings.jsonl` gains a line with each verdict."""

import json
import os
import random
import secrets
import threading
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from amsf.errors import AMSFError
from amsf.files import whole_folder

ASPECTS = ("style", "content", "fluency")
SCORES = range(1, 6)
EXAMPLE = "example"  # the code of the round that comes with AMSF
MAX_ITEMS, MAX_SYSTEMS, MAX_CHARACTERS = 200, 6, 1000
_MAX_ROUNDS, _MAX_RATERS, _MAX_NAME = 500, 100, 40

_appending = threading.Lock()


@dataclass(frozen=True)
class Item:
    source: str
    target: str
    rewrites: list[str]  # one for each system


@dataclass(frozen=True)
class Round:
    code: str  # hard to guess: whoever has it may rate, and see the results
    title: str
    systems: list[str]
    items: list[Item]
    folder: Path

    def shown(self, rater: str, number: int) -> list[str]:
        """An item's distinct rewrites, in an order that is this rater's own. Equal ones are rated once."""
        rewrites = sorted(set(self.items[number].rewrites))
        random.Random(f"{self.code} {rater} {number}").shuffle(rewrites)
        return rewrites

    def ratings(self) -> dict[tuple[str, int], list[list[int]]]:
        """By rater and item, the scores [system][aspect]. A line that a kill cut short does not count."""
        path = self.folder / "ratings.jsonl"
        lines = path.read_text("ascii").splitlines() if path.exists() else []
        records = (json.loads(line) for line in lines if line.endswith("]]}"))
        return {(record["rater"], record["item"]): record["scores"] for record in records}

    def next_for(self, rater: str) -> int | None:
        rated = self.ratings()
        return next((number for number in range(len(self.items)) if (rater, number) not in rated), None)

    def rate(self, rater: str, number: int, scores: Sequence[Sequence[object]]) -> None:
        """`scores` is [rewrite][aspect], in the order shown."""
        if self.code == EXAMPLE:
            raise AMSFError("The example takes no more ratings. Make a round of your own.")
        shown = self.shown(rater, number) if number in range(len(self.items)) else []
        complete = [len(row) == len(ASPECTS) and all(score in SCORES for score in row) for row in scores]
        if not shown or complete != [True] * len(shown):
            raise AMSFError("Give every rewrite a score from 1 to 5 for style, content and fluency.")
        if len({rater, *(name for name, _ in self.ratings())}) > _MAX_RATERS:
            raise AMSFError(f"A round takes up to {_MAX_RATERS} raters.")
        by_system = [scores[shown.index(rewrite)] for rewrite in self.items[number].rewrites]
        with _appending, (self.folder / "ratings.jsonl").open("a", encoding="ascii") as file:
            file.write("\n" + json.dumps({"rater": rater, "item": number, "scores": by_system}))


def rater_name(typed: str) -> str:
    """Case and stray spaces make no second rater."""
    name = " ".join(typed.split()).casefold()
    if not 0 < len(name) <= _MAX_NAME:
        raise AMSFError(f"Enter your name, of up to {_MAX_NAME} characters, to start rating.")
    return name


def check_size(sources: Sequence[str], systems: int) -> None:
    if not 2 <= systems <= MAX_SYSTEMS:
        raise AMSFError(f"Choose 2 to {MAX_SYSTEMS} systems: models, files of outputs, or both.")
    if not 0 < len(sources) <= MAX_ITEMS or max(map(len, sources)) > MAX_CHARACTERS:
        raise AMSFError(f"A round takes 1 to {MAX_ITEMS} texts, each of up to {MAX_CHARACTERS:,} characters.")


def save_round(title: str, sources: Sequence[str], targets: Sequence[str], outputs: Mapping[str, Sequence[str]]) -> str:
    """Returns its code."""
    check_size(sources, len(outputs))
    for name, own in outputs.items():
        if len(own) != len(sources):
            raise AMSFError(f"{name} has {len(own):,} rewrites, but there are {len(sources):,} texts.")
        if max(map(len, own)) > 3 * MAX_CHARACTERS:
            raise AMSFError(f"{name} has a rewrite of over {3 * MAX_CHARACTERS:,} characters.")
    if len(saved_codes()) >= _MAX_ROUNDS:
        raise AMSFError(f"This server holds {_MAX_ROUNDS} rounds, which is the limit. Its owner can delete some.")
    items = [Item(text, to, rewrites) for text, to, *rewrites in zip(sources, targets, *outputs.values(), strict=True)]
    record = {"title": title, "systems": list(outputs), "items": list(map(asdict, items))}
    with whole_folder(_home() / (code := secrets.token_hex(10))) as folder:
        (folder / "round.json").write_text(json.dumps(record, indent=1) + "\n", "ascii")
    return code


def saved_codes() -> list[str]:
    """The latest first."""
    paths = sorted(_home().glob("[!.]*/round.json"), key=lambda path: -path.stat().st_mtime)
    return [path.parent.name for path in paths]


def open_round(code: str) -> Round:
    if code != EXAMPLE and code not in saved_codes():
        raise AMSFError("There is no round with that code.")
    folder = Path(__file__).parent / EXAMPLE if code == EXAMPLE else _home() / code
    record = json.loads((folder / "round.json").read_bytes())
    return Round(code, record["title"], record["systems"], [Item(**item) for item in record["items"]], folder)


def _home() -> Path:
    return Path(os.environ.get("AMSF_RATINGS") or Path.home() / "amsf-ratings")
