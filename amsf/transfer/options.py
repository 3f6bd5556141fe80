"""Checks the caller's options once, before any work is done."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real

from amsf.errors import AMSFError
from amsf.text.tokens import tokenize

DECODERS = ("editor", "paper")
DECODER_ALIASES = {"search": "editor"}
MAX_REWRITES = 10


@dataclass(frozen=True)
class Options:
    target: int | None  # None is the opposite of the style that the text has
    alpha: float | None  # None is "auto"
    decoder: str
    keep: tuple[tuple[str, ...], ...]  # each phrase as token keys
    top_k: int
    n: int = 1  # how many rewrites of a text, at most


@dataclass(frozen=True)
class Styles:
    names: tuple[str, str]
    only_target: str | None = None

    @property
    def targets(self) -> tuple[str, ...]:
        return (self.only_target,) if self.only_target else self.names

    def target(self, name: str | None) -> int | None:
        """The index of the style asked for. None leaves it to each text."""
        name = self.only_target if name is None else name
        index = None if name is None else style_index(self.names, name)
        if index is not None and self.names[index] not in self.targets:
            raise AMSFError(f"This model only rewrites {self.names[index]} text as {self.only_target}.")
        return index


def check_options(
    styles: Styles, to: str | None, alpha: float | str, decoder: str, keep: Iterable[str], top_k: int, n: int = 1
) -> Options:
    if not isinstance(decoder, str) or decoder not in (*DECODERS, *DECODER_ALIASES):
        raise AMSFError(f"There is no decoder {decoder!r}. Use {' or '.join(map(repr, DECODERS))}.")
    if not isinstance(top_k, Integral) or top_k < 0:
        raise AMSFError(f"top_k must be a whole number, 0 or more, not {top_k!r}.")
    if not isinstance(n, Integral) or not 1 <= int(n) <= MAX_REWRITES:
        raise AMSFError(f"n must be a whole number from 1 to {MAX_REWRITES}, not {n!r}.")
    decoder = DECODER_ALIASES.get(decoder, decoder)
    return Options(styles.target(to), _alpha(alpha), decoder, _phrases(keep), int(top_k), int(n))


def style_index(styles: tuple[str, str], name: str) -> int:
    if isinstance(name, str) and name in styles:
        return styles.index(name)
    for index, style in enumerate(styles):
        if style.casefold() == str(name).strip().casefold():
            return index
    raise AMSFError(f"This model has no style {name!r}. Its styles are {styles[0]!r} and {styles[1]!r}.")


def check_overrides(overrides: Mapping[int, str | None] | None, word_count: int) -> dict[int, str | None]:
    if not isinstance(overrides, Mapping | None):
        raise AMSFError(f"overrides must map word indices to replacements, not be a {type(overrides).__name__}.")
    for index, replacement in (overrides or {}).items():
        if not isinstance(index, Integral) or not 0 <= index < word_count:
            raise AMSFError(f"overrides names word {index!r}, but the text has {word_count} words, numbered from 0.")
        if not isinstance(replacement, str | None):
            raise AMSFError(f"The override of word {index} must be text or None, not {replacement!r}.")
    return {int(index): text and text.strip() for index, text in (overrides or {}).items()}


def _alpha(alpha: float | str) -> float | None:
    if isinstance(alpha, str) and alpha == "auto":
        return None
    if isinstance(alpha, bool) or not isinstance(alpha, Real) or not 0 <= float(alpha) <= 1:
        raise AMSFError(f"alpha must be a number from 0 to 1, or 'auto', not {alpha!r}.")
    return float(alpha)


def _phrases(keep: Iterable[str]) -> tuple[tuple[str, ...], ...]:
    phrases = list(keep) if isinstance(keep, Iterable) and not isinstance(keep, str) else [keep]
    if not all(isinstance(phrase, str) for phrase in phrases):
        raise AMSFError(f"keep must be words or phrases, not {keep!r}.")
    keys = (tuple(token.key for token in tokenize(str(phrase))) for phrase in phrases)
    return tuple(phrase for phrase in keys if phrase)
