"""Phase 4: each cloze model learns to fill the other style's sentences (Eq. 8-15)."""

import copy
from collections.abc import Sequence

import torch

from amsf.models.filler import Filler, without_sources
from amsf.models.networks import Networks
from amsf.text.sentences import Sentence
from amsf.training import losses as equations
from amsf.training.batches import paired_batches
from amsf.training.gate import draw_alphas, gate_masks
from amsf.training.loop import Losses, Phase
from amsf.training.settings import StyledTraining

_ALPHA_RANGE = (0.15, 0.3)


def train_styled(
    phase: Phase, networks: Networks, sentences: Sequence[Sequence[Sentence]], settings: StyledTraining
) -> None:
    shared = {id(networks.vocabulary): networks.vocabulary, id(networks.backbone): networks.backbone}
    cloze = copy.deepcopy(networks.filler, shared | networks.backbone.shared_weights)

    def losses(step: Sequence[list[Sentence]]) -> Losses:
        directions = [_losses(networks, cloze, own, 1 - style, settings) for style, own in enumerate(step)]
        total: Losses = {"loss": torch.zeros((), device=phase.device)}
        for direction in directions:
            total |= {name: total.get(name, 0) + value / 2 for name, value in direction.items()}
        return total

    networks.filler.train()
    networks.discriminator.train()  # cuDNN passes gradients through a GRU only in this mode
    steps = paired_batches(sentences, settings.schedule, phase.rng())
    phase.optimise(networks.own_weights(networks.filler), steps, losses, settings.schedule.learning_rate)
    networks.eval()


def _losses(
    networks: Networks, cloze: Filler, sentences: list[Sentence], target: int, settings: StyledTraining
) -> Losses:
    vocabulary, discriminator = networks.vocabulary, networks.discriminator
    batch = vocabulary.batch(sentences)
    masks, firsts = gate_masks(networks, batch, draw_alphas(len(sentences), *_ALPHA_RANGE, networks.device))
    if not masks.any():
        return {}
    logits = without_sources(networks.filler(batch, masks, target), batch.words[masks], firsts[masks])

    sharpened = equations.sharpened_probabilities(logits, settings.beta)
    fills = equations.expected_embeddings(sharpened, discriminator.word_embeddings())
    verdicts = discriminator(equations.with_fills(discriminator.embed(batch), masks, fills), batch.present)
    transfer = equations.transfer_loss(verdicts[masks.any(1)], target)
    diversity = equations.diversity_loss(logits)

    centre = vocabulary.embeddings.mean(0)  # BERT's embeddings share a direction that would swamp the cosines
    sources, words = networks.backbone.embed(batch.pieces[masks]) - centre, vocabulary.embeddings - centre
    if settings.printed_consistency:
        consistency = equations.consistency_loss(logits, sources, words, masks)
    else:
        consistency = equations.expected_distance_loss(logits, sources, words)

    weights = (settings.transfer_weight, settings.diversity_weight, settings.consistency_weight)
    loss = equations.styled_filling_loss(transfer, diversity, consistency, weights)
    if settings.anchor_weight:
        anchor = without_sources(cloze(batch, masks, target), batch.words[masks], firsts[masks])
        loss = loss + settings.anchor_weight * equations.anchor_loss(logits, anchor)
    return {"loss": loss, "transfer": transfer, "diversity": diversity, "consistency": consistency}
