"""Where AMSF keeps what it can rebuild."""

import os
from pathlib import Path


def cache_folder() -> Path:
    folder = Path(os.environ.get("AMSF_CACHE") or Path.home() / ".cache" / "amsf")
    folder.mkdir(parents=True, exist_ok=True)
    return folder
