"""The discriminator's verdicts on many short sequences of token keys."""

import math
from collections.abc import Callable, Sequence, Sized
from typing import TypeVar

import torch
from torch import Tensor

from amsf.paper.networks import Networks

Keys = tuple[str, ...]
Value = TypeVar("Value")

TELLING_LEAN = 1.5  # a word that leans this far, alone, speaks for a style
_BATCH_TOKENS = 1024


def toward(target: int, margin: float) -> float:
    """The log-odds of `target`, from a margin."""
    return margin if target else -margin


def sigmoid(logit: float) -> float:
    return (1 + math.tanh(logit / 2)) / 2  # which cannot overflow


def in_batches(sequences: Sequence[Sized], run: Callable[[list[int]], Sequence[Value]]) -> list[Value]:
    """Calls `run` on the indices of sequences of like length, and returns its values in the order given."""
    values: dict[int, Value] = {}
    waiting = sorted(range(len(sequences)), key=lambda index: len(sequences[index]))
    while waiting:
        size = max(1, _BATCH_TOKENS // max(4, len(sequences[waiting[-1]])))
        indices = waiting[-size:]
        del waiting[-size:]
        values.update(zip(indices, run(indices), strict=True))
    return [values[index] for index in range(len(sequences))]


def margins(networks: Networks, sequences: Sequence[Keys]) -> list[float]:
    """The discriminator's log-odds of the second style over the first; 0 for an empty sequence."""
    distinct = [keys for keys in dict.fromkeys(sequences) if keys]
    rows = {key: row for row, key in enumerate(dict.fromkeys(key for keys in distinct for key in keys))}
    embeddings = networks.discriminator.embed_keys(list(rows)) if rows else torch.empty(0)

    def run(indices: list[int]) -> list[float]:
        ids, present = _padded([[rows[key] for key in distinct[index]] for index in indices], networks.device)
        return networks.discriminator(embeddings[ids], present).float().diff()[:, 0].tolist()

    margin_of = dict(zip(distinct, in_batches(distinct, run), strict=True))
    return [margin_of.get(keys, 0.0) for keys in sequences]


def _padded(rows: list[list[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    length = max(map(len, rows))
    ids = torch.tensor([row + [-1] * (length - len(row)) for row in rows], dtype=torch.long, device=device)
    return ids.clamp(min=0), ids >= 0
