"""Opens a user's file as text."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

from charset_normalizer import from_bytes

from amsf.errors import AMSFError

MAX_BYTES = 500 * 2**20  # once unpacked


def read_lines(path: Path) -> list[str]:
    return [line.rstrip("\r\n") for line in text_lines(path, checked_encoding(path))]


def text_lines(path: Path, encoding: str) -> Iterator[str]:
    """With their line ends. `encoding` comes from `checked_encoding`."""
    with io.TextIOWrapper(_open(path), encoding, errors="replace", newline="") as file:
        for number, line in enumerate(file, 1):
            if "\0" in line:
                raise AMSFError(f"Line {number} of {path.name} is not text. Save the file as UTF-8.")
            yield line.removeprefix("\ufeff") if number == 1 else line


def checked_encoding(path: Path, named: str | None = None, replace_bad_bytes: bool = False) -> str:
    """The named encoding, or else the file's own. The whole file is read, so that any damage is found now."""
    with _open(path) as file:
        try:
            content = file.read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise AMSFError(f"{path.name} is cut off or damaged: {error}.") from error
    if len(content) > MAX_BYTES:
        raise AMSFError(f"{path.name} holds more than {MAX_BYTES // 2**20} MB, which is the limit. Split it.")
    encoding = named or _encoding_of(content)
    try:
        content.decode(encoding, "replace" if replace_bad_bytes else "strict")
        return codecs.lookup(encoding).name
    except LookupError:
        raise AMSFError(f"There is no text encoding {encoding!r}. Examples: utf-8, cp1251, shift_jis.") from None
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(encoding, "replace").count("\n") + 1
        raise AMSFError(
            f"Line {line} of {path.name} has bytes that are not {encoding}. Name the file's encoding (--encoding), "
            "or have such bytes replaced (--replace-bad-bytes)."
        ) from error


def _encoding_of(content: bytes) -> str:
    # Windows-1252 can read nearly any bytes, so it is no candidate for UTF-8 with a few bad ones.
    beyond_ascii = content.translate(None, bytes(range(128)))
    mostly_utf8 = 2 * len(content.decode(errors="ignore").encode()) >= 2 * len(content) - len(beyond_ascii)
    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", *["cp1252"] * (not mostly_utf8)], threshold=1.0).best()
    return match.encoding.replace("_", "-") if match else "utf-8"


def _open(path: Path) -> IO[bytes]:
    try:
        return cast(IO[bytes], gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")
    except OSError as error:
        raise AMSFError(f"Cannot read {path}: {error.strerror}.") from error
