"""Keeps padding out of attention, and as far as possible out of the work.

Shapes: B sentences, L pieces, W the width.
"""

import numpy as np
import torch

from amsf.runtime.program import Program

# Far below any score, yet finite.
_HIDDEN = np.float32(-1e4)
# The states of this many pieces stay in a core's cache. A larger batch is slower for each piece.
_SLICE_PIECES = 112


def attention_bias(visible: np.ndarray) -> np.ndarray:
    """[B, queries, keys] → [B, 1, queries, keys]"""
    return np.where(visible[:, None], np.float32(0), _HIDDEN)


def padding_bias(present: np.ndarray, queries: int) -> np.ndarray:
    """`present` [B, L] is false on padding."""
    return attention_bias(np.repeat(present[:, None], queries, axis=1))


def run_encoder(program: Program, states: np.ndarray, present: np.ndarray) -> torch.Tensor:
    """[B, L, W] → [B, L, W], a few sentences of like length at a time."""
    lengths, encoded = present.sum(1), np.zeros_like(states)
    waiting = np.argsort(-lengths, kind="stable")
    while len(waiting):
        length = lengths[waiting[0]]
        rows, waiting = np.split(waiting, [max(1, _SLICE_PIECES * torch.get_num_threads() // length)])
        [encoded[rows, :length]] = program(states[rows, :length], padding_bias(present[rows, :length], length))
    return torch.from_numpy(encoded)
