"""What a decoder hands back for one sentence."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from amsf.text.splice import article_for
from amsf.text.tokens import tokenize
from amsf.transfer.results import Candidate
from amsf.transfer.scoring import Keys

Fills = Mapping[int, str]  # by position


@dataclass(frozen=True)
class Rewrite:
    fills: dict[int, str]  # by position: every mask, in lower case unless the caller wrote it
    candidates: dict[int, tuple[Candidate, ...]]
    margin: float  # the discriminator's, of the sentence as rewritten
    trusted: bool


@lru_cache(maxsize=50_000)
def fill_keys(fill: str) -> Keys:
    return tuple(token.key for token in tokenize(fill))


def filled(keys: Keys, fills: Fills, span: range | None = None) -> Keys:
    """The rewritten sentence, or a span of it, as the networks read it."""
    result: list[str] = []
    disturbed = False
    for position in span or range(len(keys)):
        if not disturbed and position not in fills:
            result.append(keys[position])
            continue
        for key in fill_keys(fills[position]) if position in fills else (keys[position],):
            if result and result[-1] in ("a", "an") and key[0].isalpha():
                result[-1] = article_for(key)
            result.append(key)
        disturbed = position in fills
    return tuple(result)
