"""Pairs for a corpus that has none: a decoder rewrites its sentences, and the discriminator checks the rewrites.

An inherited editor is tried first. Where it cannot turn this corpus, the paper's decoder masks and refills.
"""

import json
from collections.abc import Sequence
from dataclasses import replace

from amsf.files import write_whole
from amsf.pairs.pair import Pair, sentence_pairs
from amsf.results import Result, Status
from amsf.text.sentences import Sentence
from amsf.training.batches import draw
from amsf.training.corpus import as_texts
from amsf.training.loop import Phase
from amsf.transfer.engine import Engine
from amsf.transfer.options import Options

_CHUNK = 128
# Fragments leave nothing to keep, and long sentences cost much and teach no more.
_LENGTHS = range(5, 31)
# An inherited editor that turns less than this share of the first chunk was made for other styles.
_ENOUGH_TURNED = 0.25


def make_pairs(
    phase: Phase, engine: Engine, sentences: Sequence[Sequence[Sentence]], count: int, inherited: bool
) -> list[Pair]:
    """Each chunk's result is a file, so a resumed run rewrites only the rest."""
    chunks = {}
    for target in phase.targets:
        suitable = [sentence for sentence in sentences[1 - target] if len(sentence) in _LENGTHS] or sentences[
            1 - target
        ]
        share = min(max(1, count // len(phase.targets)), len(suitable))
        texts = as_texts(draw(suitable, share, phase.rng(str(target))))
        options = Options(target, None, "editor", (), top_k=0)
        trial = texts[:_CHUNK]
        if not phase.team.leaders(
            inherited and sum(map(_turned, engine.transfer(trial, options))) >= _ENOUGH_TURNED * len(trial)
        ):
            options = replace(options, decoder="paper")
        for start in range(0, len(texts), _CHUNK):
            chunks[phase.folder / f"{phase.name}.{target}.{start}.json"] = texts[start : start + _CHUNK], options

    team = phase.team
    missing = team.leaders([path for path in chunks if not path.exists()])
    for start in range(0, len(missing), team.size):
        paths = missing[start : start + team.size]
        found = team.gather([_rows(engine, *chunks[path]) for path in paths[team.rank :][:1]])
        for path, rows in zip(paths, found, strict=True) if team.leads else ():
            write_whole(path, json.dumps(rows).encode())
        phase.report(phase.name, len(chunks) - len(missing) + start + len(paths), len(chunks), {})
    team.wait()
    return [pair for path in chunks for row in json.loads(path.read_bytes()) for pair in sentence_pairs(*row)]


def _rows(engine: Engine, texts: Sequence[str], options: Options) -> list[tuple[str, str, int | None]]:
    """Sentences that are rightly left alone are examples too, or the editor would learn to edit everything."""
    results = engine.transfer(texts, options)
    return [(r.source, r.text, options.target) for r in results if _turned(r) or r.status is Status.UNCHANGED]


def _turned(result: Result) -> bool:
    return result.status is Status.TRANSFERRED and result.confidence > 0.5
