"""Everything that decides how a model is trained."""

from dataclasses import dataclass

from amsf.models.architecture import Architecture


@dataclass(frozen=True)
class Schedule:
    epochs: float
    max_sentences: int | None  # ends the phase sooner on a large corpus
    batch_size: int
    learning_rate: float


@dataclass(frozen=True)
class GateTraining:
    schedule: Schedule
    learnable_discriminator: bool
    printed_budget: bool  # Eq. 2 as printed, in place of a ceiling
    printed_adversary: bool  # Eq. 6 as printed, through soft gates
    alpha_range: tuple[float, float]  # each sentence draws its α from here
    discriminator_weight: float  # w_D
    gate_weight: float  # w_G
    budget_strength: float  # λ
    mask_price: float  # the evidence, in nats, that pays for a mask at the reference α


@dataclass(frozen=True)
class StyledTraining:
    schedule: Schedule
    printed_consistency: bool  # Eq. 14 as printed
    transfer_weight: float  # w₁
    diversity_weight: float  # w₂
    consistency_weight: float  # w₃
    anchor_weight: float  # 0 leaves Eq. 15 as printed
    beta: float


@dataclass(frozen=True)
class Settings:
    architecture: Architecture
    min_word_count: int
    max_words: int
    discriminator: Schedule
    gate: GateTraining
    cloze: Schedule
    styled: StyledTraining
    seed: int = 0
