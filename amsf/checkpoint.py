"""A model on disk: config.json, vocabulary.txt, and one safetensors file a network.

Only what training changed is stored, in fp16. Loading runs no code from the folder.
"""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError
from pydantic import TypeAdapter
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from amsf.bundled import bundled_folders
from amsf.errors import AMSFError
from amsf.models.architecture import Architecture
from amsf.models.networks import Networks

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Config:
    styles: tuple[str, str]
    architecture: Architecture
    training: dict[str, Any]  # the settings and dev scores, for the record; loading needs none of it


def locate(name: str | os.PathLike[str]) -> Path:
    """The folder of a bundled name, a path, or a Hub id."""
    bundled = bundled_folders()
    if isinstance(name, str) and name in bundled:
        return bundled[name]
    path = Path(name).expanduser()
    if path.is_dir():
        return path
    unknown = f"There is no model {str(name)!r}: it is not a folder, nor a bundled name ({', '.join(bundled)})"
    # A mistyped path must not turn into a download.
    if not isinstance(name, str) or name.count("/") != 1 or path.parent.exists():
        raise AMSFError(f"{unknown}.")
    try:
        return Path(snapshot_download(name, allow_patterns=["*.json", "*.txt", "*.safetensors", "*.md"]))
    except (OSError, HFValidationError) as error:
        raise AMSFError(f"{unknown}, nor a repository that can be reached on the Hugging Face Hub.") from error


def write_whole(path: Path, content: bytes) -> None:
    """A kill leaves the old file or the new one, never a part."""
    partial = path.with_name(f"{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)


def save_weights(weights: Mapping[str, Tensor], path: Path) -> None:
    halved = {name: weight.half() if weight.is_floating_point() else weight for name, weight in weights.items()}
    write_whole(path, save({name: weight.detach().cpu().contiguous() for name, weight in halved.items()}))


def load_weights(weights: Mapping[str, Tensor], path: Path) -> None:
    cure = "Download or copy the model again."
    try:
        stored = load_file(path)
    except (OSError, SafetensorError) as error:
        raise AMSFError(f"{path} is missing, cut off or damaged. {cure}") from error
    if {name: w.shape for name, w in stored.items()} != {name: w.shape for name, w in weights.items()}:
        raise AMSFError(f"{path} does not fit the config.json and vocabulary.txt beside it. {cure}")
    with torch.no_grad():
        for name, weight in weights.items():
            weight.copy_(stored[name])


def save_checkpoint(folder: Path, config: Config, networks: Networks) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, network in networks.named_children():
        save_weights(networks.own_weights(network), folder / f"{name}.safetensors")
    write_whole(folder / "vocabulary.txt", "".join(f"{word}\n" for word in networks.vocabulary.words).encode())
    # Last, since a folder counts as a model once it has this file.
    record = {"format_version": FORMAT_VERSION, **asdict(config)}
    write_whole(folder / "config.json", f"{json.dumps(record, indent=2, ensure_ascii=False)}\n".encode())


def read_config(folder: Path) -> Config:
    path = folder / "config.json"
    if not path.is_file():
        raise AMSFError(f"{folder} holds no AMSF model: it has no config.json.")
    try:
        record = json.loads(path.read_bytes())
        version = record["format_version"]
        if version <= FORMAT_VERSION:
            return TypeAdapter(Config).validate_python(record)
    except (ValueError, KeyError, TypeError) as error:
        raise AMSFError(f"{path} is damaged, or is not an AMSF model's.") from error
    raise AMSFError(f"{folder} has format {version}, and this AMSF reads up to {FORMAT_VERSION}. Upgrade AMSF.")


def load_checkpoint(folder: Path, device: torch.device) -> tuple[Config, Networks]:
    config = read_config(folder)
    path = folder / "vocabulary.txt"
    try:
        words = path.read_text("utf-8-sig").removesuffix("\n").split("\n")
    except (OSError, ValueError) as error:
        raise AMSFError(f"{path} is missing or damaged. Download or copy the model again.") from error
    with torch.random.fork_rng(devices=[]):  # building draws initial weights; the caller's seed is not ours to spend
        networks = Networks(config.architecture, words, device)
    for name, network in networks.named_children():
        load_weights(networks.own_weights(network), folder / f"{name}.safetensors")
    return config, networks.requires_grad_(False)
