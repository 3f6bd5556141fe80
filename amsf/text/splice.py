"""Puts fills into a sentence, and mends what they disturb: case, a/an, spaces and commas.

Fills are by token position. An empty fill deletes its word.
"""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from itertools import pairwise

import regex

from amsf.text.sentences import Sentence
from amsf.text.tokens import Kind

_VOWEL_SOUND = regex.compile(
    r"(?!eu|ewe|on(?:ce|e)\b|uni(?![dmn])|unanim|u[bkrst][aeiou])[aeiou]|h(?:our|onest|ono|eir)"
)
_CLOSES_UP = regex.compile(r"[,.;:!?]+(?:\s|$)")
_ENDS_A_WORD = regex.compile(r"[\w,;.!?]$")
_ARTICLES = frozenset({"a", "an"})
_DETERMINERS = _ARTICLES | {"the", "my", "our", "your", "their", "its"}
# No comma can follow one of these.
_LEAD_INS = _DETERMINERS | {"and", "or", "but", "is", "was", "are", "were", "very", "with", "of"}
_PAIRS = {"(": ")", "[": "]", '"': '"', "'": "'"}


@dataclass(frozen=True)
class Spliced:
    text: str  # to stand from the sentence's first character to its last
    replacements: dict[int, str]  # each fill as written, and any neighbour that had to follow it


def article_for(word: str) -> str:
    return "an" if _VOWEL_SOUND.match(word.lower()) else "a"


def gap_before(before: str, gap: str, fill: str) -> str:
    """The spacing between `before` and `fill`, where `gap` stood before what the fill replaces."""
    if _CLOSES_UP.match(fill):
        return gap.strip(" ")
    return gap or " " * bool(_ENDS_A_WORD.search(before) and fill[0].isalnum())


def in_case_of(source: str, sentence: Sentence, position: int, fill: str, exact_case: bool = False) -> str:
    """`fill`, written as the word at `position` is. A fill that brings its own capitals keeps them."""
    token = sentence[position]
    if fill == token.text or (fill == token.key and not exact_case):
        return token.text
    if token.kind is Kind.NUMBER or token.kind is Kind.LITERAL:
        return fill
    own = source[sentence[0].start : sentence[-1].end]
    if "’" in own:
        fill = fill.replace("'", "’")
    if exact_case or fill != fill.lower():
        return fill
    if own.isupper() or (token.text.isupper() and len(token.text) > 1):
        return fill.upper()
    if not own.islower():
        fill = regex.sub(r"(?<![\w-])i(?![\w-])", "I", fill)
    always_capital = token.key.partition("'")[0] == "i" and any(before.is_word for before in sentence[:position])
    return _capitalised(fill) if token.text[0].isupper() and not always_capital else fill


def splice(
    source: str, sentence: Sentence, fills: Mapping[int, str], kept: Container[int] = (), exact_case: bool = False
) -> Spliced:
    """Words at `kept` positions are left alone even where a neighbour's fill would have them follow."""
    written = {p: in_case_of(source, sentence, p, fill, exact_case) for p, fill in fills.items()}
    left = _survivors(sentence, {position for position, fill in written.items() if not fill})

    def text_at(position: int) -> str:
        return written.get(position, sentence[position].text)

    for position, following in pairwise(left):
        disturbed = following > position + 1 or any(text_at(p) != sentence[p].text for p in (position, following))
        lead, space, last = text_at(position).rpartition(" ")
        # A capital A in mid-sentence is a letter: "Vitamin A is".
        named = (
            last == "A"
            and position not in fills
            and position > 0
            and sentence[position - 1].is_word
            and not source[sentence[0].start : sentence[-1].end].isupper()
        )
        if (
            disturbed
            and not named
            and last.lower() in _ARTICLES
            and sentence[following].is_word
            and position not in kept
        ):
            article = last[0] + article_for(text_at(following))[1:]
            shouted = last.isupper() and text_at(following).isupper()
            if article.lower() != last.lower():
                written[position] = lead + space + (article.upper() if shouted else article)

    opener = next((position for position, token in enumerate(sentence) if token.is_word), None)
    heir = next((position for position in left if sentence[position].is_word), None)
    if opener is not None and heir is not None and heir != opener and sentence[opener].text[0].isupper():
        if heir not in kept and sentence[heir].editable and text_at(heir)[0].islower():
            written[heir] = _capitalised(text_at(heir))

    if not left:
        return Spliced(_markup(source, sentence, 0, len(sentence) - 1), written)
    parts = [_markup(source, sentence, 0, left[0]), text_at(left[0])]
    for before, after in pairwise(left):
        gap = _gap(source, sentence, before, after)
        if text_at(after) != sentence[after].text or (
            text_at(before) != sentence[before].text and sentence[after].is_word
        ):
            gap = gap_before(text_at(before), gap, text_at(after))
        parts += [gap, text_at(after)]
    return Spliced("".join(parts) + _markup(source, sentence, left[-1], len(sentence) - 1), written)


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _survivors(sentence: Sentence, deleted: set[int]) -> list[int]:
    """The positions left once the deleted words, and the commas and brackets that they strand, are gone."""
    left = list(range(len(sentence)))
    for position in sorted(deleted):
        if position not in left:  # a comma that an earlier deletion took with it
            continue
        at = left.index(position)
        del left[at]

        def key(index: int) -> str:
            return sentence[left[index]].key if 0 <= index < len(left) else ""

        def is_word(index: int) -> bool:
            return 0 <= index < len(left) and sentence[left[index]].is_word

        if key(at) and _PAIRS.get(key(at - 1)) == key(at):
            at -= 1
            del left[at : at + 2]
        if key(at) == "," and (not is_word(at - 1) or key(at - 1) in _LEAD_INS):
            del left[at]
        elif key(at - 1) == "," and (not is_word(at) or key(at - 3) in _DETERMINERS):
            del left[at - 1]
    return left


def _gap(source: str, sentence: Sentence, before: int, after: int) -> str:
    """The spacing between two surviving tokens, taken from whichever of them it belongs to."""
    trailing = source[sentence[before].end : sentence[before + 1].start]
    if after == before + 1:
        return trailing
    if not sentence[after].is_word:
        return _markup(source, sentence, before, after - 1) + source[sentence[after - 1].end : sentence[after].start]
    space = "" if any(map(str.isspace, trailing)) or not sentence[before].is_word else " "
    return trailing + space + _markup(source, sentence, before + 1, after)


def _markup(source: str, sentence: Sentence, first: int, last: int) -> str:
    """The tags among these tokens, which must outlive any that are deleted."""
    return "".join(source[a.end : b.start].strip() for a, b in pairwise(sentence[first : last + 1]))
