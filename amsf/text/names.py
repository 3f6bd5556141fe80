"""Tells names, which must stay, from words capitalised for emphasis, which may change."""

from collections.abc import Sequence
from dataclasses import replace

import regex

from amsf.text.tokens import Kind, Token

TITLES = frozenset({"mr", "mrs", "ms", "dr", "prof", "st", "mt"})
COMPANY_SUFFIXES = frozenset({"inc", "ltd", "llc", "corp", "co"})
_VERBS = frozenset({"is", "was", "are", "were", "has", "had", "isn't", "wasn't"})
# A lone capitalised word after one of these is stressed ("was Awful"), not named ("at Paradise").
_BEFORE_EMPHASIS = regex.compile(
    r"(?:is|was|are|were)(?:n't)?|has|had|be|been|it's|an?|i|we"
    r"|(?:look|smell|sound|seem|stay|remain)(?:s|ed)?|taste[sd]?|feels?|felt|smelt|gets?|got|bec[ao]mes?"
    r"|so|very|just|not|too|quite|pretty|super|rather|always|never|\w{3,}ly"
)
_NEVER_POSSESSIVE = frozenset("it that there here he she let what who where when why how".split())
_HEADLINE_SHARE = 0.75


def mark_names(sentence: Sequence[Token]) -> tuple[Token, ...]:
    words = [token for token in sentence if token.editable and not _is_first_person(token)]
    headline = sum(word.text[0].isupper() for word in words) > _HEADLINE_SHARE * len(words)
    return tuple(
        replace(token, kind=Kind.NAME) if token.editable and _is_name(sentence, index, headline) else token
        for index, token in enumerate(sentence)
    )


def _is_first_person(token: Token) -> bool:
    return token.key.partition("'")[0] == "i"


def _is_capitalised(token: Token) -> bool:
    return token.editable and token.text[0].isupper() and not token.text.isupper() and not _is_first_person(token)


def _is_name(sentence: Sequence[Token], index: int, headline: bool) -> bool:
    token = sentence[index]
    if not _is_capitalised(token):
        return False
    stem, _, clitic = token.key.partition("'")
    if clitic == "s" and stem not in _NEVER_POSSESSIVE:
        return True
    end = index + 1
    while end < len(sentence) and _is_capitalised(sentence[end]):
        end += 1
    if token.key in TITLES or sentence[end - 1].key in COMPANY_SUFFIXES:
        return True
    if index > 1 and sentence[index - 1].key == "." and sentence[index - 2].key in TITLES:
        return True
    if headline:
        return False
    alone = end == index + 1
    before = sentence[index - 1] if index else None
    if before is None or not (before.is_word or before.key in {".", "&"}):
        # At the start of a clause: "Happy Dragon was closed", but not "Great Mexican food".
        return not alone and end < len(sentence) and sentence[end].key in _VERBS
    return not (alone and _BEFORE_EMPHASIS.fullmatch(before.key))
