"""Phase 8: each cloze model learns to fill the other style's sentences (Eq. 8-15)."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from amsf.models.filler import Filler, without_sources
from amsf.models.networks import Networks
from amsf.text.sentences import Sentence
from amsf.training import losses as equations
from amsf.training.batches import paired_batches
from amsf.training.gate import draw_alphas, gate_masks
from amsf.training.loop import Losses, Phase
from amsf.training.settings import StyledTraining
from amsf.transfer.ranking import ENOUGH_TALLY, TELLING_LEAN
from amsf.transfer.scoring import margins

_ALPHA_RANGE = (0.15, 0.3)


@dataclass(frozen=True)
class _Frozen:
    cloze: Filler
    discriminator_words: Tensor  # [V, E], the v_j of Eq. 10
    leans: Tensor  # [V] the discriminator's log-odds of the second style, for each word alone
    centre: Tensor
    directions: Tensor  # [V, width] unit vectors of the words, for Eq. 14


def train_styled(
    phase: Phase, networks: Networks, sentences: Sequence[Sequence[Sentence]], settings: StyledTraining
) -> None:
    shared = {id(networks.vocabulary): networks.vocabulary, id(networks.backbone): networks.backbone}
    cloze = copy.deepcopy(networks.filler, shared | networks.backbone.shared_weights)
    centre = networks.vocabulary.embeddings.mean(0)  # BERT's embeddings share a direction that would swamp cosines
    directions = functional.normalize(networks.vocabulary.embeddings - centre)
    leans = centre.new_tensor(margins(networks, [(word,) for word in networks.vocabulary.words]))
    frozen = _Frozen(cloze, networks.discriminator.word_embeddings(), leans, centre, directions)

    def losses(step: Sequence[list[Sentence]]) -> Losses:
        total: Losses = {"loss": torch.zeros((), device=phase.device)}
        for style, own in enumerate(step):
            direction = _losses(networks, frozen, own, 1 - style, settings)
            total |= {name: total.get(name, 0) + value / 2 for name, value in direction.items()}
        return total

    networks.filler.train()
    networks.discriminator.train()  # cuDNN passes gradients through a GRU only in this mode
    steps = paired_batches(sentences, settings.schedule, phase.rng())
    phase.optimise(networks.own_weights(networks.filler), steps, losses, settings.schedule.learning_rate)
    networks.eval()


def _losses(
    networks: Networks, frozen: _Frozen, sentences: list[Sentence], target: int, settings: StyledTraining
) -> Losses:
    vocabulary, discriminator = networks.vocabulary, networks.discriminator
    batch = vocabulary.batch(sentences)
    masks, firsts = gate_masks(networks, batch, draw_alphas(len(sentences), *_ALPHA_RANGE, networks.device))
    if not masks.any():
        return {}
    logits = without_sources(networks.filler(batch, masks, target), batch.words[masks], firsts[masks])

    sharpened = equations.sharpened_probabilities(logits, settings.beta)
    fills = equations.expected_embeddings(sharpened, frozen.discriminator_words)
    verdicts = discriminator(equations.with_fills(discriminator.embed(batch), masks, fills), batch.present)
    transfer = equations.transfer_loss(verdicts[masks.any(1)], target)
    diversity = equations.diversity_loss(logits)

    sources = functional.normalize(networks.backbone.embed(batch.pieces[masks]) - frozen.centre)
    if settings.printed_consistency:
        consistency = equations.consistency_loss(logits, sources, frozen.directions, masks)
    else:
        consistency = equations.expected_distance_loss(logits, sources, frozen.directions)

    weights = (settings.transfer_weight, settings.diversity_weight, settings.consistency_weight)
    loss = equations.styled_filling_loss(transfer, diversity, consistency, weights)
    if settings.anchor_weight:
        anchor = without_sources(frozen.cloze(batch, masks, target), batch.words[masks], firsts[masks])
        loss = loss + settings.anchor_weight * equations.anchor_loss(logits, anchor)
    if settings.tally_weight:
        leans = frozen.leans if target else -frozen.leans
        kept = leans[batch.words] * (batch.present & ~masks)
        kept_leans = (kept * (kept.abs() > TELLING_LEAN)).sum(1)
        loss = loss + settings.tally_weight * equations.tally_loss(logits, leans, kept_leans, masks, ENOUGH_TALLY)
    return {"loss": loss, "transfer": transfer, "diversity": diversity, "consistency": consistency}
