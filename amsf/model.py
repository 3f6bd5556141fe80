"""The Python interface."""

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sized
from functools import lru_cache
from itertools import count, repeat, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, cast

from amsf.checkpoint.storage import REPLACED_PATTERNS, copy_checkpoint, locate
from amsf.errors import AMSFError
from amsf.hub import upload
from amsf.results import Result, Word
from amsf.transfer.assembly import masked_words
from amsf.transfer.engine import Engine, chunks
from amsf.transfer.labels import LabelMap
from amsf.transfer.options import Options, check_options
from amsf.transfer.rows import check_aim, check_min_trust

if TYPE_CHECKING:
    import pandas as pd

_UNEQUAL = "`to` must have one target for each text."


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
        n: int = 1,
    ) -> Result:
        """Rewrites `text` in the style `to`, or in the opposite of its own.

        alpha: at most max(1, round(α·n)) of a sentence's n words are masked; "auto" is the least that works.
        decoder: "editor" (also called "search"), or "paper" for one word a mask in one greedy pass.
        keep: words or phrases that stay as they are.
        overrides: an index into the result's words → its replacement, or None to force a mask.
        top_k: how many candidates each masked word reports.
        n: how many different rewrites to try for. Those after the first are the result's `alternatives`.
        """
        options = check_options(self._engine.styles, to, alpha, decoder, keep, top_k, n)
        return self._engine.rewrite(self._engine.read([_text(text)]), options, overrides)[0]

    def transfer_many(
        self,
        texts: Iterable[str],
        to: str | Iterable[str | None] | None = None,
        *,
        alpha: float | str = "auto",
        decoder: str = "editor",
        keep: Iterable[str] = (),
        top_k: int = 5,
        n: int = 1,
    ) -> Iterator[Result]:
        """`transfer` for each text: lazy, batched, and in input order. A missing value is `skipped`.

        to: one style for all, or a style for each text.
        """
        if isinstance(texts, str):
            raise AMSFError("transfer_many takes a sequence of texts. For one text, use transfer.")
        if hasattr(texts, "columns") or isinstance(texts, Mapping):
            raise AMSFError('transfer_many takes texts, not a whole table. Pass one column, such as table["text"].')
        if not isinstance(texts, Iterable):
            raise AMSFError(f"transfer_many takes a sequence of texts, not {type(texts).__name__}.")
        styles, each = self._engine.styles, isinstance(to, Iterable) and not isinstance(to, str)
        options = check_options(styles, None if each else cast(str, to), alpha, decoder, keep, top_k, n)
        if not each:
            return self._stream(zip(texts, repeat(options.target)), options)
        names = cast(Iterable[str | None], to)
        targets = [styles.target(_text_at(name, position) or None) for position, name in enumerate(names)]
        if isinstance(texts, Sized) and len(texts) != len(targets):
            raise AMSFError(_UNEQUAL)
        return self._stream(zip_longest(texts, targets, fillvalue=...), options)

    def transfer_table(
        self,
        frame: "pd.DataFrame",
        column: Hashable,
        *,
        to: str | None = None,
        to_column: Hashable | None = None,
        label_column: Hashable | None = None,
        label_map: LabelMap | None = None,
        n: int = 1,
        min_trust: float = 0.0,
        alpha: float | str = "auto",
        decoder: str = "editor",
        keep: Iterable[str] = (),
    ) -> "pd.DataFrame":
        """A copy of `frame` with the columns that `amsf batch` adds. An alternative repeats its row, and its index.

        label_column: each row is turned away from its own label. `attrs["amsf_labels"]` says how they were read.
        label_map: a label → its style, for labels that could mean more than one thing.
        min_trust: `amsf_text` is missing where the rewrite's trust is lower.
        """
        from amsf.transfer.frames import transfer_frame  # pandas is slow to import

        check_aim(to, to_column, label_column, label_map)
        options = check_options(self._engine.styles, to, alpha, decoder, keep, 0, n)
        least = check_min_trust(min_trust)
        return transfer_frame(self._engine, frame, column, options, to_column, label_column, label_map, least)

    def mask(self, text: str, alpha: float = 0.2, *, keep: Iterable[str] = ()) -> tuple[Word, ...]:
        """The words of `text` with their gates, masked at `alpha` whichever style they have. Fills nothing."""
        options = check_options(self._engine.styles, None, alpha, "paper", keep, 0)
        reading = self._read_for_mask(_text(text))
        if options.alpha is None:
            raise AMSFError("mask needs alpha as a number: 'auto' depends on the fills. Use transfer for that.")
        if reading.skipped and text.strip():
            raise AMSFError(reading.skipped)
        return masked_words(self._engine.plan(reading, None, options), options.alpha)

    def _stream(self, aimed: Iterable[tuple[Any, Any]], options: Options) -> Iterator[Result]:
        """Each text comes with its target. `...` stands for either, once they have run out."""

        def checked(pair: tuple[Any, Any], position: int) -> tuple[str, int | None]:
            if any(part is ... for part in pair):
                raise AMSFError(_UNEQUAL)
            return _text_at(pair[0], position), pair[1]

        for chunk in chunks(map(checked, aimed, count()), lambda pair: len(pair[0])):
            texts, targets = zip(*chunk, strict=True)
            yield from self._engine.transfer_each(texts, targets, options)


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
