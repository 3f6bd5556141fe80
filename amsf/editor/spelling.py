"""A sentence as the editor reads and writes it.

"I WON’T go" and "i wo n't go" are spelt alike, so one example teaches both. Splicing restores the user's spelling.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import regex

from amsf.text.sentences import Sentence
from amsf.text.splice import gap_before
from amsf.text.tokens import Kind, Token, spelling_key

# The editor may not change these tokens, so it is spared copying them piece by piece.
_NUMBER_STAND_IN, _HANDLE_STAND_IN, _LITERAL_STAND_IN = "3", "@user", "X"
_SHORT_LITERAL = regex.compile(r"#\w{1,40}|[A-Za-z0-9'-]{1,16}")
_LONGEST_WORD = 40
_FIRST_PERSON = regex.compile(r"i(?:'\w+)?")
_CLOSING_MARKS = frozenset(".,!?;:") | {"..."}


@dataclass(frozen=True)
class Spelling:
    words: tuple[str, ...]  # one for each token
    gaps: tuple[str, ...]  # before each token: a space, or nothing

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


def spell(sentence: Sentence, cased: bool) -> Spelling:
    """Without `cased`, only names keep their capitals, so that "Rude" and "rude" are one word to learn."""
    gaps = (" " * _has_space_before(sentence, position) for position in range(len(sentence)))
    return Spelling(tuple(_spell_token(token, cased) for token in sentence), tuple(gaps))


def _has_space_before(sentence: Sentence, position: int) -> bool:
    if position == 0:
        return True
    before, token, after = sentence[position - 1], sentence[position], sentence[position + 1 : position + 2]
    split_off = before.is_word and token.key in _CLOSING_MARKS and not (after and after[0].start == token.end)
    return token.start > before.end and not split_off


def _spell_token(token: Token, cased: bool) -> str:
    text = token.text.encode(errors="replace").decode()  # JSON can carry half an emoji
    if token.kind is Kind.LITERAL:
        if _SHORT_LITERAL.fullmatch(text):
            return text
        return _HANDLE_STAND_IN if text.startswith("@") else _LITERAL_STAND_IN
    if token.kind is Kind.NUMBER:
        return _NUMBER_STAND_IN if text.lower() == "_num_" or len(text) > _LONGEST_WORD else text
    word = spelling_key(text)[:_LONGEST_WORD] or token.key
    capital = token.kind is Kind.NAME or (cased and text[0].isupper() and not (text.isupper() and len(text) > 1))
    return word[0].upper() + word[1:] if capital or _FIRST_PERSON.fullmatch(word) else word
