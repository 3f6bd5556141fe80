"""Cuts text into tokens that remember where they came from.

Typed text ("I won’t") and corpus text ("i wo n't") give the same keys, so a model trained on one
reads the other.
"""

import html
import unicodedata
from dataclasses import dataclass
from enum import Enum
from sys import intern

import regex

NUMBER_KEY = "<number>"
LITERAL_KEY = "<literal>"


class Kind(Enum):
    WORD = "word"
    NAME = "name"
    NUMBER = "number"
    LITERAL = "literal"  # links, addresses, markup, and words in other scripts
    PUNCTUATION = "punctuation"  # emoji too


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    start: int
    end: int
    key: str  # the spelling that the models see
    kind: Kind

    @property
    def is_word(self) -> bool:
        return self.kind is not Kind.PUNCTUATION

    @property
    def editable(self) -> bool:
        return self.kind is Kind.WORD


_TOKEN = regex.compile(
    r"""
    (?P<number>
        _num_
      | [\p{Sc}\#]?\d++(?:[.,:/-]\d++)*+(?![\w.+-]{0,64}@)(?:%|\p{Latin}++)?
    )
  | (?P<literal>
        (?:[a-z][a-z0-9+]{1,15}://|www\.)[^\s<>"]*[^\s<>".,;:!?)\]'’”]
      | [\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+
      | (?:[\w-]{1,63}\.){1,5}
        (?: (?-i:com|org|net|edu|gov|io|co|uk|de|fr|ca|au|info|biz|app|dev|html?|pdf|jpe?g|png|txt)\b
          | [a-z]{2}(?=/[\w?\#])
          | [a-z]{3,12}(?=/[a-z]{0,40}(?:[\d\#=_]|[-/?]\w)) )  # but not "terrible.service/staff"
        (?:/(?:[^\s<>"]*[^\s<>".,;:!?)\]'’”])?)?
      | [@\#]\w+
      | </?[a-z][a-z0-9]*(?:\s[^<>=\n]{0,40}=[^<>\n]{0,300})?\s?/?>
      | \[\w{1,40}\] | \$?\{\{?[ ]?[\w.]{1,40}[ ]?\}\}?  # placeholders
    )
  | (?P<word>
        [\p{L}\p{N}][\w\p{M}\xad]*+
        (?:(?:[-'’ʼ´`]|&(?:apos|rsquo|\#0?39|\#x27|\#8217);|\*++)[\p{L}\p{N}][\w\p{M}\xad]*+)*+
        (?:(?:[ ]n|(?<=n)[ ])['’]t(?![\w'’])|[ ]['’](?:s|m|re|ve|ll|d)(?![\w'’]))?
    )
  | (?P<punctuation> &(?:[a-z]{2,8}|\#\d{2,6}|\#x[\da-f]{2,5});|``|''|\.{2,}|[!?]+|(?=[^\s\p{Cf}])\X )
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
_LONGEST_KEY = 200
_LATIN_WORD = regex.compile(r"[\p{Latin}\p{M}'*-]+")
_PLAIN_MARKS = str.maketrans({**dict.fromkeys("’‘ʼ´`", "'"), **dict.fromkeys("“”", '"'), " ": "", "\xad": ""})


def plain_spelling(text: str) -> str:
    """The form in which HTML entities, apostrophe style and a split clitic make no difference."""
    # Normalising takes quadratic time on a long run of combining marks, and no word is this long.
    return unicodedata.normalize("NFKC", html.unescape(text[:_LONGEST_KEY]).translate(_PLAIN_MARKS))


def spelling_key(text: str) -> str:
    """The plain spelling, in which case makes no difference either."""
    return plain_spelling(text).lower()


def tokenize(text: str) -> list[Token]:
    """Every visible character of `text` lies in exactly one token."""
    return [_token(match) for match in _TOKEN.finditer(text)]


def _token(match: regex.Match[str]) -> Token:
    key = spelling_key(match[0])
    kind = Kind(match.lastgroup)
    if kind is Kind.WORD and not _LATIN_WORD.fullmatch(key):
        kind = Kind.LITERAL
    if kind is Kind.NUMBER:
        key = NUMBER_KEY
    elif kind is Kind.LITERAL:
        key = LITERAL_KEY
    elif kind is Kind.PUNCTUATION:
        key = '"' if key == "''" else "..." if key.startswith("..") else key[:1] or "&"
    return Token(intern(match[0]), match.start(), match.end(), intern(key), kind)  # a corpus has millions
