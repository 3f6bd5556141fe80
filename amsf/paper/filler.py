"""A cloze model for each style (Eq. 7), with one output head between them.

Shapes: B sentences, T tokens, S masked slots in the batch, V words in the vocabulary.
"""

from typing import cast

from torch import Tensor, nn
from torch.nn import functional

from amsf.paper.architecture import Tuning
from amsf.paper.encoder import Encoder
from amsf.paper.vocabulary import Batch, Vocabulary

# Finite, so that products with a probability of zero stay zero.
FORBIDDEN = -1e4


def fill_probabilities(logits: Tensor) -> Tensor:
    """Each slot's distribution over the vocabulary (Eq. 7, and Eq. 12 for a generated word).

    logits: [S, V]
    """
    return logits.softmax(-1)


def without_sources(logits: Tensor, sources: Tensor, must_change: Tensor) -> Tensor:
    """Forbids the slots where `must_change` is true to write back the word that they hide.

    logits: [S, V]; sources, must_change: [S]
    """
    return logits.masked_fill(functional.one_hot(sources, logits.shape[1]).bool() & must_change[:, None], FORBIDDEN)


class WordHead(nn.Module):
    """Scores whole words: the backbone's own output layer over the mean of a word's pieces, plus a
    low-rank learnt correction, which is a twelfth the size of a full output layer."""

    def __init__(self, vocabulary: Vocabulary, correction_size: int) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.transform = vocabulary.backbone.output_transform
        self.narrow = nn.Linear(vocabulary.backbone.width, correction_size, bias=False)
        self.correction = nn.Linear(correction_size, len(vocabulary))
        nn.init.zeros_(self.correction.weight)
        nn.init.zeros_(self.correction.bias)

    def forward(self, states: Tensor) -> Tensor:
        """[S, width] → [S, V]"""
        states = self.transform(states)
        logits = (states @ self.vocabulary.embeddings.T).float() + self.correction(self.narrow(states))
        return logits.masked_fill(~self.vocabulary.writable, FORBIDDEN)


class Filler(nn.Module):
    def __init__(self, vocabulary: Vocabulary, tuning: Tuning, correction_size: int) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.encoders = nn.ModuleList(Encoder(vocabulary.backbone, tuning) for _ in range(2))
        self.head = WordHead(vocabulary, correction_size)

    def forward(self, batch: Batch, masks: Tensor, style: int, trunk: Tensor | None = None) -> Tensor:
        """[S, V] scores of words in `style`, for the slots where `masks` [B, T] is true, row by row."""
        states = self.encoders[style](self.vocabulary.hide(batch, masks).pieces, trunk)
        return self.head(states[masks])

    def trunk(self, batch: Batch, masks: Tensor) -> Tensor:
        """The untuned layers' states, which serve every filler of this shape."""
        return cast(Encoder, self.encoders[0]).trunk(self.vocabulary.hide(batch, masks).pieces)
