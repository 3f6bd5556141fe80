"""Phase 6: searches for rewrites of the corpus's sentences, to be the editor's lessons."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from amsf.devices import mixed_precision
from amsf.files import write_whole
from amsf.models.networks import Networks
from amsf.text.sentences import Sentence
from amsf.training.batches import draw
from amsf.training.loop import Phase
from amsf.training.proposals import Proposer
from amsf.training.search import search
from amsf.training.teacher import Teacher
from amsf.transfer.masking import plan_sentence
from amsf.transfer.reading import read_sentences

_CHUNK = 128
# Fragments leave nothing to keep, and long sentences cost much and teach no more.
_LENGTHS = range(5, 31)


@dataclass(frozen=True)
class Found:
    fills: dict[int, str]
    score: float
    cost: float  # what the edits lose of the meaning


@dataclass(frozen=True)
class Pair:
    source: Sentence
    target: int
    rewrites: list[Found]  # best first


def make_pairs(
    phase: Phase, networks: Networks, teacher: Teacher, sentences: Sequence[Sequence[Sentence]], count: int
) -> list[Pair]:
    """Each chunk's result is a file, so a resumed run searches only the rest."""
    drawn = {}
    for style in (1 - target for target in reversed(phase.targets)):
        suitable = [sentence for sentence in sentences[style] if len(sentence) in _LENGTHS] or sentences[style]
        drawn[style] = draw(suitable, min(count // len(phase.targets), len(suitable)), phase.rng(str(style)))
    chunks = {
        phase.folder / f"{phase.name}.{style}.{start}.json": (drawn[style][start : start + _CHUNK], 1 - style)
        for start, style in sorted((start, style) for style in drawn for start in range(0, len(drawn[style]), _CHUNK))
    }
    team, proposer = phase.team, Proposer(networks, sentences)
    missing = team.leaders([path for path in chunks if not path.exists()])
    for start in range(0, len(missing), team.size):
        paths = missing[start : start + team.size]
        found = team.gather([_search(networks, proposer, teacher, *chunks[path]) for path in paths[team.rank :][:1]])
        for path, rows in zip(paths, found, strict=True) if team.leads else ():
            write_whole(path, json.dumps(rows).encode())
        phase.report(phase.name, len(chunks) - len(missing) + start + len(paths), len(chunks), {})
    team.wait()
    return [
        Pair(sentence, target, [Found(dict(fills), *rest) for fills, *rest in rows])
        for path, (chunk, target) in chunks.items()
        for sentence, rows in zip(chunk, json.loads(path.read_bytes()), strict=True)
        if rows
    ]


@torch.no_grad()
def _search(
    networks: Networks, proposer: Proposer, teacher: Teacher, sentences: Sequence[Sentence], target: int
) -> list[list[tuple[list[tuple[int, str]], float, float]]]:
    with mixed_precision(networks.device, training=True):
        plans = [plan_sentence(networks.gate, reading, target) for reading in read_sentences(networks, sentences)]
        open_plans = [plan for plan in plans if plan.entries]
        attempts = iter(search(networks, proposer, teacher, open_plans) if open_plans else [])
    return [
        [(list(a.fills.items()), a.score, a.cost) for a in next(attempts)] if plan.entries else [] for plan in plans
    ]
