"""What a decoder hands back for one sentence."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from amsf.text.sentences import Sentence
from amsf.text.tokens import tokenize
from amsf.transfer.results import Candidate


@dataclass(frozen=True)
class Rewrite:
    fills: dict[int, str]  # by position: every mask, in lower case unless the caller wrote it
    candidates: dict[int, tuple[Candidate, ...]]
    margin: float  # the discriminator's, of the sentence as rewritten
    trusted: bool


@lru_cache(maxsize=50_000)
def _fill_tokens(fill: str) -> Sentence:
    return tuple(tokenize(fill))


def filled(sentence: Sentence, fills: Mapping[int, str]) -> Sentence:
    """The rewritten sentence for the models to read; its offsets mean nothing."""
    tokens = tuple(
        token
        for position, own in enumerate(sentence)
        for token in (_fill_tokens(fills[position]) if position in fills else (own,))
    )
    return tokens or _fill_tokens(".")
