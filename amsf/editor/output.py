"""The editor's output layer: it scores a shortlist of pieces, and each sentence's own.

Scoring all 50,000 pieces would take a quarter of the time, and training never asks for most of them.

Shapes: B sentences, T written pieces, W the width, V pieces in the vocabulary, C pieces that a sentence can choose.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

# BART numbers its pieces from the commonest.
COMMON_PIECES = 3000
_PADDING = -1


class OutputLayer:
    def __init__(self, embeddings: Tensor, learnt: Tensor) -> None:
        """embeddings: [V, W]; learnt: [V], true for the pieces that training wrote in an edit."""
        self._embeddings = embeddings
        self.shortlist = (learnt | (torch.arange(len(learnt), device=learnt.device) < COMMON_PIECES)).nonzero()[:, 0]
        self._listed = frozenset(self.shortlist.tolist())
        self.shortlist_logits: Callable[[Tensor], Tensor] = partial(
            functional.linear, weight=embeddings[self.shortlist]
        )

    def choices(self, own: Sequence[Iterable[int]]) -> Tensor:
        """[B, C]: the shortlist, then each sentence's `own` pieces that it lacks, padded."""
        extra = [self.shortlist.new_tensor(sorted({*pieces} - self._listed)) for pieces in own]
        padded = pad_sequence(extra, batch_first=True, padding_value=_PADDING)
        return torch.cat([self.shortlist.expand(len(own), -1), padded], 1)

    def log_probabilities(self, states: Tensor, choices: Tensor) -> Tensor:
        """[B, T, W] → [B, T, C]"""
        extra = choices[:, len(self.shortlist) :]
        logits = (states @ self._embeddings[extra].mT).masked_fill(extra[:, None] == _PADDING, -math.inf)
        return torch.cat([self.shortlist_logits(states), logits], -1).float().log_softmax(-1)
