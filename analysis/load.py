"""Many visitors at once on one public server, while another runs large batches.

python analysis/load.py [--visitors 20] [--seconds 30] [--batches 7]

It starts its own server on loopback. Each visitor sends what the Transfer tab sends: a text with a number of their
own, a kept word, and a moving slider, on one of the models. Every reply is checked to be theirs. Needs Linux.
"""

import argparse
import csv
import json
import os
import random
import socket
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import regex
from gradio_client import Client, handle_file

from amsf.bundled import bundled_folders
from amsf.checkpoint.config import read_config
from amsf.studies.subject import sample_texts

_PAUSE_SECONDS = 1.0  # a visitor's mean wait between a reply and the next move
_MOVES_A_TEXT = 4
_BATCH_ROWS = 3000
_OPPOSITE = "\N{NO-BREAK SPACE}"


class Visitor:
    def __init__(self, url: str, handler: int, number: int) -> None:
        self._http = httpx.Client(base_url=f"{url}/gradio_api", timeout=120)
        self._event: dict[str, Any] = {"fn_index": handler, "session_hash": uuid.uuid4().hex}
        self._number, self._rng = 7000 + number, random.Random(number)
        self._model, folder = list(bundled_folders().items())[number % len(bundled_folders())]
        self._texts, self._styles = sample_texts(folder), read_config(folder).styles

    def visit(self, over: Callable[[], bool]) -> list[float]:
        """How long each reply took."""
        waits = []
        while not over():
            text = f"{self._rng.choice(self._texts)} Ticket {self._number} was awful."
            words = regex.findall(r"[\w'-]+", text)
            keeps = self._number % 2 == 1
            choices = {len(words) - 1: "awful"} if keeps else {}
            for move in range(_MOVES_A_TEXT):
                time.sleep(self._rng.uniform(0, 2 * _PAUSE_SECONDS))
                start, state = time.monotonic(), json.dumps({"choices": choices, "has_words": move > 0})
                reply = self._send(
                    [None, self._model, text, _OPPOSITE, self._rng.random() / 2, move == 0, "editor", state]
                )
                waits.append(time.monotonic() - start)
                self._check(reply[1], reply[2], keeps)
        return waits

    def _send(self, values: list[Any]) -> list[Any]:
        self._http.post("/queue/join", json=self._event | {"data": values}).raise_for_status()
        with self._http.stream("GET", "/queue/data", params={"session_hash": self._event["session_hash"]}) as stream:
            messages = [json.loads(line[len("data:") :]) for line in stream.iter_lines() if line.startswith("data:")]
        [done] = (message for message in messages if message["msg"] == "process_completed")
        assert done["success"], done
        return done["output"]["data"]

    def _check(self, output: str, candidates: str, keeps: bool) -> None:
        assert set(regex.findall(r"\b70\d\d\b", output)) == {str(self._number)}, "another visitor's text"
        assert any(f"target <b>{style}</b>" in output for style in self._styles), "another visitor's model"
        assert ("Undo my choices" in candidates) == keeps, "another visitor's kept words"
        assert not keeps or "<del>awful</del>" not in output.rpartition(str(self._number))[2], "a kept word changed"


@contextmanager
def server() -> Iterator[tuple[str, int]]:
    """Its address and process id."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "amsf", "app", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, env=os.environ | {"SPACE_ID": "load/test"}, stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                try:
                    httpx.get(f"http://127.0.0.1:{port}")
                    break
                except httpx.TransportError:
                    time.sleep(0.5)
            yield f"http://127.0.0.1:{port}", process.pid
        finally:
            process.terminate()


def run_batch(url: str, name: str, rows: int) -> float:
    """Rows a second."""
    texts = sample_texts(bundled_folders()["yelp"])
    with TemporaryDirectory() as folder:
        table = [["owner", "text"], *([name, f"{row}: {texts[row % len(texts)]}"] for row in range(rows))]
        with Path(folder, "in.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(table)
        start = time.monotonic()
        path = Client(url, verbose=False, download_files=folder).predict(handle_file(file.name), api_name="/batch")
        with Path(path).open(encoding="utf-8-sig", newline="") as output:
            assert [row[:2] for row in csv.reader(output)] == table, "another visitor's file"
    return rows / (time.monotonic() - start)


def after(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() >= end


def gigabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--visitors", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=30, help="of each round with no batch")
    parser.add_argument("--batches", type=int, default=7)
    arguments = parser.parse_args()

    with server() as (url, pid), ThreadPoolExecutor(arguments.visitors + 2) as pool:
        events = httpx.get(f"{url}/config").json()["dependencies"]
        [handler] = (event["id"] for event in events if "amsf.state" in (event["js"] or ""))
        visitors = [Visitor(url, handler, number) for number in range(arguments.visitors)]

        def round_of(name: str, over: Callable[[], bool]) -> None:
            waits = [wait for own in pool.map(lambda visitor: visitor.visit(over), visitors) for wait in own]
            slow = statistics.quantiles(waits, n=20)[-1]
            print(f"| {name} | {len(waits):,} | {statistics.median(waits):.2f} | {slow:.2f} | {gigabytes(pid):.2f} |")

        print("| Round | Replies | Median s | 95th percentile s | Memory after, GB |\n|---|---|---|---|---|")
        round_of("Warming up, as the models load", after(1))
        round_of("Visitors alone", after(arguments.seconds))
        speeds = []
        for number in range(1, arguments.batches + 1):
            large, small = pool.submit(run_batch, url, "first", _BATCH_ROWS), pool.submit(run_batch, url, "second", 50)
            round_of(f"Beside batch {number}", large.done)
            speeds.append(large.result())
            small.result()
        round_of("Visitors alone again", after(arguments.seconds))
    speed = statistics.median(speeds)
    print(f"\nNo errors, and every reply was its visitor's own. The batches did {speed:.0f} rows a second.")


if __name__ == "__main__":
    main()
