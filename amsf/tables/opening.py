"""Opens a user's file as text."""

import gzip
import io
import zlib
from pathlib import Path
from typing import IO, cast

from charset_normalizer import from_bytes

from amsf.errors import AMSFError

MAX_BYTES = 500 * 2**20  # once unpacked


def open_text(path: Path, encoding: str | None = None, newline: str | None = "") -> IO[str]:
    file = io.TextIOWrapper(_open(path), _checked(encoding) or detect_encoding(path), newline=newline)
    if file.read(1) != "\ufeff":
        file.seek(0)
    return file


def detect_encoding(path: Path) -> str:
    with _open(path) as file:
        try:
            content = file.read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise AMSFError(f"{path.name} is cut off or damaged: {error}.") from error
    if len(content) > MAX_BYTES:
        raise AMSFError(f"{path.name} holds more than {MAX_BYTES // 2**20} MB, which is the limit. Split it.")
    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if match is None:
        raise AMSFError(f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return match.encoding


def _checked(encoding: str | None) -> str | None:
    try:
        b"a".decode(encoding or "utf-8", "ignore")
    except LookupError:
        raise AMSFError(f"There is no text encoding {encoding!r}. Examples: utf-8, cp1251, shift_jis.") from None
    return encoding


def _open(path: Path) -> IO[bytes]:
    try:
        return cast(IO[bytes], gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")
    except OSError as error:
        raise AMSFError(f"Cannot read {path}: {error.strerror}.") from error
