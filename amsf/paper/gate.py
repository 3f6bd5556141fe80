"""The gate generator (Eq. 1), and the rule that turns its scores and an α into masks.

A word's score is its gate's logit at REFERENCE_ALPHA. Another α shifts every logit alike, so one
encoder pass serves every α, and masks only grow with it.

Shapes: B sentences, T tokens, W the backbone's width.
"""

import math
from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from amsf.backbones.bert import Backbone
from amsf.paper.architecture import GateShape
from amsf.paper.encoder import Encoder
from amsf.paper.vocabulary import Batch

REFERENCE_ALPHA = 0.2
# The score of names, numbers, links and punctuation: a gate of 1 at every α.
PROTECTED = 30.0


def mean_state(states: Tensor, present: Tensor) -> Tensor:
    """The h̄ of Eq. 1: [B, T, W] → [B, W]."""
    return (states * present[..., None]).sum(1) / present.sum(1, keepdim=True)


def gate_logits(words: Tensor, sentence: Tensor) -> Tensor:
    """hᵀh̄, whose sigmoid is the gate (Eq. 1): [B, T, W] and [B, W] → [B, T]."""
    return (words * sentence[:, None]).sum(-1)


class Gate(nn.Module):
    def __init__(self, backbone: Backbone, shape: GateShape) -> None:
        super().__init__()
        self.shape = shape
        self.encoder = Encoder(backbone, shape.tuning)
        if shape.projection_size is not None:
            self.word_side = nn.Linear(backbone.width, shape.projection_size)
            self.sentence_side = nn.Linear(backbone.width, shape.projection_size)
            # Starts as a test of the word alone; the sentence's say is learnt.
            self.sentence_side.weight.data *= 0.1
            nn.init.normal_(self.sentence_side.bias)

    def forward(self, batch: Batch) -> Tensor:
        """[B, T] scores. Low means stylistic."""
        states = self.encoder(batch.pieces)
        sentence = mean_state(states, batch.present)
        if self.shape.projection_size is None:
            scores = gate_logits(states, sentence)
        else:
            scores = gate_logits(functional.gelu(self.word_side(states)).float(), self.sentence_side(sentence))
            scores = scores / math.sqrt(self.shape.projection_size) + 1
        return scores.float().masked_fill(~batch.editable, PROTECTED)

    def logits_at(self, scores: Tensor, alphas: Tensor) -> Tensor:
        """scores: [B, T]; alphas: [B]"""
        return scores - self.shape.alpha_slope * torch.log(alphas / REFERENCE_ALPHA)[:, None]

    def cut(self, alpha: float) -> float:
        """The score under which a word is stylistic enough for `alpha`."""
        if alpha in (0, 1):
            return math.inf if alpha else -math.inf
        return self.shape.cut + self.shape.alpha_slope * math.log(_stretched(alpha) / REFERENCE_ALPHA)

    def neutral_cut(self, margin: float) -> float:
        """A sentence with no score under this is neutral. `margin` is the discriminator's log-odds for it."""
        return self.shape.neutral_cut + self.shape.neutral_slope * abs(margin)

    def entry_alphas(self, scores: Mapping[int, float], word_count: int) -> dict[int, float]:
        """For each position, the least α that masks it, most stylistic first.

        The first is always masked. A later one must be under the cut, and within round(α·n).
        """
        entries = {}
        for rank, position in enumerate(sorted(scores, key=scores.__getitem__)):
            excess = min(scores[position] - self.shape.cut, PROTECTED)
            under_cut = _unstretched(REFERENCE_ALPHA * math.exp(excess / self.shape.alpha_slope))
            within_count = (rank + 0.5) / word_count + 1e-9
            entries[position] = math.ceil(max(under_cut, within_count) * 1000) / 1000 if rank else 0.0
        return entries


def _stretched(alpha: float) -> float:
    """Past one half, where the gate is not trained, the scale runs to infinity, so that α = 1 masks every word."""
    return alpha if alpha <= 0.5 else 0.25 / (1 - alpha)


def _unstretched(stretched: float) -> float:
    return stretched if stretched <= 0.5 else 1 - 0.25 / stretched
