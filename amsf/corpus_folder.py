"""Reads a folder of `SPLIT.STYLE.txt` files, one text a line."""

import io
from pathlib import Path

from charset_normalizer import from_bytes

from amsf.errors import AMSFError


def split_styles(folder: Path, split: str) -> tuple[str, str]:
    """The two styles that have a file for `split`, in alphabetical order."""
    if not folder.is_dir():
        raise AMSFError(f"{folder} is not a folder.")
    styles = sorted(path.name[len(split) + 1 : -len(".txt")] for path in folder.glob(f"{split}.*.txt"))
    if len(styles) != 2:
        found = ", ".join(f"{split}.{style}.txt" for style in styles) or "none"
        raise AMSFError(f"{folder} must hold two files named {split}.STYLE.txt, one a style. It has {found}.")
    return styles[0], styles[1]


def read_lines(path: Path) -> list[str]:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise AMSFError(f"Cannot read {path}: {error.strerror}.") from error
    decoded = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if decoded is None:
        raise AMSFError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return [line.rstrip("\n") for line in io.StringIO(str(decoded), newline=None)]
