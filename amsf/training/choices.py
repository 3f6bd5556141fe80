"""Turns a caller's choices into one set of settings."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from amsf.checkpoint.config import EditorConfig, read_config
from amsf.checkpoint.storage import locate
from amsf.checkpoint.variants import VARIANTS
from amsf.errors import AMSFError
from amsf.training.presets import METHODS, PRESETS
from amsf.training.settings import PHASES, Settings, with_changes

_GATE_LORA_RANK = 8
# At the full rate, a few pairs unsettle what a trained editor knows.
_INHERITED_RATE_SHARE = 0.5


def choose_settings(
    preset: str,
    method: str,
    parent: str | os.PathLike[str] | None,
    only: str | Sequence[str],
    config: str | os.PathLike[str] | Mapping[str, Any] | None,
    to: str | None,
    keep_meaning: bool,
    ablations: bool,
    seed: int | None,
) -> Settings:
    """The preset, then the method, then what follows from the parent, then `config`, then the other choices."""
    settings = METHODS[_one_of(METHODS, method, "method")](PRESETS[_one_of(PRESETS, preset, "preset")]())
    if parent:
        inherited = read_config(locate(parent))
        settings = replace(settings, parent=os.fspath(parent), architecture=inherited.architecture)
        if isinstance(inherited.editor, EditorConfig):
            slower = replace(settings.editor, learning_rate=settings.editor.learning_rate * _INHERITED_RATE_SHARE)
            settings = replace(settings, editor_shape=inherited.editor.shape, editor=slower)
    if config:
        settings = with_changes(settings, config if isinstance(config, Mapping) else Path(config))
    if keep_meaning:
        settings = replace(settings, architecture=replace(settings.architecture, keeps_meaning=True))
    gate = settings.architecture.gate
    if gate.projection_size is None and not gate.tuning.tuned_layers:
        # Eq. 1 as printed has no weights of its own, so the encoder is all that can learn.
        gate = replace(gate, tuning=replace(gate.tuning, tuned_layers=gate.tuning.depth, lora_rank=_GATE_LORA_RANK))
        settings = replace(settings, architecture=replace(settings.architecture, gate=gate))
    flags: dict[str, Any] = {
        "seed": seed,
        "only_target": to,
        "only": tuple(_one_of(PHASES, name, "phase") for name in ([only] if isinstance(only, str) else only)) or None,
        "ablations": tuple(VARIANTS) if ablations else None,
    }
    settings = replace(settings, **{name: value for name, value in flags.items() if value is not None})
    if "editor" in settings.only and not settings.with_editor:
        raise AMSFError(f"The method {method!r} has no editor phase.")
    if settings.ablations and not {"cloze", "styled"} <= {*settings.phases}:
        raise AMSFError("Ablations start the filler afresh, so they need the phases cloze and styled.")
    return settings


def _one_of(known: Collection[str], name: str, kind: str) -> str:
    if name not in list(known):
        raise AMSFError(f"There is no {kind} {name!r}. Use one of: {', '.join(known)}.")
    return name
