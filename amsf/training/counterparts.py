"""Phase 5: finds each word's counterparts in the other style.

The teacher completes a list of opposites, and the corpus says which answers belong to which style.
Shapes: N words that are asked about.
"""

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor

from amsf.models.counterparts import PER_WORD
from amsf.models.networks import Networks
from amsf.text.sentences import Sentence
from amsf.training.teacher import Teacher

# The examples show the relation and its grammar; none belongs to a style.
_PROMPT = "Antonyms:\nhigh - low\nopened - closed\nlikely - unlikely\nwins - loses\n{} -"
_MAX_WORDS = 6000
# How much further toward the target a counterpart must lean than its word does, in log-odds of frequency.
_MIN_SHIFT = 0.7
# The odds that a word has no true counterpart, against which weak answers lose their probability.
_NONE = 2e-3
# A first piece such as " bl" starts many words that the corpus lacks, so none may claim much of it.
_MAX_FRAGMENT_SHARE = -3.0


@torch.no_grad()
def find_counterparts(networks: Networks, teacher: Teacher, sentences: Sequence[Sequence[Sentence]]) -> None:
    vocabulary, table = networks.vocabulary, networks.counterparts
    asked = vocabulary.writable.nonzero()[:_MAX_WORDS, 0]
    words = [vocabulary.words[index] for index in asked.tolist()]
    counters = [Counter(token.key for sentence in own for token in sentence) for own in sentences]
    counts = torch.tensor([[counter[word] + 1.0 for word in words] for counter in counters], device=networks.device)
    lean = (counts / counts.sum(1, keepdim=True)).log().diff(dim=0)[0]  # [N], toward the second style

    answers = _answers(teacher, words, counts.sum(0))
    # True opposites name each other. That also ranks words which the teacher spells in several pieces.
    strength = ((answers + answers.T) / 2).exp()
    for target, sign in enumerate((-1, 1)):
        shifts = sign * (lean[None] - lean[:, None]) > _MIN_SHIFT
        best = (strength * shifts * torch.sigmoid(2 * sign * lean + 1)).topk(min(PER_WORD, len(words)))
        table.words[target, asked, : best.indices.shape[1]] = asked[best.indices].int()
        table.probabilities[target, asked, : best.indices.shape[1]] = best.values / (best.values.sum(1, True) + _NONE)


def _answers(teacher: Teacher, words: list[str], counts: Tensor) -> Tensor:
    """[N, N] log P(answer | word). Words with one first piece share its probability, by frequency."""
    spellings = teacher.pieces([f" {word}" for word in words])
    firsts = torch.tensor([pieces[0] for pieces in spellings], device=counts.device)
    whole = torch.tensor([len(pieces) == 1 for pieces in spellings], device=counts.device)
    claims = counts * torch.where(whole, 1.0, 0.05)
    shares = (claims / claims.new_zeros(int(firsts.max()) + 1).index_add(0, firsts, claims)[firsts]).log()
    shares = torch.where(whole, shares, shares.clamp(max=_MAX_FRAGMENT_SHARE))
    answers = torch.cat([rows[:, firsts] + shares for rows in teacher.next_pieces([_PROMPT.format(w) for w in words])])
    # A teacher at a loss repeats the word, which says nothing of other words that start alike.
    return answers.masked_fill(firsts[:, None] == firsts, -torch.inf)
