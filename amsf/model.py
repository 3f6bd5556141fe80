"""The Python interface."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from amsf.checkpoint.storage import REPLACED_PATTERNS, copy_checkpoint, locate
from amsf.errors import AMSFError
from amsf.hub import upload
from amsf.results import Result, Word
from amsf.transfer.assembly import masked_words
from amsf.transfer.engine import Engine, chunks
from amsf.transfer.options import Options, check_options


class AMSF:
    """A trained model for one pair of styles. Make one with `from_pretrained`; threads may share it."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        # So that trying one α after another costs one pass of the gate.
        self._read_for_mask = lru_cache(maxsize=4)(lambda text: engine.read([text])[0])

    @classmethod
    def from_pretrained(
        cls,
        name: str | os.PathLike[str],
        device: str | None = None,
        *,
        variant: str | None = None,
        revision: str | None = None,
        token: str | bool | None = None,
        cache_dir: str | os.PathLike[str] | None = None,
        local_files_only: bool = False,
    ) -> "AMSF":
        """Loads a bundled name, a folder or a Hub id, on `device` or else the best one present.

        variant: "printed", "no-consistency" or "learnable", of a model with ablations. It uses the paper's decoder.
        The other options are for a Hub id, and mean what they do in huggingface_hub.
        """
        folder = locate(name, revision=revision, token=token, cache_dir=cache_dir, local_files_only=local_files_only)
        return cls(Engine.load(folder, device, variant))

    def save_pretrained(self, save_directory: str | os.PathLike[str]) -> None:
        """Writes the whole model, or nothing, to a new or empty folder, or over another AMSF model."""
        if not self._engine.origin:
            raise AMSFError("A variant cannot be saved by itself. Save the whole model, which holds it.")
        copy_checkpoint(self._engine.origin, Path(save_directory))

    def push_to_hub(
        self,
        repo_id: str,
        *,
        private: bool | None = None,
        token: str | bool | None = None,
        commit_message: str = "Upload an AMSF model",
    ) -> str:
        """Uploads the model in one commit, making the repository if need be. Returns the commit's address."""
        with TemporaryDirectory() as parent:
            self.save_pretrained(folder := Path(parent, "model"))
            return upload(folder, repo_id, "model", commit_message, private, token, replaced=REPLACED_PATTERNS)

    @property
    def styles(self) -> tuple[str, str]:
        return self._engine.styles.names

    @property
    def targets(self) -> tuple[str, ...]:
        """The styles that it writes: both, or one if it goes one way."""
        return self._engine.styles.targets

    def transfer(
        self,
        text: str,
        to: str | None = None,
        *,
        alpha: float | str = "auto",
        decoder: str = "editor",
        keep: Iterable[str] = (),
        overrides: Mapping[int, str | None] | None = None,
        top_k: int = 5,
    ) -> Result:
        """Rewrites `text` in the style `to`, or in the opposite of its own.

        alpha: at most max(1, round(α·n)) of a sentence's n words are masked; "auto" is the least that works.
        decoder: "editor" (also called "search"), or "paper" for one word a mask in one greedy pass.
        keep: words or phrases that stay as they are.
        overrides: an index into the result's words → its replacement, or None to force a mask.
        top_k: how many candidates each masked word reports.
        """
        options = check_options(self._engine.styles, to, alpha, decoder, keep, top_k)
        return self._engine.rewrite(self._engine.read([_text(text)]), options, overrides)[0]

    def transfer_many(
        self,
        texts: Iterable[str],
        to: str | None = None,
        *,
        alpha: float | str = "auto",
        decoder: str = "editor",
        keep: Iterable[str] = (),
        top_k: int = 5,
    ) -> Iterator[Result]:
        """`transfer` for each text: lazy, batched, and in input order. A missing value is `skipped`."""
        if isinstance(texts, str):
            raise AMSFError("transfer_many takes a sequence of texts. For one text, use transfer.")
        if hasattr(texts, "columns") or isinstance(texts, Mapping):
            raise AMSFError('transfer_many takes texts, not a whole table. Pass one column, such as table["text"].')
        if not isinstance(texts, Iterable):
            raise AMSFError(f"transfer_many takes a sequence of texts, not {type(texts).__name__}.")
        return self._stream(iter(texts), check_options(self._engine.styles, to, alpha, decoder, keep, top_k))

    def mask(self, text: str, alpha: float = 0.2, *, keep: Iterable[str] = ()) -> tuple[Word, ...]:
        """The words of `text` with their gates, masked at `alpha` whichever style they have. Fills nothing."""
        options = check_options(self._engine.styles, None, alpha, "paper", keep, 0)
        reading = self._read_for_mask(_text(text))
        if options.alpha is None:
            raise AMSFError("mask needs alpha as a number: 'auto' depends on the fills. Use transfer for that.")
        if reading.skipped and text.strip():
            raise AMSFError(reading.skipped)
        return masked_words(self._engine.plan(reading, None, options), options.alpha)

    def _stream(self, texts: Iterator[str], options: Options) -> Iterator[Result]:
        for chunk in chunks(map(_text_at, texts, count()), len):
            yield from self._engine.transfer(chunk, options)


def _text_at(text: object, position: int) -> str:
    """A missing value (None, NaN or pandas' NA) counts as an empty text."""
    if isinstance(text, str):
        return text
    import pandas as pd  # slow to import, and seldom needed

    if pd.isna(text) is True:
        return ""
    raise AMSFError(
        f"A text must be a str, but the one at position {position} is {type(text).__name__} ({text!r:.40})."
    )


def _text(text: object) -> str:
    if not isinstance(text, str):
        raise AMSFError(f"A text must be a str, not {type(text).__name__} ({text!r:.40}).")
    return text
