"""Phase 3: each style's cloze model learns to put back what the gate hides in that style (Eq. 7)."""

from collections.abc import Sequence

import torch

from amsf.paper.losses import cloze_loss
from amsf.paper.networks import Networks
from amsf.paper.train_gate import draw_alphas, gate_masks
from amsf.text.sentences import Sentence
from amsf.training.batches import paired_batches
from amsf.training.loop import Losses, Phase
from amsf.training.schedules import Schedule

_ALPHA_RANGE = (0.1, 0.45)
# A user may force any word masked, so some plain words are hidden too.
_RANDOM_MASKS = 0.05


def train_cloze(phase: Phase, networks: Networks, sentences: Sequence[Sequence[Sentence]], schedule: Schedule) -> None:
    vocabulary, filler = networks.vocabulary, networks.filler

    def losses(step: Sequence[list[Sentence]]) -> Losses:
        loss = torch.zeros((), device=phase.device)
        for style in phase.targets:
            own = step[style]
            batch = vocabulary.batch(own)
            masks, _ = gate_masks(networks, batch, draw_alphas(len(own), *_ALPHA_RANGE, phase.device))
            masks |= torch.rand_like(masks, dtype=torch.float32) < _RANDOM_MASKS
            masks &= vocabulary.writable[batch.words]
            if masks.any():
                loss = loss + cloze_loss(filler(batch, masks, style), batch.words[masks]) / len(phase.targets)
        return {"loss": loss}

    filler.train()
    steps = paired_batches(sentences, schedule, phase.rng())
    phase.optimise(networks.own_weights(filler), steps, losses, schedule.learning_rate)
    filler.eval()
