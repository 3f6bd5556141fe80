"""A system's rewrites of a split: made by a model, or read from files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from amsf.errors import AMSFError
from amsf.tables.corpus import read_stem

if TYPE_CHECKING:  # scoring files needs no torch
    from amsf.model import AMSF

Sources = Mapping[str, Sequence[str]]  # by style; a test of one direction has one
Outputs = Sequence[Sequence[str]]  # each style's sources rewritten, in the same order


def directions(styles: Sequence[str], targets: Sequence[str], sources: Sources) -> dict[str, str]:
    """For each style of `sources` that a model of these `styles` and `targets` rewrites, its target."""
    opposites = {own.casefold(): other for own, other in zip(styles, reversed(styles), strict=True)}
    if not all(style.casefold() in opposites for style in sources):
        raise AMSFError(f"The model's styles are {list(styles)}, and the data's are {list(sources)}.")
    found = {style: opposites[style.casefold()] for style in sources if opposites[style.casefold()] in targets}
    if not found:
        raise AMSFError(f"The model only writes {targets[0]} text, and the data has no other.")
    return found


def model_outputs(model: "AMSF", sources: Sources, alpha: float | str, decoder: str) -> dict[str, list[str]]:
    """By source style, for the directions that the model offers."""
    return {
        style: [
            result.text for result in model.transfer_many(sources[style], to, alpha=alpha, decoder=decoder, top_k=0)
        ]
        for style, to in directions(model.styles, model.targets, sources).items()
    }


def read_peers(folder: Path, sources: Sources) -> dict[str, Outputs]:
    """Other systems' test outputs, from `folder/peers/NAME.STYLE.txt`."""
    names = sorted({path.name.partition(".")[0] for path in (folder / "peers").glob("*.txt")})
    return {name: read_outputs(folder / "peers" / name, sources) for name in names}


def read_outputs(stem: Path, sources: Sources) -> Outputs:
    """STEM.STYLE.txt holds the rewrites of that style's sources, line for line."""
    outputs = read_stem(stem, list(sources))
    for (style, own), lines in zip(sources.items(), outputs, strict=True):
        while len(lines) > len(own) and not lines[-1].strip():
            lines.pop()
        if len(lines) != len(own):
            raise AMSFError(f"{stem}.{style}.txt has {len(lines):,} lines, but there are {len(own):,} {style} sources.")
    return outputs


def save_outputs(stem: Path, sources: Sources, outputs: Outputs) -> None:
    paths = [Path(f"{stem}.{style}.txt") for style in sources]
    if taken := [path for path in paths if path.exists()]:
        raise AMSFError(f"{taken[0]} exists already. Give --save another stem.")
    stem.parent.mkdir(parents=True, exist_ok=True)
    for path, lines in zip(paths, outputs, strict=True):
        path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
