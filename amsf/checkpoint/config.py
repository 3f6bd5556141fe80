"""A checkpoint's config.json. Format 1 differs from format 2 only in its editor."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from amsf.checkpoint.format1_editor import TaggerShape
from amsf.editor.network import EditorShape
from amsf.editor.trust import Signs
from amsf.errors import AMSFError
from amsf.files import write_whole
from amsf.paper.architecture import Architecture

FORMAT_VERSION = 2


@dataclass(frozen=True)
class EditorConfig:
    shape: EditorShape
    trust_weights: Signs
    shared_with: str | None = None  # the bundled model whose editor.safetensors serves, if the folder has none


@dataclass(frozen=True)
class Config:
    styles: tuple[str, str]
    architecture: Architecture
    editor: EditorConfig | TaggerShape | None  # None for the paper alone
    training: dict[str, Any]  # the settings and dev scores, for the record; loading needs none of it
    only_target: str | None = None  # the one style that the model writes, if it goes one way


def write_config(folder: Path, config: Config) -> None:
    record = {"format_version": FORMAT_VERSION, **asdict(config)}
    write_whole(folder / "config.json", f"{json.dumps(record, indent=2, ensure_ascii=False)}\n".encode())


def read_config(folder: Path) -> Config:
    path = folder / "config.json"
    if not path.is_file():
        raise AMSFError(f"{folder} holds no AMSF model: it has no config.json.")
    try:
        record = json.loads(path.read_bytes())
        version = record["format_version"]
        if version == 1:
            record["editor"] = record["architecture"]
        if version <= FORMAT_VERSION:
            config = TypeAdapter(Config).validate_python(record)
            if config.only_target not in (None, *config.styles):
                raise KeyError(config.only_target)
            return config
    except (ValueError, KeyError, TypeError) as error:
        raise AMSFError(f"{path} is damaged, or is not an AMSF model's.") from error
    raise AMSFError(f"{folder} has format {version}, and this AMSF reads up to {FORMAT_VERSION}. Upgrade AMSF.")
