"""A sentence as the editor reads and writes it.

"I WON’T go" and "i wo n't go" are spelt alike, so one example teaches both. Splicing restores the user's spelling.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

import regex

from amsf.text.sentences import Sentence
from amsf.text.splice import gap_before
from amsf.text.tokens import Kind, Token, plain_spelling, spelling_key

# The editor may not change these tokens, so it is spared copying them piece by piece.
_NUMBER_STAND_IN, _HANDLE_STAND_IN, _LITERAL_STAND_IN = "3", "@user", "X"
_SHORT_LITERAL = regex.compile(r"#\w{1,40}|[A-Za-z0-9'-]{1,16}")
_LONGEST_WORD = 40
_FIRST_PERSON = regex.compile(r"i(?:'\w+)?")
_CLOSING_MARKS = frozenset(".,!?;:") | {"..."}


class Capitals(Enum):
    """Which of them the editor sees."""

    NAMES = auto()  # so that "Rude" and "rude" are one word to learn
    INITIALS = auto()
    ALL = auto()  # and it writes them too, so that it can stop shouting


@dataclass(frozen=True)
class Spelling:
    words: tuple[str, ...]  # one for each token
    gaps: tuple[str, ...]  # before each token: a space, or nothing
    exact_case: bool

    def text(self, fills: Mapping[int, str] | None = None, start: int = 0, end: int | None = None) -> str:
        """The tokens from `start` to `end`, with `fills` put in by position. Each word brings its leading space."""
        text, gap = "", ""
        for position in range(len(self.words))[start:end]:
            fill = (fills or {}).get(position, self.words[position])
            if not fill:
                gap = gap or self.gaps[position]
                continue
            if gap or fill != self.words[position] or position - 1 in (fills or {}):
                text += gap_before(text, gap or self.gaps[position], fill) + fill
            else:
                text += self.gaps[position] + fill
            gap = ""
        return text


def spell(sentence: Sentence, capitals: Capitals) -> Spelling:
    gaps = (" " * _has_space_before(sentence, position) for position in range(len(sentence)))
    return Spelling(tuple(_spell_token(token, capitals) for token in sentence), tuple(gaps), capitals is Capitals.ALL)


def _has_space_before(sentence: Sentence, position: int) -> bool:
    if position == 0:
        return True
    before, token, after = sentence[position - 1], sentence[position], sentence[position + 1 : position + 2]
    split_off = before.is_word and token.key in _CLOSING_MARKS and not (after and after[0].start == token.end)
    return token.start > before.end and not split_off


def _spell_token(token: Token, capitals: Capitals) -> str:
    text = token.text.encode(errors="replace").decode()  # JSON can carry half an emoji
    if token.kind is Kind.LITERAL:
        if _SHORT_LITERAL.fullmatch(text):
            return text
        return _HANDLE_STAND_IN if text.startswith("@") else _LITERAL_STAND_IN
    if token.kind is Kind.NUMBER:
        return _NUMBER_STAND_IN if text.lower() == "_num_" or len(text) > _LONGEST_WORD else text
    if capitals is Capitals.ALL and token.is_word:
        return plain_spelling(text)[:_LONGEST_WORD]
    word = spelling_key(text)[:_LONGEST_WORD] or token.key
    initial = text[0].isupper() and not (text.isupper() and len(text) > 1)
    capital = token.kind is Kind.NAME or (capitals is Capitals.INITIALS and initial)
    return word[0].upper() + word[1:] if capital or _FIRST_PERSON.fullmatch(word) else word
