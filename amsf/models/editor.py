"""The search decoder's filler. It reads the source words, and may write a word, a phrase, or nothing.

For each word it chooses an action: keep, delete, another word, or one of the phrases that training
found useful, such as "not ⟨same⟩" and "didn't ⟨stem⟩". One pass serves every α.

Shapes: B sentences, T tokens, S slots, V words in the vocabulary, A actions.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from amsf.models.architecture import Architecture
from amsf.models.counterparts import Counterparts
from amsf.models.encoder import Encoder, Trunk
from amsf.models.filler import WordHead, without_sources
from amsf.models.vocabulary import Batch, Vocabulary
from amsf.text.inflection import stem_of

KEEP, DELETE, OTHER_WORD, FIRST_PHRASE = range(4)
# A phrase is vocabulary ids and these codes.
NOTHING, SAME, STEM = -1, -2, -3
PHRASE_LENGTH = 3
Phrase = tuple[int, ...]

_ACTION_WIDTH = 256
# Over a word that it can see, the backbone is too sure of that word's synonyms.
_HEAD_WEIGHT = 0.5
# A counterpart with this probability is twice as likely as the head alone would make it.
_COUNTERPART_FLOOR = 0.005


class Editor(nn.Module):
    def __init__(self, vocabulary: Vocabulary, architecture: Architecture) -> None:
        super().__init__()
        width = vocabulary.backbone.width
        self.vocabulary = vocabulary
        self.encoder = Encoder(vocabulary.backbone, architecture.editor)
        self.targets = nn.Parameter(torch.zeros(2, width))
        self.action_head = nn.Sequential(
            nn.Linear(width, _ACTION_WIDTH),
            nn.GELU(),
            nn.Linear(_ACTION_WIDTH, 2 * (FIRST_PHRASE + architecture.phrases)),
        )
        self.word_head = WordHead(vocabulary, architecture.word_correction_size)
        self.word_priors = nn.Parameter(torch.zeros(2, len(vocabulary)))
        self.counterpart_weight = nn.Parameter(torch.ones(()))
        phrases = torch.full((architecture.phrases, PHRASE_LENGTH), NOTHING, dtype=torch.int32)
        self.phrases = nn.Parameter(phrases, requires_grad=False)

    def forward(self, batch: Batch, targets: Tensor, trunk: Trunk | None = None) -> tuple[Tensor, Tensor]:
        """States [B, T, width] for `words`, and the actions' log-probabilities [B, T, A]. targets: [B]"""
        states = self.encoder(batch.pieces, trunk=trunk) + self.targets[targets][:, None]
        both = self.action_head(states).unflatten(-1, (2, -1))
        return states, both[torch.arange(len(targets)), :, targets].float().log_softmax(-1)

    def words(self, states: Tensor, sources: Tensor, targets: Tensor, counterparts: Counterparts) -> Tensor:
        """[S, V] log-probabilities of the other word. states: [S, width]; sources, targets: [S]"""
        boosts = self.counterpart_weight * (counterparts.probabilities[targets, sources] / _COUNTERPART_FLOOR).log1p()
        logits = _HEAD_WEIGHT * self.word_head(states) + self.word_priors[targets]
        logits = logits.scatter_add(1, counterparts.words[targets, sources].long(), boosts)
        return without_sources(logits, sources, torch.ones_like(sources, dtype=torch.bool)).log_softmax(-1)


def phrase_of(vocabulary: Vocabulary, word: str, fill: str) -> Phrase:
    """`fill` with its references to `word` made general, so that "not good" also teaches "not fresh"."""
    codes = {stem_of(word, vocabulary): STEM, word: SAME}
    parts = tuple(codes.get(part, vocabulary.id_of(part)) for part in fill.split())
    return parts + (NOTHING,) * (PHRASE_LENGTH - len(parts))


def spell_phrase(vocabulary: Vocabulary, word: str, phrase: Sequence[int]) -> str | None:
    """None where the phrase is unused, or needs a stem that `word` lacks."""
    spelt = {SAME: word, STEM: stem_of(word, vocabulary) if STEM in phrase else None}
    parts = [vocabulary.words[part] if part >= 0 else spelt[part] for part in phrase if part != NOTHING]
    return " ".join(part for part in parts if part) if parts and None not in parts else None
