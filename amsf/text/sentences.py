"""Groups tokens into sentences, the unit that the models read."""

from collections.abc import Iterator

from amsf.text.markup import without_markup
from amsf.text.names import COMPANY_SUFFIXES, TITLES, mark_names
from amsf.text.tokens import Token, tokenize

Sentence = tuple[Token, ...]

# Longer runs are read in parts, so that nothing overflows the encoder or is cut off.
MAX_TOKENS = 80

SENTENCE_ENDS = frozenset({".", "!", "?", "...", "。"})
_CLOSERS = frozenset({'"', "'", ")", "]"})
_PAUSES = frozenset({",", ";", ":", "-", "–", "—"})
_ABBREVIATIONS = TITLES | {"vs", "jr", "sr", "approx"}


def split_sentences(text: str) -> list[Sentence]:
    text = without_markup(text)
    runs: list[list[Token]] = []
    for token in tokenize(text):
        if not runs or _starts_sentence(text, runs[-1], token):
            runs.append([])
        runs[-1].append(token)
    return [mark_names(part) for run in runs for part in _bounded(run)]


def _starts_sentence(text: str, run: list[Token], token: Token) -> bool:
    gap = text[run[-1].end : token.start]
    if breaks := len(f"{gap} ".splitlines()) - 1:
        # A line that was wrapped to fit goes on in lower case, or after a comma.
        wrapped = token.is_word and (token.text[0].islower() or run[-1].key == ",")
        if breaks > 1 or not wrapped or run[-1].key in SENTENCE_ENDS:
            return True
    if token.key in SENTENCE_ENDS or (token.key in _CLOSERS and not gap):
        return False
    last = len(run) - 1
    while last and run[last].key in _CLOSERS:
        last -= 1
    if run[last].key == "...":
        return token.text[0].isupper()
    if run[last].key == "." and last:
        before = run[last - 1]
        initial = before.editable and len(before.key) == 1 and (before.text != "I" or token.start == run[last].end)
        return not (
            before.key in _ABBREVIATIONS or initial or (before.key in COMPANY_SUFFIXES and token.text[0].islower())
        )
    return run[last].key in SENTENCE_ENDS


def _bounded(run: list[Token]) -> Iterator[list[Token]]:
    start = 0
    while len(run) - start > MAX_TOKENS:
        second_half = range(start + MAX_TOKENS // 2, start + MAX_TOKENS)
        end = 1 + max((i for i in second_half if run[i].key in _PAUSES), default=second_half[-1])
        yield run[start:end]
        start = end
    yield run[start:]
