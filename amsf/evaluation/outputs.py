"""A system's rewrites of a split: made by a model, or read from files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from amsf.errors import AMSFError
from amsf.tables.corpus import read_stem

Outputs = Sequence[Sequence[str]]  # the first style's sources rewritten, then the second's


def model_outputs(
    name: str, device: str | None, sources: Mapping[str, Sequence[str]], alpha: float | str, decoder: str
) -> Outputs:
    from amsf.transfer.model import AMSF  # scoring files needs no torch

    model = AMSF.from_pretrained(name, device)
    if sorted(map(str.casefold, model.styles)) != sorted(map(str.casefold, sources)):
        raise AMSFError(f"The model's styles are {list(model.styles)}, and the data's are {list(sources)}.")
    return [
        [result.text for result in model.transfer_many(texts, target, alpha=alpha, decoder=decoder, top_k=0)]
        for texts, target in zip(sources.values(), reversed(list(sources)), strict=True)
    ]


def read_outputs(stem: Path, sources: Mapping[str, Sequence[str]]) -> Outputs:
    """STEM.STYLE.txt holds the rewrites of that style's sources, line for line."""
    outputs = read_stem(stem, list(sources))
    for (style, own), lines in zip(sources.items(), outputs, strict=True):
        while len(lines) > len(own) and not lines[-1].strip():
            lines.pop()
        if len(lines) != len(own):
            raise AMSFError(f"{stem}.{style}.txt has {len(lines):,} lines, but there are {len(own):,} {style} sources.")
    return outputs


def save_outputs(stem: Path, sources: Mapping[str, Sequence[str]], outputs: Outputs) -> None:
    paths = [Path(f"{stem}.{style}.txt") for style in sources]
    if taken := [path for path in paths if path.exists()]:
        raise AMSFError(f"{taken[0]} exists already. Give --save another stem.")
    stem.parent.mkdir(parents=True, exist_ok=True)
    for path, lines in zip(paths, outputs, strict=True):
        path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
