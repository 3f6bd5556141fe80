"""The settings of single phases."""

from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

# The paper gives no λ. At the `cpu` preset's, Eq. 2 drowns the printed Eq. 6.
PRINTED_BUDGET_STRENGTH = 0.002


@dataclass(frozen=True)
class Schedule:
    epochs: NonNegativeFloat  # 0 leaves an inherited network as it is
    max_sentences: PositiveInt | None  # ends the phase sooner on a large corpus
    batch_size: Annotated[int, Field(ge=2)]
    learning_rate: PositiveFloat


@dataclass(frozen=True)
class GateTraining:
    schedule: Schedule
    learnable_discriminator: bool
    printed_budget: bool  # Eq. 2 as printed, in place of a ceiling
    printed_adversary: bool  # Eq. 6 as printed, through soft gates
    alpha_range: tuple[PositiveFloat, PositiveFloat]  # each sentence draws its α from here
    discriminator_weight: NonNegativeFloat  # w_D
    gate_weight: NonNegativeFloat  # w_G
    budget_strength: float  # λ
    mask_price: float  # the evidence that pays for a mask at the reference α

    def weighed(self, learnable: bool) -> "GateTraining":
        """With section 4.3's w_D and w_G for that kind of discriminator."""
        w_d, w_g = (2.0, 0.6) if learnable else (0.1, 1.5)
        return replace(self, learnable_discriminator=learnable, discriminator_weight=w_d, gate_weight=w_g)

    def as_printed(self) -> "GateTraining":
        printed = replace(self, printed_budget=True, printed_adversary=True, budget_strength=PRINTED_BUDGET_STRENGTH)
        return printed.weighed(self.learnable_discriminator)


@dataclass(frozen=True)
class StyledTraining:
    schedule: Schedule
    printed_consistency: bool  # Eq. 14 as printed
    transfer_weight: NonNegativeFloat  # w₁
    diversity_weight: NonNegativeFloat  # w₂
    consistency_weight: NonNegativeFloat  # w₃
    anchor_weight: NonNegativeFloat  # with this and the next at 0, Eq. 15 is as printed
    tally_weight: NonNegativeFloat
    beta: PositiveFloat

    def as_printed(self) -> "StyledTraining":
        return replace(self, printed_consistency=True, anchor_weight=0.0, tally_weight=0.0)
