"""Starts a new model from a trained one, whose vocabulary is another.

Shapes: V words in the parent's vocabulary, N in the child's, W the backbone's width.
"""

import torch
from torch import Tensor

from amsf.models.editor import NOTHING
from amsf.models.networks import Networks
from amsf.models.vocabulary import UNKNOWN

# The weights that have a row for each word. The language model's have one more, for a sentence's boundary.
_BY_WORD = (
    "learnt.weight",
    "correction.weight",
    "correction.bias",
    "language_model.words.weight",
    "language_model.bias",
)
# These are counted afresh from the corpus.
_NOT_INHERITED = ("counterparts.words", "counterparts.probabilities", "editor.word_priors", "editor.phrases")
_RIDGE = 0.1


@torch.no_grad()
def inherit(child: Networks, parent: Networks, with_filler: bool) -> None:
    old, new = parent.vocabulary, child.vocabulary
    known = torch.tensor([word in old for word in new.words], device=child.device)
    rows = torch.tensor([old.id_of(word) for word in new.words], device=child.device)
    inherited = parent.own_weights(parent)
    for name, weight in child.own_weights(child).items():
        if name.startswith("filler.") and not with_filler:
            continue
        if name.endswith(_BY_WORD):
            by_word, rest = inherited[name][: len(old)], inherited[name][len(old) :]
            guessed = _guess(by_word, old.embeddings, new.embeddings)
            guessed[known] = by_word[rows[known]]
            weight.copy_(torch.cat([guessed, rest]))
        elif name not in _NOT_INHERITED:
            weight.copy_(inherited[name])

    for number, phrase in enumerate(parent.editor.phrases.tolist()):
        parts = [new.id_of(old.words[part]) if part >= 0 else part for part in phrase]
        child.editor.phrases[number] = NOTHING if UNKNOWN in parts else torch.tensor(parts)


def _guess(by_word: Tensor, old: Tensor, new: Tensor) -> Tensor:
    """Rows [N, ...] for the child's words, by regressing `by_word` [V, ...] on the backbone's embeddings [V, W]."""
    centre, mean = old.mean(0), by_word.mean(0)
    gram = (old - centre).T @ (old - centre) + _RIDGE * torch.eye(len(centre), device=centre.device)
    return mean + (new - centre) @ torch.linalg.solve(gram, (old - centre).T @ (by_word - mean))
