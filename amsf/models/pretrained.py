"""Loads a model by its Hub id or folder, from the cache if it is there."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from transformers import AutoTokenizer

from amsf.errors import AMSFError


def load_pretrained(factory: Any, name: str, role: str, **options: Any) -> tuple[Any, Any]:
    """The tokenizer and the model. A checkpoint names its backbone, so no code or pickle that comes with one is run."""

    def load(local_files_only: bool) -> tuple[Any, Any]:
        source = {"local_files_only": local_files_only, "trust_remote_code": False}
        model = factory.from_pretrained(name, use_safetensors=True, **source, **options)
        return AutoTokenizer.from_pretrained(name, split_special_tokens=True, **source), model

    with suppress(OSError, ValueError):
        tokenizer, model = load(local_files_only=True)
        if len(tokenizer) > len(tokenizer.all_special_ids):  # with its files missing, a tokenizer loads empty
            return tokenizer, model
    if not Path(name).is_absolute():
        print(f"Downloading the {role}, {name}. This happens once.", file=sys.stderr)
    try:
        return load(local_files_only=False)
    except (OSError, ValueError) as error:
        raise AMSFError(
            f"Cannot load the {role} {name!r}. It is downloaded from huggingface.co on first use: "
            "connect to the network once, or point HF_HOME at a cache that holds it."
        ) from error
