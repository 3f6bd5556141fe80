"""amsf space: a folder that Hugging Face Spaces can build and run as it is."""

import shutil
from argparse import Namespace
from collections.abc import Iterator, Mapping
from importlib.metadata import requires, version
from pathlib import Path

from huggingface_hub import SpaceHardware
from packaging.requirements import Requirement

import amsf
from amsf.backbones.bert import PINNED
from amsf.bundled import bundled_folders
from amsf.checkpoint.config import Config, EditorConfig, read_config
from amsf.checkpoint.storage import Origin, copy_checkpoint, locate, weights_hash
from amsf.errors import AMSFError
from amsf.files import is_vacant, whole_folder
from amsf.hub import upload

_PYTHON = "3.12.12"
_ZEROGPU_TORCH = "2.11.0"  # the newest that ZeroGPU lists
# Spaces adds gradio with extras that narrow these two, so a pin could leave pip no solution.
_UNPINNED = ("pydantic", "huggingface-hub")
_APP = '''"""Opens AMSF."""

from amsf.ui.app import serve

if __name__ == "__main__":
    serve({models!r})
'''
_ZEROGPU_APP = '''"""Opens AMSF. Batches borrow a GPU; all else stays on the CPU, and spends no visitor's quota."""

import spaces  # before torch, which it patches

from amsf.ui.app import serve

if __name__ == "__main__":
    serve({models!r}, "cpu", on_gpu=spaces.GPU(duration=30))
'''


def run(arguments: Namespace) -> None:
    folder: Path = arguments.folder
    if not is_vacant(folder):
        raise AMSFError(f"{folder} is not empty. Name a new or empty folder for the Space.")
    names = arguments.model or list(bundled_folders())
    models = {Path(name).resolve().name: locate(name) for name in names}
    if len(models) < len(set(names)):
        raise AMSFError(f"Two of these models have the same name: {', '.join(names)}. Rename one's folder.")
    backbones = dict(sorted({entry for model in models.values() for entry in _backbones(read_config(model))}))
    if local := [backbone for backbone in backbones if Path(backbone).exists()]:
        raise AMSFError(f"The backbone {local[0]} is a folder on this machine. A Space needs one from the Hub.")

    with whole_folder(folder) as staged:
        shutil.copytree(
            Path(amsf.__file__).parent, staged / "amsf", ignore=shutil.ignore_patterns("__pycache__", "checkpoints")
        )
        for name, model in models.items():
            copy_checkpoint(Origin(model, weights_hash(model)), staged / "checkpoints" / name)
        app = _ZEROGPU_APP if arguments.zerogpu else _APP
        (staged / "app.py").write_text(app.format(models=list(models)), "utf-8")
        (staged / "requirements.txt").write_text(_requirements(arguments.zerogpu), "utf-8")
        (staged / "README.md").write_text(_readme(backbones), "utf-8")
    print(f"Wrote {folder}.")
    if arguments.push:
        replaced, hardware = ("amsf/*", "checkpoints/*"), SpaceHardware.ZERO_A10G if arguments.zerogpu else None
        address = upload(folder, arguments.push, "space", "Upload AMSF", replaced=replaced, hardware=hardware)
        print(f"Uploaded: {address}")
    elif arguments.zerogpu:
        print("Choose ZeroGPU as the hardware in the Space's settings.")


def _backbones(config: Config) -> Iterator[tuple[str, str]]:
    """Each one's name, and what follows it in `preload_from_hub`: its files, and its revision if that is pinned."""
    bert, files = (
        config.architecture.backbone,
        "config.json,model.safetensors,tokenizer.json,tokenizer_config.json,vocab.txt",
    )
    yield bert, f"{files} {PINNED.get(bert, '')}".strip()
    if isinstance(config.editor, EditorConfig):
        shape = config.editor.shape
        yield (
            shape.backbone,
            f"config.json,model.safetensors,tokenizer.json,vocab.json,merges.txt {shape.revision or ''}".strip(),
        )


def _requirements(zerogpu: bool) -> str:
    """Pinned to the versions in use here. kenlm is left out: the app never calls it."""
    lines = []
    for requirement in map(Requirement, requires("amsf") or ()):
        if requirement.marker is None:
            used = _ZEROGPU_TORCH if zerogpu and requirement.name == "torch" else version(requirement.name)
            pinned = f"{requirement.name}=={used.partition('+')[0]}"
            lines.append(str(requirement) if requirement.name in _UNPINNED else pinned)
    return "".join(f"{line}\n" for line in lines)


def _readme(backbones: Mapping[str, str]) -> str:
    models = "".join(f"  - {backbone}\n" for backbone in backbones)
    preloaded = "".join(f"  - {backbone} {files}\n" for backbone, files in backbones.items())
    return f"""---
title: AMSF
short_description: Change a text's style by changing few words, and see why
sdk: gradio
sdk_version: {version("gradio")}
python_version: "{_PYTHON}"
app_file: app.py
license: mit
models:
{models}preload_from_hub:
{preloaded}---

# AMSF

Changes a text's style by changing as few words as possible, and shows why. It implements Wang, Zhang, Chen, Kim and
Mao, "Text Style Transferring via Adversarial Masking and Styled Filling". Each folder of `checkpoints/` has a model
card, with its data's terms. What AMSF writes is synthetic text: do not post it as a person's opinion.
"""
