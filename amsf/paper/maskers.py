"""The two earlier ways to find stylistic words, which the masks study sets beside the gate.

Shapes: B sentences, T tokens, V words in the vocabulary.
"""

import math

import torch
from torch import Tensor, nn

from amsf.paper.architecture import Tuning
from amsf.paper.encoder import Encoder
from amsf.paper.vocabulary import Batch, Vocabulary

MIN_RATIO = 5.0
_ATTENTION_SIZE = 128


class AttentionMasker(nn.Module):
    """A classifier that pools BERT's states by attention. It masks the words that get more than the average."""

    def __init__(self, vocabulary: Vocabulary, tuning: Tuning) -> None:
        super().__init__()
        width = vocabulary.backbone.width
        self.encoder = Encoder(vocabulary.backbone, tuning)
        self.attention = nn.Sequential(nn.Linear(width, _ATTENTION_SIZE), nn.Tanh(), nn.Linear(_ATTENTION_SIZE, 1))
        self.classifier = nn.Linear(width, 2)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The styles' log-probabilities [B, 2], and the attention [B, T]."""
        states = self.encoder(batch.pieces)
        attention = self.attention(states)[..., 0].float().masked_fill(~batch.present, -torch.inf).softmax(1)
        return self.classifier((attention[..., None] * states).sum(1)).float().log_softmax(-1), attention

    def masks(self, batch: Batch) -> Tensor:
        return batch.editable & (self(batch)[1] * batch.present.sum(1, keepdim=True) > 1)


class FrequencyMasker(nn.Module):
    """Masks the words that are MIN_RATIO times as frequent in one style as in the other (after Li et al. 2018)."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.log_ratios = nn.Parameter(torch.zeros(len(vocabulary)), requires_grad=False)

    def masks(self, batch: Batch) -> Tensor:
        return batch.editable & (self.log_ratios[batch.words].abs() >= math.log(MIN_RATIO))
