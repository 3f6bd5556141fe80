"""Writes that neither a kill nor a second writer can leave half done."""

import hashlib
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from amsf.errors import AMSFError


def write_whole(path: Path, content: bytes) -> None:
    with whole_file(path) as partial:
        partial.write_bytes(content)


@contextmanager
def whole_file(target: Path) -> Iterator[Path]:
    """A path to write, which takes the place of `target` if the block ends well."""
    partial = target.with_name(f".{target.name}.partial")
    try:
        yield partial
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def whole_folder(target: Path) -> Iterator[Path]:
    """An empty folder to fill, which takes the place of `target` if the block ends well."""
    target = target.expanduser().resolve()
    staged, old = (target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.{end}") for end in ("partial", "old"))
    staged.mkdir(parents=True)
    try:
        yield staged
        if target == Path.cwd():  # a shell whose folder is swapped is left in the old one
            _move_entries(target, old)
            _move_entries(staged, target)
        else:
            if target.exists():
                target.rename(old)
            staged.rename(target)
        shutil.rmtree(old, ignore_errors=True)
    finally:
        shutil.rmtree(staged, ignore_errors=True)


@contextmanager
def exclusive(target: Path, refusal: str) -> Iterator[None]:
    """Holds `target` against every other process and thread. The system lets go of it if this process dies."""
    target = target.resolve()
    path = target.with_name(f".{target.name}.amsf-lock")
    try:
        held = FileLock(path, thread_local=False).acquire(timeout=0)
    except Timeout:
        raise AMSFError(refusal) from None
    with held:
        try:
            yield
        finally:
            with suppress(OSError):  # Windows cannot delete an open file
                path.unlink()


def digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def is_vacant(folder: Path) -> bool:
    return not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))


def _move_entries(source: Path, target: Path) -> None:
    target.mkdir(exist_ok=True)
    for entry in list(source.iterdir()):
        entry.rename(target / entry.name)
