"""Each word's counterparts in the other style ("fast" → "slow"), as training found them."""

import torch
from torch import nn

PER_WORD = 12


class Counterparts(nn.Module):
    def __init__(self, word_count: int) -> None:
        super().__init__()
        # [target style, word, PER_WORD], likeliest first; unused places have probability 0
        self.words = nn.Parameter(torch.zeros(2, word_count, PER_WORD, dtype=torch.int32), requires_grad=False)
        self.probabilities = nn.Parameter(torch.zeros(2, word_count, PER_WORD), requires_grad=False)

    def of(self, target: int, word: int) -> dict[int, float]:
        """Each counterpart's probability, by word id, likeliest first."""
        pairs = list(zip(self.words[target, word].tolist(), self.probabilities[target, word].tolist(), strict=True))
        return dict(pairs[:1]) | {other: probability for other, probability in pairs if probability}
