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
        self._rows: dict[tuple[int, int], dict[int, float]] = {}

    def of(self, target: int, word: int) -> dict[int, float]:
        """Each counterpart's probability, by word id, likeliest first."""
        if (target, word) not in self._rows:
            pairs = list(zip(self.words[target, word].tolist(), self.probabilities[target, word].tolist(), strict=True))
            self._rows[target, word] = dict(pairs[:1]) | {other: p for other, p in pairs if p}
        return self._rows[target, word]

    def forget_answers(self) -> None:
        """To be called after the table changes."""
        self._rows.clear()
