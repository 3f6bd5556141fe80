"""The BiGRU that tells the two styles apart (Eq. 3-4).

Shapes: B sentences, T tokens, E embedding size, V words in the vocabulary.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from amsf.paper.vocabulary import UNKNOWN, Batch, Vocabulary


def gated_embeddings(embeddings: Tensor, gates: Tensor) -> Tensor:
    """Each word's embedding scaled by its gate (Eq. 3).

    embeddings: [..., T, E]; gates: [..., T]
    """
    return gates[..., None] * embeddings


def style_log_probabilities(summary: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """log P_D, a softmax classifier over the sentence's summary m (Eq. 4).

    summary: [B, size] → [B, 2]
    """
    return functional.linear(summary, weight, bias).log_softmax(-1)


class Discriminator(nn.Module):
    def __init__(self, vocabulary: Vocabulary, embedding_size: int, gru_size: int) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        # A word is a learnt vector plus a projection of its backbone embedding, which also
        # gives a meaning to words that the corpus lacks.
        self.learnt = nn.Embedding(len(vocabulary), embedding_size, padding_idx=UNKNOWN)
        self.learnt.weight.data *= 0.1
        self.projection = nn.Linear(vocabulary.backbone.width, embedding_size)
        self.rightward = nn.GRU(embedding_size, gru_size, batch_first=True)
        self.leftward = nn.GRU(embedding_size, gru_size, batch_first=True)
        self.classifier = nn.Linear(2 * gru_size, 2)
        self._centre = vocabulary.embeddings.mean(0)
        self._scale = (vocabulary.embeddings - self._centre).std()

    def embed(self, batch: Batch) -> Tensor:
        """[B, T, E]"""
        return self.learnt(batch.words) + self._project(self.vocabulary.backbone.embed(batch.pieces))

    def embed_keys(self, keys: Sequence[str]) -> Tensor:
        """[keys, E]"""
        backbone = self.vocabulary.backbone
        words = torch.tensor([self.vocabulary.id_of(key) for key in keys], device=backbone.device)
        return self.learnt(words) + self._project(backbone.embed(backbone.pieces(keys)))

    def word_embeddings(self) -> Tensor:
        """[V, E], the v_j of Eq. 10."""
        return self.learnt.weight + self._project(self.vocabulary.embeddings)

    def _project(self, pretrained: Tensor) -> Tensor:
        return self.projection((pretrained - self._centre) / self._scale)

    def forward(self, embeddings: Tensor, present: Tensor) -> Tensor:
        """[B, T, E] → [B, 2] log-probabilities. `present` [B, T] is false on padding."""
        # Each direction meets its padding last, where it cannot matter; packing is slower on a CPU.
        rows = torch.arange(len(present), device=present.device)[:, None]
        mirrored = (present.sum(1, keepdim=True) - present.cumsum(1)).clamp(min=0)
        states = torch.cat([self.rightward(embeddings)[0], self.leftward(embeddings[rows, mirrored])[0]], -1)
        summary = states.masked_fill(~present[..., None], -1.0).max(1).values
        return style_log_probabilities(summary, self.classifier.weight, self.classifier.bias)

    def classify(self, batch: Batch) -> Tensor:
        """[B, 2] log-probabilities of the sentences as they stand."""
        return self(self.embed(batch), batch.present)

    def under_gates(self, batch: Batch, gates: Tensor) -> Tensor:
        """Log-probabilities under K gatings of each sentence: gates [B, K, T] → [B, K, 2]."""
        gated = gated_embeddings(self.embed(batch)[:, None], gates)
        present = batch.present.repeat_interleave(gates.shape[1], 0)
        return self(gated.flatten(0, 1), present).view(*gates.shape[:2], 2)
