"""`amsf.evaluate`: models or output files, scored on a corpus folder."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from amsf.bundled import DEFAULT_MODEL
from amsf.errors import AMSFError
from amsf.evaluation.outputs import Outputs, Sources, model_outputs, read_outputs, save_outputs
from amsf.evaluation.report import Report, check_judge_has_text, score_systems
from amsf.tables.corpus import read_split

if TYPE_CHECKING:
    from amsf.model import AMSF

StrPath = str | os.PathLike[str]


def evaluate(
    data: StrPath,
    models: "AMSF | StrPath | Sequence[AMSF | StrPath] | Mapping[str, AMSF | StrPath]" = (),
    *,
    outputs: StrPath | Sequence[StrPath] = (),
    split: str = "test",
    alpha: float | str = "auto",
    decoder: str = "editor",
    device: str | None = None,
) -> pd.DataFrame:
    """Does what `amsf evaluate` does. `models` are loaded ones, names or folders; a dict gives them their labels.

    Returns a row for each score and system, with its `value`, a 95% interval from `low` to `high`, and `p`, of a paired
    test against the first system.
    """
    stems = [Path(stem) for stem in _several(outputs)]
    systems = report_on(Path(data), split, _labelled(models), stems, alpha, decoder, device).systems
    rows = {
        (name, system): asdict(own[name]) for name in next(iter(systems.values())) for system, own in systems.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["score", "system"])


def report_on(
    folder: Path,
    split: str,
    models: Mapping[str, "AMSF | StrPath"],
    stems: Sequence[Path],
    alpha: float | str,
    decoder: str,
    device: str | None,
    save: Path | None = None,
) -> Report:
    sources: Sources = read_split(folder, split, one_will_do=True)
    check_judge_has_text(folder, split)
    systems: dict[str, Outputs] = {}
    if models or not stems:
        sources, systems = _rewrites(models or {DEFAULT_MODEL: DEFAULT_MODEL}, sources, alpha, decoder, device)
    if save:
        save_outputs(save, sources, *systems.values())
    names = [stem.name for stem in stems]
    names = names if len({*names, *systems}) == len(names) + len(systems) else list(map(str, stems))
    systems |= {name: read_outputs(stem, sources) for name, stem in zip(names, stems, strict=True)}
    return score_systems(folder, split, sources, systems)


def _rewrites(
    models: Mapping[str, "AMSF | StrPath"], sources: Sources, alpha: float | str, decoder: str, device: str | None
) -> tuple[Sources, dict[str, Outputs]]:
    """A model that goes one way is compared in that direction alone, so there may be fewer sources."""
    from amsf.model import AMSF  # scoring files needs no torch

    loaded = {name: own if isinstance(own, AMSF) else AMSF.from_pretrained(own, device) for name, own in models.items()}
    outputs = {name: model_outputs(model, sources, alpha, decoder) for name, model in loaded.items()}
    sources = {style: texts for style, texts in sources.items() if all(style in own for own in outputs.values())}
    if not sources:
        raise AMSFError("These models go opposite ways, so they cannot be compared.")
    return sources, {name: [by_style[style] for style in sources] for name, by_style in outputs.items()}


def _labelled(models: Any) -> Mapping[str, "AMSF | StrPath"]:
    if isinstance(models, Mapping):
        return models
    return {
        os.fspath(model) if isinstance(model, str | os.PathLike) else f"model {number}": model
        for number, model in enumerate(_several(models), 1)
    }


def _several(given: Any) -> Sequence[Any]:
    return given if isinstance(given, list | tuple) else [given]
