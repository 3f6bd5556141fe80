"""Phase 5: finds each word's counterparts in the other style.

The teacher completes a list of opposites, or of synonyms where the meaning must stay. The corpus says which
answers belong to which style, and its language model which of them are used in the same places.
Shapes: N words that are asked about.
"""

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from amsf.models.counterparts import PER_WORD
from amsf.models.networks import Networks
from amsf.text.function_words import FUNCTION_WORDS
from amsf.text.negation import negated_predicates, outside_negation
from amsf.text.sentences import Sentence
from amsf.training.teacher import Teacher

# The examples show the relation and its grammar; none belongs to a style.
_SYNONYM_PROMPT = "Synonyms:\nhuge - large\nbegan - started\nrapidly - quickly\nkids - children\n{} -"
_ANTONYM_PROMPT = "Antonyms:\nhigh - low\nopened - closed\nlikely - unlikely\nwins - loses\n{} -"
_MAX_WORDS = 6000
# How much further toward the target a counterpart must lean than its word does, in log-odds of frequency.
_MIN_SHIFT = 0.7
# A counterpart's score adds these up: the teacher's log-probability, a cosine, and the log of its frequency.
_TEACHER_WEIGHT, _LIKENESS_WEIGHT, _FREQUENCY_WEIGHT = 0.8, 9.0, 0.2
_LEAST_ANSWER = -12.0  # so that the corpus can propose what the teacher did not think of
_CLEAR_LEAN = 0.8
# The odds that a word has no true counterpart, against which weak answers lose their probability.
_NONE = 0.1
# A first piece such as " bl" starts many words that the corpus lacks, so none may claim much of it.
_MAX_FRAGMENT_SHARE = -3.0


@torch.no_grad()
def find_counterparts(networks: Networks, teacher: Teacher, sentences: Sequence[Sequence[Sentence]]) -> None:
    vocabulary, table = networks.vocabulary, networks.counterparts
    words = [w for i, w in enumerate(vocabulary.words) if i in vocabulary.writable_ids and w not in FUNCTION_WORDS]
    words = words[:_MAX_WORDS]
    asked = torch.tensor([vocabulary.id_of(word) for word in words], device=networks.device)
    if networks.architecture.keeps_meaning:
        prompt, counters = _SYNONYM_PROMPT, [Counter(t.key for sentence in own for t in sentence) for own in sentences]
    else:
        prompt, counters = _ANTONYM_PROMPT, _counts_by_meaning(sentences)
    counts = torch.tensor([[counter[word] + 1.0 for word in words] for counter in counters], device=networks.device)
    lean = (counts / counts.sum(1, keepdim=True)).log().diff(dim=0)[0]  # [N], toward the second style

    answers = _answers(teacher, prompt, words, counts.sum(0))
    # True opposites name each other. That also ranks words which the teacher spells in several pieces.
    mutual = ((answers + answers.T) / 2).clamp(min=_LEAST_ANSWER)
    vectors = networks.language_model.words.weight[asked]
    vectors = functional.normalize(vectors - vectors.mean(0))
    frequency = (counts.sum(0) / counts.sum(0).mean()).log()
    strength = (_TEACHER_WEIGHT * mutual + _LIKENESS_WEIGHT * vectors @ vectors.T + _FREQUENCY_WEIGHT * frequency).exp()
    for target, sign in enumerate((-1, 1)):
        shifts = sign * (lean[None] - lean[:, None]) > _MIN_SHIFT
        best = (strength * shifts * torch.sigmoid(3 * (sign * lean - _CLEAR_LEAN))).topk(min(PER_WORD, len(words)))
        table.words[target, asked, : best.indices.shape[1]] = asked[best.indices].int()
        table.probabilities[target, asked, : best.indices.shape[1]] = best.values / (best.values.sum(1, True) + _NONE)


def _counts_by_meaning(sentences: Sequence[Sequence[Sentence]]) -> list[Counter[str]]:
    """Each style's word counts. "Impressed" is mostly met in complaints, but negated, so there it counts as praise."""
    counters: list[Counter[str]] = [Counter(), Counter()]
    for style, own in enumerate(sentences):
        for sentence in own:
            keys = [token.key for token in sentence]
            counters[style].update(outside_negation(keys))
            counters[1 - style].update(keys[end - 1] for _, end, _ in negated_predicates(keys))
    return counters


def _answers(teacher: Teacher, prompt: str, words: list[str], counts: Tensor) -> Tensor:
    """[N, N] log P(answer | word). Words with one first piece share its probability, by frequency."""
    spellings = teacher.pieces([f" {word}" for word in words])
    firsts = torch.tensor([pieces[0] for pieces in spellings], device=counts.device)
    whole = torch.tensor([len(pieces) == 1 for pieces in spellings], device=counts.device)
    claims = counts * torch.where(whole, 1.0, 0.05)
    shares = (claims / claims.new_zeros(int(firsts.max()) + 1).index_add(0, firsts, claims)[firsts]).log()
    shares = torch.where(whole, shares, shares.clamp(max=_MAX_FRAGMENT_SHARE))
    answers = torch.cat([rows[:, firsts] + shares for rows in teacher.next_pieces([prompt.format(w) for w in words])])
    # A teacher at a loss repeats the word, which says nothing of other words that start alike.
    return answers.masked_fill(firsts[:, None] == firsts, -torch.inf)
