"""A small language model of the corpus, told which style it is reading. The search ranks rewrites by it.

Shapes: B sentences, T tokens, V words in the vocabulary.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional


class LanguageModel(nn.Module):
    def __init__(self, word_count: int, embedding_size: int, hidden_size: int) -> None:
        super().__init__()
        self.boundary = word_count  # one more entry, which opens and closes a sentence
        self.words = nn.Embedding(word_count + 1, embedding_size)
        self.styles = nn.Embedding(2, embedding_size)
        self.lstm = nn.LSTM(embedding_size, hidden_size, batch_first=True)
        self.narrow = nn.Linear(hidden_size, embedding_size)
        self.bias = nn.Parameter(torch.zeros(word_count + 1))

    def forward(self, words: Tensor, present: Tensor, styles: Tensor) -> Tensor:
        """[B, T + 1] log-probabilities of each word and of the end, 0 on padding.

        words, present: [B, T]; styles: [B]
        """
        inputs = functional.pad(words, (1, 0), value=self.boundary)
        expected = functional.pad(words.masked_fill(~present, self.boundary), (0, 1), value=self.boundary)
        scored = functional.pad(present, (1, 0), value=True)
        style = self.styles(styles)[:, None]
        states = self.narrow(self.lstm(4 * self.words(inputs) + style)[0])
        logits = functional.linear(states[scored], self.words.weight, self.bias)
        losses = functional.cross_entropy(logits, expected[scored], reduction="none")
        return losses.new_zeros(scored.shape).masked_scatter(scored, -losses)
