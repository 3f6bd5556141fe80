"""A model on disk: config.json, vocabulary.txt, and one safetensors file a network.

Only what training changed is stored, in fp16. Loading runs no code from the folder.
"""

import hashlib
import json
import os
import shutil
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
from amsf.files import whole_folder, write_whole
from amsf.models.architecture import Architecture
from amsf.models.networks import Networks

FORMAT_VERSION = 1
# What a model may have and its successor lack. A save over it removes these, lest they pass for the new one's.
REPLACED_PATTERNS = ("ablations/*.safetensors", "studies/*.json", "samples.txt", "losses.jsonl")
_PATTERNS = ("config.json", "vocabulary.txt", "README.md", "*.safetensors", *REPLACED_PATTERNS)


@dataclass(frozen=True)
class Config:
    styles: tuple[str, str]
    architecture: Architecture
    training: dict[str, Any]  # the settings and dev scores, for the record; loading needs none of it
    only_target: str | None = None  # the one style that the model writes, if it goes one way


@dataclass(frozen=True)
class Origin:
    folder: Path
    weights: str  # their hash when they were loaded


def locate(name: str | os.PathLike[str], **hub_options: Any) -> Path:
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
        return Path(snapshot_download(name, allow_patterns=list(_PATTERNS), **hub_options))
    except (OSError, HFValidationError) as error:
        raise AMSFError(f"{unknown}, nor a repository that can be reached on the Hugging Face Hub.") from error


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
            config = TypeAdapter(Config).validate_python(record)
            if config.only_target not in (None, *config.styles):
                raise KeyError(config.only_target)
            return config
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


def weights_hash(folder: Path) -> str:
    """Changes with any weight, the ablations' included."""
    digest = hashlib.sha256()
    for path in sorted([*folder.glob("*.safetensors"), *folder.glob("ablations/*.safetensors")], key=Path.as_posix):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def model_files(folder: Path) -> list[Path]:
    return sorted(path for pattern in _PATTERNS for path in folder.glob(pattern))


def copy_checkpoint(origin: Origin, target: Path) -> None:
    """A model that `target` holds is replaced, and its other files, such as `.git`, stay."""
    if weights_hash(origin.folder) != origin.weights:
        raise AMSFError(f"The files in {origin.folder} have changed or gone since the model was loaded. Load it again.")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        try:
            read_config(target)
        except AMSFError as error:
            raise AMSFError(
                f"{target} holds something other than an AMSF model. Name a new or empty folder."
            ) from error
    replaced = set(model_files(target))
    with whole_folder(target) as staged:
        if target.exists():
            shutil.copytree(
                target,
                staged,
                symlinks=True,
                dirs_exist_ok=True,
                ignore=lambda parent, names: [name for name in names if Path(parent, name) in replaced],
            )
        for path in model_files(origin.folder):
            copy = staged / path.relative_to(origin.folder)
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(path, copy)
