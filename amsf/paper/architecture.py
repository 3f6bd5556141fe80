"""The sizes and thresholds that a checkpoint must record for its weights to be used again."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    """How much of the backbone a network reads, and how much of that it may change."""

    depth: int  # layers read, from the bottom
    tuned_layers: int  # of those, how many are trained, from the top
    lora_rank: int | None  # None trains the weights themselves, in a copy


@dataclass(frozen=True)
class GateShape:
    tuning: Tuning
    projection_size: int | None  # None is Eq. 1 as printed
    alpha_slope: float  # how far every logit falls when α grows by a factor of e
    cut: float  # at the reference α, a word that scores under this is masked
    neutral_cut: float  # a sentence with no score under this is neutral
    neutral_slope: float  # how far that cut rises for each nat by which the discriminator is sure


@dataclass(frozen=True)
class Architecture:
    backbone: str
    embedding_size: int  # of the discriminator
    gru_size: int
    gate: GateShape
    filler: Tuning
    word_correction_size: int  # rank of the output head's learnt correction
    keeps_meaning: bool = False  # the styles say one thing in two ways (toxic, neutral), and are not opposites
    auto_margin: float = 2.0  # α auto adds masks until the discriminator gives the target these log-odds
