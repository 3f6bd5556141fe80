"""A small language model of the corpus, told which style it is reading. The search ranks rewrites by it.

Training holds its softmax's denominator near 1, so scoring a word needs no sum over the vocabulary.
Shapes: B sentences, T tokens, E embedding size.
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
        states, expected, scored = self.contexts(words, present, styles)
        return ((states * self.words(expected)).sum(-1) + self.bias[expected]) * scored

    def contexts(self, words: Tensor, present: Tensor, styles: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The state [B, T + 1, E] before each word and the end, what follows it, and whether anything does."""
        inputs = functional.pad(words, (1, 0), value=self.boundary)
        expected = functional.pad(words.masked_fill(~present, self.boundary), (0, 1), value=self.boundary)
        states = self.narrow(self.lstm(4 * self.words(inputs) + self.styles(styles)[:, None])[0])
        return states, expected, functional.pad(present, (1, 0), value=True)
