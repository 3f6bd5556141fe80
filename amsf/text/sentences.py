"""Groups tokens into sentences, the unit that the models read."""

from collections.abc import Iterator

import regex

from amsf.text.names import mark_names
from amsf.text.tokens import Token, tokenize

Sentence = tuple[Token, ...]

# Longer runs are read in parts, so that nothing overflows the encoder or is cut off.
MAX_TOKENS = 80

_ENDS = frozenset({".", "!", "?", "...", "。"})
_CLOSERS = frozenset({'"', "'", ")", "]"})
_PAUSES = frozenset({",", ";", ":", "-", "–", "—"})
_ABBREVIATIONS = frozenset({"mr", "mrs", "ms", "dr", "prof", "st", "mt", "vs", "jr", "sr", "approx"})
_BREAK_TAG = regex.compile(
    r"</?(?:br|p|div|li|[ou]l|h[1-6])(?:\s[^<>=\n]{0,40}=[^<>\n]{0,300})?\s?/?>", regex.IGNORECASE
)


def split_sentences(text: str) -> list[Sentence]:
    text = _BREAK_TAG.sub(lambda tag: "\n" * len(tag[0]), text)  # as long as the tag, so that offsets hold
    runs: list[list[Token]] = []
    for token in tokenize(text):
        if not runs or _starts_sentence(text, runs[-1], token):
            runs.append([])
        runs[-1].append(token)
    return [mark_names(part) for run in runs for part in _bounded(run)]


def _starts_sentence(text: str, run: list[Token], token: Token) -> bool:
    gap = text[run[-1].end : token.start]
    if "\n" in gap or "\r" in gap:
        return True
    if token.key in _ENDS or (token.key in _CLOSERS and not gap):
        return False
    last = len(run) - 1
    while last and run[last].key in _CLOSERS:
        last -= 1
    if run[last].key == "...":
        return token.text[0].isupper()
    if run[last].key == "." and last:
        before = run[last - 1]
        return not (before.key in _ABBREVIATIONS or (before.editable and len(before.key) == 1))
    return run[last].key in _ENDS


def _bounded(run: list[Token]) -> Iterator[list[Token]]:
    start = 0
    while len(run) - start > MAX_TOKENS:
        second_half = range(start + MAX_TOKENS // 2, start + MAX_TOKENS)
        end = 1 + max((i for i in second_half if run[i].key in _PAUSES), default=second_half[-1])
        yield run[start:end]
        start = end
    yield run[start:]
