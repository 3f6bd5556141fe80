"""Phase 2: the gate learns to hide a sentence's style from the discriminator (Eq. 1, 2, 6).

Shapes: B sentences, T tokens.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.func import functional_call

from amsf.paper import losses as equations
from amsf.paper.discriminator import Discriminator, gated_embeddings
from amsf.paper.gate import REFERENCE_ALPHA
from amsf.paper.networks import Networks
from amsf.paper.train_discriminator import labelled_batch
from amsf.paper.vocabulary import Batch
from amsf.text.sentences import Sentence
from amsf.training.batches import paired_batches
from amsf.training.loop import Losses, Phase
from amsf.training.schedules import GateTraining

_TEMPERATURE = 0.1


def draw_alphas(count: int, low: float, high: float, device: torch.device) -> Tensor:
    return torch.empty(count, device=device).uniform_(math.log(low), math.log(high)).exp()


@torch.no_grad()
def word_evidence(discriminator: Discriminator, batch: Batch, kept: Tensor) -> Tensor:
    """[B, T]: how far the discriminator's log-odds move when one word's gate is flipped in `kept` [B, T]."""
    length = kept.shape[1]
    flips = torch.eye(length + 1, length, dtype=torch.bool, device=kept.device)  # the last row flips none
    margins = discriminator.under_gates(batch, kept[:, None] ^ flips).float().diff()[..., 0]  # [B, T + 1]
    return (margins[:, :-1] - margins[:, -1:]).abs() * batch.editable


def train_gate(
    phase: Phase, networks: Networks, sentences: Sequence[Sequence[Sentence]], settings: GateTraining
) -> None:
    gate = networks.gate
    weights = networks.own_weights(gate)
    # A learnable adversary is a copy: the later phases need the discriminator as it was.
    adversary = networks.copy_of(networks.discriminator).train()
    if settings.learnable_discriminator:
        weights |= dict(adversary.named_parameters(prefix="adversary"))
    budget_loss = equations.gate_budget_loss if settings.printed_budget else equations.gate_ceiling_loss

    def losses(step: Sequence[list[Sentence]]) -> Losses:
        batch, styles = labelled_batch(networks, step)
        alphas = draw_alphas(len(styles), *settings.alpha_range, phase.device)
        logits = gate.logits_at(gate(batch), alphas)
        gates = logits.sigmoid()
        kept = torch.rand_like(gates) < gates
        if settings.printed_adversary:
            frozen = {name: weight.detach() for name, weight in adversary.named_parameters()}
            embeddings = gated_embeddings(adversary.embed(batch).detach(), gates)
            hidden = equations.discriminator_loss(
                functional_call(adversary, frozen, (embeddings, batch.present)), styles
            )
        else:
            # Squared, so that a word which sometimes decides the style outranks a topic that always leans a little.
            evidence = word_evidence(adversary, batch, kept).square() / 2
            hidden = equations.concealment(
                logits, evidence, settings.mask_price * REFERENCE_ALPHA / alphas, _TEMPERATURE
            )
        budget = budget_loss(gates, batch.word_counts, alphas, settings.budget_strength)
        loss = equations.adversarial_loss(hidden, budget, settings.discriminator_weight, settings.gate_weight)
        if settings.learnable_discriminator:
            loss = loss + equations.discriminator_loss(adversary.under_gates(batch, kept[:, None])[:, 0], styles)
        return {"loss": loss, "masks": (1 - gates).sum(1).mean()}

    gate.train()
    steps = paired_batches(sentences, settings.schedule, phase.rng())
    phase.optimise(weights, steps, losses, settings.schedule.learning_rate)
    gate.eval()


@torch.no_grad()
def gate_masks(networks: Networks, batch: Batch, alphas: Tensor) -> tuple[Tensor, Tensor]:
    """The trained gate's masks [B, T] at `alphas` [B], and among them each sentence's first."""
    gate = networks.gate
    scores = gate(batch)
    margins = networks.discriminator.classify(batch).diff()[:, 0].tolist()
    entries = torch.full(scores.shape, math.inf)
    for row, (own, word_count) in enumerate(zip(scores.tolist(), batch.word_counts.tolist(), strict=True)):
        if min(own) < gate.neutral_cut(margins[row]):
            for position, entry in gate.entry_alphas(dict(enumerate(own)), word_count).items():
                entries[row, position] = entry
    entries = entries.to(scores.device)
    return entries <= alphas[:, None], entries == 0
