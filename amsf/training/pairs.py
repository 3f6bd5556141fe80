"""Phase 6: searches for rewrites of the corpus's sentences, to be the editor's lessons."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from amsf.checkpoint import write_whole
from amsf.devices import mixed_precision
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
    drawn = []
    for style, own in enumerate(sentences):
        suitable = [sentence for sentence in own if len(sentence) in _LENGTHS] or own
        drawn.append(draw(suitable, min(count // 2, len(suitable)), phase.rng(str(style))))
    chunks = sorted((start, style) for style in (0, 1) for start in range(0, len(drawn[style]), _CHUNK))
    proposer = Proposer(networks, sentences)
    pairs = []
    for done, (start, style) in enumerate(chunks, 1):
        chunk = drawn[style][start : start + _CHUNK]
        path = phase.folder / f"{phase.name}.{style}.{start}.json"
        if not path.exists():
            write_whole(path, json.dumps(_search(networks, proposer, teacher, chunk, 1 - style)).encode())
            phase.report(phase.name, done, len(chunks), {})
        for sentence, rows in zip(chunk, json.loads(path.read_bytes()), strict=True):
            if rows:
                pairs.append(Pair(sentence, 1 - style, [Found(dict(fills), *rest) for fills, *rest in rows]))
    return pairs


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
