"""Everything that decides how a model is trained."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, TypeAdapter, ValidationError

from amsf.errors import AMSFError
from amsf.models.architecture import Architecture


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


@dataclass(frozen=True)
class Settings:
    architecture: Architecture
    min_word_count: int
    max_words: Annotated[int, Field(ge=10)]
    discriminator: Schedule
    gate: GateTraining
    cloze: Schedule
    language: Schedule
    teacher: str  # a causal language model, by Hub id or folder
    pairs: PositiveInt  # how many sentences the search rewrites for the editor, at most
    editor: Schedule
    styled: StyledTraining
    seed: int = 0
    parent: str | None = None  # a model to start from, which must have this architecture
    only_target: str | None = None  # the one style to write; None learns both ways
    ablations: tuple[Literal["diversity", "consistency", "masks"], ...] = ()  # the studies to train variants for


def with_changes(settings: Settings, path: Path) -> Settings:
    """`settings`, with those replaced that the JSON file at `path` names."""
    try:
        changes = json.loads(path.read_bytes(), parse_constant=int)  # which refuses NaN and Infinity
    except ValueError as error:
        raise AMSFError(f"{path} is not JSON: {error}.") from error
    try:
        return TypeAdapter(Settings).validate_python(_merged(asdict(settings), changes, f"{path}"))
    except ValidationError as error:
        first = error.errors()[0]
        raise AMSFError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error


def _merged(known: dict[str, Any], changes: Any, where: str) -> dict[str, Any]:
    if not isinstance(changes, dict):
        raise AMSFError(f"{where} must be a JSON object with some of: {', '.join(known)}.")
    if unknown := changes.keys() - known.keys():
        raise AMSFError(f"{where} has no setting {min(unknown)!r}. It has: {', '.join(known)}.")
    return known | {
        name: _merged(known[name], value, f"{where}: {name}") if isinstance(known[name], dict) else value
        for name, value in changes.items()
    }
