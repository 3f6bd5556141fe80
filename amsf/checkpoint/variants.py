"""The variants of a model's networks that the studies compare. Each is a file, `ablations/NAME.safetensors`."""

from collections.abc import Mapping
from pathlib import Path

import torch
from torch import nn

from amsf.checkpoint.weights import load_weights, save_weights
from amsf.errors import AMSFError
from amsf.paper.encoder import finish_encoders
from amsf.paper.filler import Filler
from amsf.paper.gate import Gate
from amsf.paper.maskers import AttentionMasker, FrequencyMasker
from amsf.paper.networks import Networks

# By study. A name starts with its kind of network. The diversity weights are the paper's, beside the model's own.
DIVERSITY_WEIGHTS = (0.0, 0.5)
VARIANTS = {
    "diversity": (
        *(f"filler-diversity-{weight:g}" for weight in DIVERSITY_WEIGHTS),
        "filler-printed",
        *(f"filler-printed-diversity-{weight:g}" for weight in DIVERSITY_WEIGHTS),
    ),
    "consistency": ("filler-no-consistency", "filler-printed"),
    "masks": ("gate-learnable", "gate-printed", "attention", "frequency"),
}
# The variants that can be loaded for transfer, and the networks that each swaps in.
_LOADABLE = {
    "printed": ("gate-printed", "filler-printed"),
    "no-consistency": ("filler-no-consistency",),
    "learnable": ("gate-learnable",),
}


def loadable_variants(folder: Path) -> list[str]:
    return [variant for variant, names in _LOADABLE.items() if all(_path(folder, name).is_file() for name in names)]


def as_variant(folder: Path, networks: Networks, variant: str) -> Networks:
    if variant not in (known := loadable_variants(folder)):
        advice = f"It has: {', '.join(known)}." if known else "`amsf train --ablations` makes them."
        raise AMSFError(f"This model has no variant {variant!r}. {advice}")
    for name in _LOADABLE[variant]:
        networks = networks.with_part(kind_of(name), load_variant(folder, networks, name))
    return networks


def kind_of(name: str) -> str:
    return name.partition("-")[0]


def has_variants(folder: Path, study: str) -> bool:
    return all(_path(folder, name).is_file() for name in VARIANTS.get(study, ()))


def new_variant(networks: Networks, name: str) -> nn.Module:
    architecture, vocabulary = networks.architecture, networks.vocabulary
    variant: nn.Module
    match kind_of(name):
        case "filler":
            variant = Filler(vocabulary, architecture.filler, architecture.word_correction_size)
        case "gate":
            variant = Gate(networks.backbone, architecture.gate)
        case "attention":
            variant = AttentionMasker(vocabulary, architecture.gate.tuning)
        case _:
            variant = FrequencyMasker(vocabulary)
    return variant.to(networks.device).requires_grad_(False).eval()


def save_variants(folder: Path, networks: Networks, variants: Mapping[str, nn.Module]) -> None:
    for name, variant in variants.items():
        _path(folder, name).parent.mkdir(exist_ok=True)
        save_weights(networks.own_weights(variant), _path(folder, name))


def load_variant(folder: Path, networks: Networks, name: str) -> nn.Module:
    with torch.random.fork_rng(devices=[]):
        variant = new_variant(networks, name)
    load_weights(networks.own_weights(variant), _path(folder, name))
    finish_encoders(variant)
    return variant


def _path(folder: Path, name: str) -> Path:
    return folder / "ablations" / f"{name}.safetensors"
