"""Everything that decides how a model is trained."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveInt, TypeAdapter, ValidationError

from amsf.editor.network import EditorShape
from amsf.errors import AMSFError
from amsf.paper.architecture import Architecture
from amsf.training.schedules import GateTraining, Schedule, StyledTraining

PHASES = ("discriminator", "gate", "cloze", "styled", "editor")
# These shaped format 1's editor. A file that names them still works.
_RETIRED = {"language", "teacher", "language_embedding_size", "language_hidden_size", "phrases", "editor"}


@dataclass(frozen=True)
class Settings:
    architecture: Architecture
    min_word_count: int
    max_words: Annotated[int, Field(ge=10)]
    discriminator: Schedule
    gate: GateTraining
    cloze: Schedule
    styled: StyledTraining
    editor_shape: EditorShape
    editor: Schedule
    pairs: PositiveInt  # how many sentences of an unpaired corpus are rewritten for the editor, at most
    unchanged_share: Annotated[float, Field(ge=0, le=1)]  # of the rewrites, shown again as texts to leave alone
    bundled_start: bool = True  # the editor starts from a bundled one, if that has much the same styles
    seed: int = 0
    parent: str | None = None  # a model to start from, which must have this architecture
    only: tuple[Literal["discriminator", "gate", "cloze", "styled", "editor"], ...] = ()  # the rest is the parent's
    with_editor: bool = True
    only_target: str | None = None  # the one style to write; None learns both ways
    ablations: tuple[Literal["diversity", "consistency", "masks"], ...] = ()  # the studies to train variants for

    @property
    def phases(self) -> tuple[str, ...]:
        return tuple(
            name for name in PHASES if name in (self.only or PHASES) and (self.with_editor or name != "editor")
        )


def with_changes(settings: Settings, config: Path | Mapping[str, Any]) -> Settings:
    """`settings`, with those replaced that `config`, or the JSON file there, names."""
    path = config if isinstance(config, Path) else "config"
    try:
        content = config.read_bytes() if isinstance(config, Path) else json.dumps(config)
        changes = json.loads(content, parse_constant=int)  # which refuses NaN and Infinity
    except (ValueError, TypeError) as error:
        raise AMSFError(f"{path} is not JSON: {error}.") from error
    try:
        return TypeAdapter(Settings).validate_python(_merged(asdict(settings), changes, f"{path}"))
    except ValidationError as error:
        first = error.errors()[0]
        raise AMSFError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error


def _merged(known: dict[str, Any], changes: Any, where: str) -> dict[str, Any]:
    if not isinstance(changes, dict):
        raise AMSFError(f"{where} must be a JSON object with some of: {', '.join(known)}.")
    if unknown := changes.keys() - known.keys() - _RETIRED:
        raise AMSFError(f"{where} has no setting {min(unknown)!r}. It has: {', '.join(known)}.")
    return known | {
        name: _merged(known[name], value, f"{where}: {name}") if isinstance(known[name], dict) else value
        for name, value in changes.items()
        if name in known
    }
