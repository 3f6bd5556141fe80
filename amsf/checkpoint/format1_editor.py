"""The editor of a format-1 checkpoint: a BERT tagger that keeps, deletes or replaces each word. It is only ever read.

Shapes: B sentences, T tokens, V words in the vocabulary, A actions.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from amsf.paper.architecture import Tuning
from amsf.paper.encoder import Encoder
from amsf.paper.filler import FORBIDDEN, WordHead
from amsf.paper.masking import Plan
from amsf.paper.networks import Networks
from amsf.paper.rewrite import Rewrite, filled, judged_by_margin
from amsf.paper.scoring import in_batches, margins
from amsf.results import Candidate

# All of these are part of the format.
_KEEP, _DELETE, _OTHER_WORD, _FIRST_PHRASE = range(4)
_NOTHING, _SAME, _STEM = -1, -2, -3  # a phrase is vocabulary ids and these
_PHRASE_LENGTH, _ACTION_WIDTH, _COUNTERPARTS = 3, 256, 12
_HEAD_WEIGHT, _COUNTERPART_FLOOR = 0.5, 0.005


@dataclass(frozen=True)
class TaggerShape:
    editor: Tuning
    phrases: int


class Tagger(nn.Module):
    def __init__(self, networks: Networks, shape: TaggerShape) -> None:
        super().__init__()
        vocabulary, width = networks.vocabulary, networks.backbone.width
        self.encoder = Encoder(networks.backbone, shape.editor)
        self.targets = nn.Parameter(torch.zeros(2, width))
        self.action_head = nn.Sequential(
            nn.Linear(width, _ACTION_WIDTH), nn.GELU(), nn.Linear(_ACTION_WIDTH, 2 * (_FIRST_PHRASE + shape.phrases))
        )
        self.word_head = WordHead(vocabulary, networks.architecture.word_correction_size)
        self.word_priors = nn.Parameter(torch.zeros(2, len(vocabulary)))
        self.counterpart_weight = nn.Parameter(torch.ones(()))
        self.phrases = nn.Parameter(torch.zeros(shape.phrases, _PHRASE_LENGTH, dtype=torch.long), requires_grad=False)
        self.to(networks.device).eval().requires_grad_(False)
        size = (2, len(vocabulary), _COUNTERPARTS)  # in a file of their own: each word's opposites, by target
        self.counterparts = {
            "words": torch.zeros(size, dtype=torch.long, device=networks.device),
            "probabilities": torch.zeros(size, device=networks.device),
        }

    def decode(self, networks: Networks, plans: Sequence[Plan], alpha: float | None, top_k: int) -> list[Rewrite]:
        def run(indices: list[int]) -> list[dict[int, tuple[Candidate, ...]]]:
            batch = networks.vocabulary.batch([plans[index].reading.tokens for index in indices])
            states = self.encoder(batch.pieces) + self.targets[[plans[index].target for index in indices], None]
            return [self._offers(networks, plans[i], row, alpha, top_k) for i, row in zip(indices, states, strict=True)]

        offers = in_batches([plan.reading.tokens for plan in plans], run)
        fills = [
            {p: plan.fresh([offer.text for offer in row])[0] for p, row in found.items()}
            | {p: t for p, t in plan.overrides.items() if t is not None}
            for plan, found in zip(plans, offers, strict=True)
        ]
        after = margins(networks, [filled(plan.reading.keys, fills[index]) for index, plan in enumerate(plans)])
        return [judged_by_margin(plan, fills[i], offers[i], after[i]) for i, plan in enumerate(plans)]

    def _offers(
        self, networks: Networks, plan: Plan, states: Tensor, alpha: float | None, top_k: int
    ) -> dict[int, tuple[Candidate, ...]]:
        """states: [T, width]. With α auto, it masks the words that it would rather change, or else one."""
        vocabulary, target = networks.vocabulary, plan.target
        actions = self.action_head(states).unflatten(-1, (2, -1))[:, target].float().softmax(-1).tolist()  # [T, A]
        surest = sorted(plan.masks(alpha) if alpha is not None else plan.entries, key=lambda p: actions[p][_KEEP])
        changed = {*surest[:1], *(p for p in surest if actions[p][_KEEP] < 0.5), *plan.overrides}
        offers = {}
        for position in changed if alpha is None else surest:
            word, action = plan.reading.keys[position], actions[position]
            found = {"": action[_DELETE]} if position in changed else {word: action[_KEEP]}
            for phrase, probability in zip(self.phrases.tolist(), action[_FIRST_PHRASE:], strict=True):
                parts = [part for part in phrase if part != _NOTHING]
                if parts and _STEM not in parts:
                    found[" ".join(word if part == _SAME else vocabulary.words[part] for part in parts)] = probability
            best = self._words(states[position], vocabulary.id_of(word), target).topk(min(top_k + 1, len(vocabulary)))
            for other, probability in zip(best.indices.tolist(), best.values.tolist(), strict=True):
                found.setdefault(vocabulary.words[other], action[_OTHER_WORD] * probability)
            ranked = sorted(found.items(), key=lambda item: -item[1])
            offers[position] = tuple(Candidate(text, probability) for text, probability in ranked[: top_k + 1])
        return offers

    def _words(self, state: Tensor, source: int, target: int) -> Tensor:
        """[V] probabilities of the word that replaces `source`."""
        boosts = (self.counterparts["probabilities"][target, source] / _COUNTERPART_FLOOR).log1p()
        logits = _HEAD_WEIGHT * self.word_head(state[None])[0] + self.word_priors[target]
        logits = logits.scatter_add(0, self.counterparts["words"][target, source], self.counterpart_weight * boosts)
        logits[source] = FORBIDDEN
        return logits.softmax(-1)
