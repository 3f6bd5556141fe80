"""What each variant for the studies changes, and the training of those that mask."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

import torch
from torch import nn

from amsf.checkpoint.variants import DIVERSITY_WEIGHTS, VARIANTS, new_variant
from amsf.paper.losses import discriminator_loss
from amsf.paper.maskers import AttentionMasker, FrequencyMasker
from amsf.paper.networks import Networks
from amsf.paper.train_discriminator import labelled_batch
from amsf.paper.train_gate import train_gate
from amsf.paper.vocabulary import UNKNOWN
from amsf.text.sentences import Sentence
from amsf.training.batches import paired_batches
from amsf.training.loop import Losses, Phase
from amsf.training.schedules import Schedule, StyledTraining
from amsf.training.settings import Settings

_ATTENTION_LEARNING_RATE = 1e-3
_GATE_EPOCHS = 10


def filler_variants(settings: Settings) -> dict[str, StyledTraining]:
    ours = settings.styled
    printed = ours.as_printed()
    variants = {"filler-printed": printed, "filler-no-consistency": replace(ours, consistency_weight=0.0)}
    for weight in DIVERSITY_WEIGHTS:
        variants[f"filler-diversity-{weight:g}"] = replace(ours, diversity_weight=weight)
        variants[f"filler-printed-diversity-{weight:g}"] = replace(printed, diversity_weight=weight)
    return {name: own for name, own in variants.items() if any(name in VARIANTS[s] for s in settings.ablations)}


def train_maskers(
    phase: Callable[[str], Phase],
    networks: Networks,
    sentences: Sequence[Sequence[Sentence]],
    settings: Settings,
) -> dict[str, nn.Module]:
    # An inherited gate may be left as it is, with no epochs, but its rivals start from nothing.
    schedule = replace(settings.gate.schedule, epochs=settings.gate.schedule.epochs or _GATE_EPOCHS)
    ours = replace(settings.gate, schedule=schedule)
    gates = {"gate-learnable": ours.weighed(learnable=True), "gate-printed": ours.as_printed()}
    trained: dict[str, nn.Module] = {}
    for name, own in gates.items():
        torch.manual_seed(settings.seed)
        trained[name] = new_variant(networks, name)
        train_gate(phase(name), networks.with_part("gate", trained[name]), sentences, own)
    torch.manual_seed(settings.seed)
    trained["attention"] = _train_attention(phase("attention"), networks, sentences, schedule)
    trained["frequency"] = _count_frequencies(networks, sentences)
    return trained


def _train_attention(
    phase: Phase, networks: Networks, sentences: Sequence[Sequence[Sentence]], schedule: Schedule
) -> AttentionMasker:
    masker = cast(AttentionMasker, new_variant(networks, "attention"))

    def losses(step: Sequence[list[Sentence]]) -> Losses:
        batch, styles = labelled_batch(networks, step)
        verdicts, _ = masker(batch)
        return {"loss": discriminator_loss(verdicts, styles), "accuracy": (verdicts.argmax(1) == styles).float().mean()}

    # Only a head over frozen layers can take the higher rate.
    rate = schedule.learning_rate if networks.architecture.gate.tuning.tuned_layers else _ATTENTION_LEARNING_RATE
    phase.optimise(networks.own_weights(masker.train()), paired_batches(sentences, schedule, phase.rng()), losses, rate)
    return masker.eval()


def _count_frequencies(networks: Networks, sentences: Sequence[Sequence[Sentence]]) -> FrequencyMasker:
    masker = cast(FrequencyMasker, new_variant(networks, "frequency"))
    counters = [Counter(token.key for sentence in own for token in sentence) for own in sentences]
    counts = torch.tensor([[counter[word] + 1.0 for word in networks.vocabulary.words] for counter in counters])
    masker.log_ratios[:] = (counts / counts.sum(1, keepdim=True)).log().diff(dim=0)[0]
    masker.log_ratios[UNKNOWN] = 0
    return masker
