"""Loads a model by its Hub id or folder, from the cache if it is there."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from safetensors import SafetensorError

from amsf.errors import AMSFError
from amsf.files import digest

# Weights and tokenizer, without the copies for other frameworks that a repository often holds.
_FILES = ["config.json", "model*.safetensors*", "tokenizer*", "special_tokens_map.json", "vocab.*", "merges.txt"]
_FILES += ["*.model", "added_tokens.json", "chat_template.*", "generation_config.json"]


def load_pretrained(task: str, name: str, role: str, revision: str | None = None, **options: Any) -> tuple[Any, Any]:
    """The tokenizer and the model. A checkpoint names its backbone, so no code or pickle that comes with one is run.

    `task` completes the name of transformers' class: AutoModelFor….
    """
    import transformers  # takes seconds, and the app opens without it
    from transformers.utils.logging import set_tqdm_hook

    factory = getattr(transformers, f"AutoModelFor{task}")

    # Always from a folder: given a Hub id, transformers asks the Hub for an adapter even under local_files_only.
    def load(folder: str) -> tuple[Any, Any]:
        # Reading weights takes a moment; its bar would come before every command's own messages.
        users_hook = set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
        try:
            model = factory.from_pretrained(folder, use_safetensors=True, trust_remote_code=False, **options)
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                folder, split_special_tokens=True, trust_remote_code=False
            )
        except (OSError, ValueError, SafetensorError) as error:
            raise AMSFError(f"Cannot load the {role} {name!r} from {folder}: {_first_line(error)}") from error
        finally:
            set_tqdm_hook(users_hook)
        if len(tokenizer) <= len(tokenizer.all_special_ids):  # with its files missing, a tokenizer loads empty
            raise AMSFError(f"Cannot load the {role} {name!r} from {folder}: its tokenizer's files are missing.")
        return tokenizer, model

    if Path(name).is_dir():
        return load(name)
    if Path(name).is_absolute() or name.startswith("."):
        raise AMSFError(f"Cannot load the {role} {name!r}: there is no such folder.")
    with suppress(OSError, ValueError, AMSFError):  # not in the cache, or only in part
        return load(snapshot_download(name, revision=revision, allow_patterns=_FILES, local_files_only=True))
    return load(_download(name, role, revision))


def weights_digest(model: Any) -> bytes:
    """Of the files from which `load_pretrained` read a model."""
    return b"".join(digest(path) for path in sorted(Path(model.name_or_path).glob("model*.safetensors")))


def _download(name: str, role: str, revision: str | None) -> str:
    print(f"Downloading the {role}, {name}. This happens once.", file=sys.stderr)
    try:
        return snapshot_download(name, revision=revision, allow_patterns=_FILES)
    except Exception as error:  # a dropped connection raises the HTTP client's own errors
        raise AMSFError(
            f"Cannot download the {role} {name!r} from huggingface.co ({_first_line(error)}). "
            "Check its name and connect to the network once, or point HF_HOME at a cache that holds it."
        ) from error


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
