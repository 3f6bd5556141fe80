"""Which tokens a rewrite must leave alone: names, links and numbers, unless they can carry the style."""

import regex

from amsf.text.sentences import Sentence
from amsf.text.tokens import Kind

# Matched against a number with the text on either side: "2/5", "4.5 stars", "3 out of 10", "gave it a 2".
_RATING = regex.compile(
    r"""
      .*\n (?:10|\d)(?:[.,]\d)? (?: /(?:5|10)\n | \n?[ -]*(?:stars?\b|out\ of\ (?:5|10|five|ten)\b|[*★⭐]) )
    | .*\b(?:g[ia]ve|giving|rat(?:e|ed|ing))\b.*\b(?:an?|of|:)\ \n (?:10|\d)(?:[.,]\d)? \n(?![\ -]*\w+\ \w)
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
_CONTEXT_TOKENS = 4
# Control characters, and signs such as ™ and °: no style lies in them, and the editor may not be able to copy them.
_SIGN = regex.compile(
    r"[[\p{C}\p{S}]--[!-~\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}★☆]]|[©®™]", regex.V1
)


def protected_positions(sentence: Sentence) -> frozenset[int]:
    """Ratings and hashtags are not among them, and nor are ordinary punctuation and emoji."""
    return frozenset(
        position
        for position, token in enumerate(sentence)
        if token.kind is Kind.NAME
        or (token.kind is Kind.LITERAL and not token.text.startswith("#"))
        or (token.kind is Kind.NUMBER and not _is_rating(sentence, position))
        or _SIGN.match(token.text)
    )


def _is_rating(sentence: Sentence, position: int) -> bool:
    before = "".join(f"{token.text} " for token in sentence[max(0, position - _CONTEXT_TOKENS) : position])
    after = "".join(f" {token.text}" for token in sentence[position + 1 : position + 1 + _CONTEXT_TOKENS])
    return bool(_RATING.match(f"{before}\n{sentence[position].text}\n{after}"))
