"""AMSF's speed against the transformers fill-mask pipeline on bert-base, measured in one run.

python analysis/speed.py FOLDER

FOLDER is a corpus folder. Its test sentences are timed; the baseline gets each with its middle word masked.
"""

import argparse
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from transformers import pipeline

from amsf import AMSF
from amsf.bundled import DEFAULT_MODEL
from amsf.tables.corpus import read_split
from amsf.ui import transfer_page
from amsf.ui.shelf import Shelf
from amsf.ui.transfer_page import OPPOSITE, PageState, Request

_ROUNDS = 4
_SINGLE_CALLS = 25  # a round
_REVIEW_SENTENCES = 5
# Each runs in a process of its own, so that the baseline's memory does not count.
_APP = """
import sys, time
start = time.perf_counter()
from amsf.bundled import bundled_folders
from amsf.ui.app import serve
from gradio_client import Client

app = serve(prevent_thread_lock=True, inbrowser=False, quiet=True, server_name="127.0.0.1")
print(time.perf_counter() - start)
client, text = Client(app.local_url, verbose=False), sys.stdin.read()
for model in bundled_folders():
    for decoder in ("editor", "paper"):
        client.predict(text, decoder=decoder, model=model, api_name="/transfer")
"""
_MANY = """
import sys, time
from amsf import AMSF

model, texts = AMSF.from_pretrained("sentiment"), sys.stdin.read().splitlines()
model.transfer("A first call opens the graphs.")
start = time.perf_counter()
for result in model.transfer_many(texts):
    pass
print(time.perf_counter() - start)
"""
_PEAK = """
import resource
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def masked(text: str) -> str:
    words = text.split()
    words[len(words) // 2] = "[MASK]"
    return " ".join(words)


def seconds(run: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    run(*arguments)
    return time.perf_counter() - start


def joined(sentences: Sequence[str], count: int) -> list[str]:
    return [" ".join(sentences[start : start + count]) for start in range(0, len(sentences), count)]


def run_apart(script: str, given: str) -> tuple[float, float]:
    """The seconds that the script prints, and its peak memory in GB."""
    done = subprocess.run(
        [sys.executable, "-c", script + _PEAK], input=given, capture_output=True, text=True, check=True
    )
    taken, peak = done.stdout.split()[-2:]
    return float(taken), int(peak) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    texts = list(dict.fromkeys(t for own in read_split(parser.parse_args().folder, "test").values() for t in own))
    random.Random(0).shuffle(texts)
    typed = "\n".join(texts)[: transfer_page.MAX_CHARACTERS]
    run_apart(_APP, typed[:300])  # converts whatever the cache lacks
    start_up, memory = run_apart(_APP, typed)
    tenth = texts[: len(texts) // 10]
    sizes = {"A tenth of the sentences": tenth, "Ten times the rows": texts, "Ten times the length": joined(texts, 10)}
    growth = {name: run_apart(_MANY, "\n".join(own)) for name, own in sizes.items()}

    shelf = Shelf([], None)
    model = AMSF(shelf.engine(DEFAULT_MODEL))
    baseline = pipeline(
        "fill-mask", "google-bert/bert-base-uncased", device=shelf.engine(DEFAULT_MODEL).networks.device
    )
    many: dict[str, Callable[[Sequence[str]], object]] = {
        "`fill-mask`, batches of 32": lambda own: baseline(list(map(masked, own)), batch_size=32),
        "`transfer_many`, paper decoder, α 0.2": lambda own: list(model.transfer_many(own, alpha=0.2, decoder="paper")),
        "`transfer_many`, default": lambda own: list(model.transfer_many(own)),
        f"`transfer_many`, default, {_REVIEW_SENTENCES} sentences a text": lambda own: list(
            model.transfer_many(joined(own, _REVIEW_SENTENCES))
        ),
    }
    requests = {text: Request(DEFAULT_MODEL, text, OPPOSITE, 0.2, False, "editor", PageState()) for text in texts}
    shown: dict[str, transfer_page.Drawn | None] = {}
    single: dict[str, Callable[[str], object]] = {
        "`fill-mask`": lambda text: baseline(masked(text)),
        "`transfer`, default": model.transfer,
        "The rewrite once the slider has settled": lambda text: transfer_page.draw(
            shelf, replace(requests[text], alpha=0.3, page=PageState(has_words=True)), shown[text]
        ),
    }

    for run in many.values():
        run(texts[:8])  # the first call opens the graphs
    # The systems take turns, so that a change in the machine's load falls on all alike.
    totals = dict.fromkeys(many, 0.0)
    calls: dict[str, list[float]] = {name: [] for name in single}
    for part in (texts[start::_ROUNDS] for start in range(_ROUNDS)):
        for name, run in many.items():
            totals[name] += seconds(run, part)
        shown = {text: transfer_page.draw(shelf, requests[text], None).drawn for text in part[:_SINGLE_CALLS]}
        for name, call in single.items():
            calls[name] += [seconds(call, text) for text in shown]
        for text in shown:
            model.mask(text, 0.2)
            calls.setdefault("`mask` at a new α", []).append(seconds(model.mask, text, 0.3))

    print(f"| {len(texts):,} sentences | A second | Times the baseline's |\n|---|---|---|")
    for name, total in totals.items():
        print(f"| {name} | {len(texts) / total:.0f} | {next(iter(totals.values())) / total:.1f} |")
    medians = {name: statistics.median(own) for name, own in calls.items()}
    print("\n| One sentence | Median ms | Times the baseline's |\n|---|---|---|")
    for name, median in medians.items():
        print(f"| {name} | {1000 * median:.1f} | {median / next(iter(medians.values())):.3f} |")
    print("\n| `transfer_many`, default | Seconds | Peak memory, GB |\n|---|---|---|")
    for name, (taken, peak) in growth.items():
        print(f"| {name} | {taken:.1f} | {peak:.2f} |")
    print(f"\nThe app answers after {start_up:.1f} s. Its peak memory, with every bundled model used: {memory:.2f} GB")


if __name__ == "__main__":
    main()
