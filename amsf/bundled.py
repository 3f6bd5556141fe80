"""Finds the models that ship with AMSF."""

from pathlib import Path

DEFAULT_MODEL = "sentiment"
STUDIED_MODEL = "yelp"  # the paper's corpus, and the one model that has all of its studies


def bundled_folders() -> dict[str, Path]:
    """By name, the default first."""
    package = Path(__file__).resolve().parent
    # A wheel holds the checkpoints inside the package; a clone, beside it.
    root = package / "checkpoints" if (package / "checkpoints").is_dir() else package.parent / "checkpoints"
    folders = sorted(
        (config.parent for config in root.glob("*/config.json")), key=lambda f: (f.name != DEFAULT_MODEL, f)
    )
    return {folder.name: folder for folder in folders}
