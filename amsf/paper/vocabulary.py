"""The corpus's own words, and sentences as tensors over them.

Shapes: B sentences, T tokens, P pieces a token, V words in the vocabulary.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from amsf.backbones.bert import MAX_PIECES, PAD, Backbone
from amsf.text.sentences import Sentence
from amsf.text.tokens import tokenize

UNKNOWN = 0


@dataclass(frozen=True)
class Batch:
    words: Tensor  # [B, T] vocabulary ids
    pieces: Tensor  # [B, T, P] backbone ids
    editable: Tensor  # [B, T] bool
    word_counts: Tensor  # [B] tokens that are not punctuation: the paper's |X|

    @property
    def present(self) -> Tensor:
        """[B, T], false on padding."""
        return self.pieces[..., 0] != PAD


class Vocabulary:
    """Whole words, so that a filler never writes a fragment and can write "overpriced" in one slot."""

    def __init__(self, words: Sequence[str], backbone: Backbone) -> None:
        self.words = tuple(words)
        self.backbone = backbone
        self._ids = {word: index for index, word in enumerate(self.words)}
        self.pieces = backbone.pieces(self.words)  # [V, P]
        self.embeddings = backbone.embed(self.pieces)  # [V, width]
        self.writable = torch.tensor([_is_writable(word) for word in self.words], device=backbone.device)

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, key: object) -> bool:
        return key in self._ids

    def id_of(self, key: str) -> int:
        return self._ids.get(key, UNKNOWN)

    def batch(self, sentences: Sequence[Sentence]) -> Batch:
        device = self.backbone.device
        tokens = [token for sentence in sentences for token in sentence]
        lengths = torch.tensor([len(sentence) for sentence in sentences], device=device)
        present = torch.arange(max(map(len, sentences)), device=device) < lengths[:, None]

        def padded(values: Tensor) -> Tensor:
            table = values.new_zeros(*present.shape, *values.shape[1:], device=device)
            table[present] = values.to(device)
            return table

        return Batch(
            words=padded(torch.tensor([self.id_of(token.key) for token in tokens])),
            pieces=padded(self.backbone.pieces([token.key for token in tokens])),
            editable=padded(torch.tensor([token.editable for token in tokens])),
            word_counts=padded(torch.tensor([token.is_word for token in tokens])).sum(1),
        )

    def hide(self, batch: Batch, masks: Tensor) -> Batch:
        """One [MASK] for each word where `masks` [B, T] is true, however many pieces it had."""
        hidden = batch.pieces.new_tensor([self.backbone.mask_id, *[PAD] * (MAX_PIECES - 1)])
        return replace(
            batch,
            words=batch.words.masked_fill(masks, UNKNOWN),
            pieces=torch.where(masks[..., None], hidden, batch.pieces),
        )


def frequent_words(sentences: Iterable[Sentence], min_count: int, limit: int) -> list[str]:
    """A vocabulary's word list, commonest first after the entry for unknown words."""
    counts = Counter(token.key for sentence in sentences for token in sentence)
    return ["<unknown>", *(word for word, count in counts.most_common(limit) if count >= min_count)]


def _is_writable(word: str) -> bool:
    tokens = tokenize(word)
    return len(tokens) == 1 and tokens[0].editable and (len(word) > 1 or word in "ai")
