"""A model on disk: config.json, vocabulary.txt, and one safetensors file a network.

Only what training changed is stored, in fp16. Loading runs no code from the folder.
"""

import hashlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import torch
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError

from amsf.bundled import bundled_folders
from amsf.checkpoint.config import Config, EditorConfig, read_config, write_config
from amsf.checkpoint.format1_editor import Tagger
from amsf.checkpoint.weights import load_weights, save_weights
from amsf.editor.decoder import EditorDecoder
from amsf.editor.network import Editor
from amsf.errors import AMSFError
from amsf.files import digest, whole_folder, write_whole
from amsf.paper.encoder import finish_encoders
from amsf.paper.networks import Networks
from amsf.runtime.program import runtime_serves

EDITOR_FILE = "editor.safetensors"
# What a model may have and its successor lack. A save over it removes these, lest they pass for the new one's.
REPLACED_PATTERNS = (
    "ablations/*.safetensors",
    "studies/*.json",
    "samples.txt",
    "losses.jsonl",
    EDITOR_FILE,
    "counterparts.safetensors",
    "language_model.safetensors",
)
_PATTERNS = ("config.json", "vocabulary.txt", "README.md", "*.safetensors", *REPLACED_PATTERNS)

# Models with the same editor hold one copy of it in memory.
_loaded_editors: WeakValueDictionary[tuple[object, ...], Editor] = WeakValueDictionary()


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


def save_checkpoint(folder: Path, config: Config, networks: Networks, editor: Editor | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, network in networks.named_children():
        save_weights(networks.own_weights(network), folder / f"{name}.safetensors")
    if editor:
        save_weights(editor.stored_weights(), folder / EDITOR_FILE)
    write_whole(folder / "vocabulary.txt", "".join(f"{word}\n" for word in networks.vocabulary.words).encode())
    # Last, since a folder counts as a model once it has this file.
    write_config(folder, config)


def load_networks(folder: Path, config: Config, device: torch.device) -> Networks:
    path = folder / "vocabulary.txt"
    try:
        words = path.read_text("utf-8-sig").removesuffix("\n").split("\n")
    except (OSError, ValueError) as error:
        raise AMSFError(f"{path} is missing or damaged. Download or copy the model again.") from error
    with torch.random.fork_rng(devices=[]):  # building draws initial weights; the caller's seed is not ours to spend
        networks = Networks(config.architecture, words, device)
    for name, network in networks.named_children():
        load_weights(networks.own_weights(network), folder / f"{name}.safetensors")
    return networks.requires_grad_(False)


def load_editor(folder: Path, config: Config, networks: Networks) -> EditorDecoder | Tagger | None:
    """Ready to decode, and no longer to train."""
    if config.editor is None:
        return None
    path, device, cased = editor_file(folder), networks.device, config.architecture.keeps_meaning
    with torch.random.fork_rng(devices=[]):
        if not isinstance(config.editor, EditorConfig):
            tagger = Tagger(networks, config.editor)
            load_weights(networks.own_weights(tagger), path)
            load_weights(tagger.counterparts, folder / "counterparts.safetensors")
            finish_encoders(tagger)
            return tagger
        key = (path.is_file() and digest(path), config.editor.shape, cased, device, runtime_serves(device))
        if (editor := _loaded_editors.get(key)) is None:
            editor = Editor(config.editor.shape, cased, device)
            load_weights(editor.stored_weights(), path)
            editor.finish()
            _loaded_editors[key] = editor
    return EditorDecoder(editor, config.editor.trust_weights)


def editor_file(folder: Path) -> Path:
    """Bundled models share one file, to keep the package small. A saved copy of one has the file itself."""
    path = folder / EDITOR_FILE
    if path.exists() or not (folder / "config.json").exists():
        return path
    editor = read_config(folder).editor
    shared_with = editor.shared_with if isinstance(editor, EditorConfig) else None
    return bundled_folders().get(shared_with or "", folder) / EDITOR_FILE


def weights_hash(folder: Path) -> str:
    """Changes with any weight, the ablations' included."""
    files = model_files(folder)
    return hashlib.sha256(b"".join(digest(files[n]) for n in sorted(files) if n.endswith(".safetensors"))).hexdigest()


def model_files(folder: Path) -> dict[str, Path]:
    """By their names within a model."""
    files = {path.relative_to(folder).as_posix(): path for pattern in _PATTERNS for path in folder.glob(pattern)}
    editor = editor_file(folder)
    return files | ({EDITOR_FILE: editor} if editor.exists() else {})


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
    replaced = set(model_files(target).values())
    with whole_folder(target) as staged:
        if target.exists():
            shutil.copytree(
                target,
                staged,
                symlinks=True,
                dirs_exist_ok=True,
                ignore=lambda parent, names: [name for name in names if Path(parent, name) in replaced],
            )
        for name, path in model_files(origin.folder).items():
            copy = staged / name
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(path, copy)
