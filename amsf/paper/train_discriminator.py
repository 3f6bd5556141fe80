"""Phase 1: the discriminator learns the two styles (Eq. 3-5)."""

from collections.abc import Sequence

import torch
from torch import Tensor

from amsf.paper.discriminator import gated_embeddings
from amsf.paper.losses import discriminator_loss
from amsf.paper.networks import Networks
from amsf.paper.vocabulary import Batch
from amsf.text.sentences import Sentence
from amsf.training.batches import paired_batches
from amsf.training.loop import Losses, Phase
from amsf.training.schedules import Schedule

# Words are dropped at random, so that a masked sentence is nothing new to the discriminator.
_MAX_DROPOUT = 0.4


def labelled_batch(networks: Networks, step: Sequence[list[Sentence]]) -> tuple[Batch, Tensor]:
    styles = torch.tensor([0] * len(step[0]) + [1] * len(step[1]), device=networks.device)
    return networks.vocabulary.batch(step[0] + step[1]), styles


def train_discriminator(
    phase: Phase, networks: Networks, sentences: Sequence[Sequence[Sentence]], schedule: Schedule
) -> None:
    discriminator = networks.discriminator

    def losses(step: Sequence[list[Sentence]]) -> Losses:
        batch, styles = labelled_batch(networks, step)
        rates = _MAX_DROPOUT * torch.rand(len(styles), 1, device=phase.device)
        kept = torch.rand_like(batch.words, dtype=torch.float32) >= rates
        embeddings = gated_embeddings(discriminator.embed(batch), kept)
        return {"loss": discriminator_loss(discriminator(embeddings, batch.present), styles)}

    discriminator.train()
    steps = paired_batches(sentences, schedule, phase.rng())
    phase.optimise(networks.own_weights(discriminator), steps, losses, schedule.learning_rate)
    discriminator.eval()


@torch.no_grad()
def discriminator_accuracy(networks: Networks, sentences: Sequence[Sequence[Sentence]]) -> float:
    """The mean of the two styles' accuracies, so that 0.5 is chance whatever their sizes."""
    accuracies = []
    for style, own in enumerate(sentences):
        batches = (networks.vocabulary.batch(own[start : start + 256]) for start in range(0, len(own), 256))
        right = sum(int((networks.discriminator.classify(batch).argmax(1) == style).sum()) for batch in batches)
        accuracies.append(right / len(own))
    return sum(accuracies) / 2
