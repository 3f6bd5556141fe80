"""Phase 4: each cloze model learns to fill the other style's sentences (Eq. 8-15).

The ablated fillers learn from the same batches and the same masks, so they differ by their losses alone.
Shapes: B sentences, T tokens, S masked slots in the batch, V words in the vocabulary, E embedding size.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from amsf.errors import AMSFError
from amsf.paper import losses as equations
from amsf.paper.filler import Filler, without_sources
from amsf.paper.networks import Networks
from amsf.paper.scoring import TELLING_LEAN
from amsf.paper.train_gate import draw_alphas, gate_masks
from amsf.paper.vocabulary import Batch
from amsf.text.sentences import Sentence
from amsf.training.batches import paired_batches
from amsf.training.loop import Losses, Phase
from amsf.training.schedules import StyledTraining

_ALPHA_RANGE = (0.15, 0.3)
_ENOUGH_TALLY = 3.0


@dataclass(frozen=True)
class Slots:
    """One batch's masks, as a caller's own loss sees them."""

    logits: Tensor  # [S, V]
    sources: Tensor  # [S] the hidden words, as indices into `words`
    words: Sequence[str]  # [V]
    embeddings: Tensor  # [V, width] the backbone's, centred and of unit length
    target: int


ExtraLoss = Callable[[Slots], Tensor]


@dataclass(frozen=True)
class _Frozen:
    discriminator_words: Tensor  # [V, E], the v_j of Eq. 10
    leans: Tensor  # [V] the discriminator's log-odds of the second style, for each word alone
    centre: Tensor
    directions: Tensor  # [V, width] unit vectors of the words, for Eq. 14
    extra_loss: ExtraLoss | None


@dataclass(frozen=True)
class _Masked:
    batch: Batch
    masks: Tensor  # [B, T]
    firsts: Tensor  # [B, T] each sentence's most stylistic word, which must change
    target: int
    trunk: Tensor

    def logits(self, filler: Filler) -> Tensor:
        """[S, V]"""
        logits = filler(self.batch, self.masks, self.target, self.trunk)
        return without_sources(logits, self.batch.words[self.masks], self.firsts[self.masks])


def train_styled(
    phase: Phase,
    networks: Networks,
    sentences: Sequence[Sequence[Sentence]],
    settings: StyledTraining,
    variants: Mapping[str, StyledTraining],
    extra_loss: ExtraLoss | None = None,
) -> dict[str, Filler]:
    """Trains `networks.filler`, and returns a filler for each of `variants`."""
    centre = networks.vocabulary.embeddings.mean(0)  # BERT's embeddings share a direction that would swamp cosines
    directions = functional.normalize(networks.vocabulary.embeddings - centre)
    leans, cloze = centre.new_tensor(networks.leans), networks.copy_of(networks.filler)
    frozen = _Frozen(networks.discriminator.word_embeddings(), leans, centre, directions, extra_loss)
    train = partial(_train_together, networks, sentences, frozen, cloze)
    ablated = {name: networks.copy_of(cloze) for name in variants}
    others = {name: (ablated[name], variant) for name, variant in variants.items()}
    if networks.architecture.filler.lora_rank is not None:  # adapters are small, and share most of a pass
        train(phase, (networks.filler, settings), others)
        return ablated
    # Whole BERTs, with their gradients and moments, fit a GPU only one at a time.
    train(phase, (networks.filler, settings), {})
    for name, learner in others.items():
        train(replace(phase, name=name, twin_of=phase.name), learner, {})
    return ablated


def _train_together(
    networks: Networks,
    sentences: Sequence[Sequence[Sentence]],
    frozen: _Frozen,
    cloze: Filler,
    phase: Phase,
    first: tuple[Filler, StyledTraining],
    others: Mapping[str, tuple[Filler, StyledTraining]],
) -> None:
    """The losses shown are those of `first`."""
    shown, settings = first

    def losses(step: Sequence[list[Sentence]]) -> Losses:
        total: Losses = {"loss": torch.zeros((), device=phase.device)}
        batches = {target: networks.vocabulary.batch(step[1 - target]) for target in phase.targets}
        for target, batch in batches.items():
            masks, firsts = gate_masks(networks, batch, draw_alphas(len(batch.words), *_ALPHA_RANGE, phase.device))
            if masks.any():
                masked = _Masked(batch, masks, firsts, target, cloze.trunk(batch, masks))
                anchor = masked.logits(cloze)
                own = _losses(networks, frozen, masked, masked.logits(shown), anchor, settings)
                for filler, variant in others.values():
                    other = _losses(networks, frozen, masked, masked.logits(filler), anchor, variant)["loss"]
                    own["loss"] = own["loss"] + other - other.detach()  # its gradient, with the shown loss unchanged
                total |= {name: total.get(name, 0) + value / len(batches) for name, value in own.items()}
        return total

    weights = networks.own_weights(shown.train())
    for name, (filler, _) in others.items():
        weights |= {f"{name}/{part}": weight for part, weight in networks.own_weights(filler.train()).items()}
    networks.discriminator.train()  # cuDNN passes gradients through a GRU only in this mode
    steps = paired_batches(sentences, settings.schedule, phase.rng())
    phase.optimise(weights, steps, losses, settings.schedule.learning_rate)
    networks.eval()


def _losses(
    networks: Networks, frozen: _Frozen, masked: _Masked, logits: Tensor, anchor: Tensor, settings: StyledTraining
) -> Losses:
    discriminator, batch, masks, target = networks.discriminator, masked.batch, masked.masks, masked.target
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
        loss = loss + settings.anchor_weight * equations.anchor_loss(logits, anchor)
    if settings.tally_weight and not networks.architecture.keeps_meaning:
        leans = frozen.leans if target else -frozen.leans
        kept = leans[batch.words] * (batch.present & ~masks)
        kept_leans = (kept * (kept.abs() > TELLING_LEAN)).sum(1)
        loss = loss + settings.tally_weight * equations.tally_loss(logits, leans, kept_leans, masks, _ENOUGH_TALLY)
    terms = {"transfer": transfer, "diversity": diversity, "consistency": consistency}
    if frozen.extra_loss:
        extra = frozen.extra_loss(
            Slots(logits, batch.words[masks], networks.vocabulary.words, frozen.directions, target)
        )
        if not isinstance(extra, Tensor) or extra.ndim:
            raise AMSFError("extra_loss must return a tensor of one number, such as a mean over the slots.")
        loss, terms["extra"] = loss + extra, extra
    return {"loss": loss} | terms
