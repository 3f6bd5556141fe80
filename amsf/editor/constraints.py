"""Holds the editor to α, `keep`, overrides and protected tokens.

The editor writes freely, and its rewrite is aligned to the source. At the first edit that is not allowed, the right
word is put in, and the editor writes the rest again from there. So what follows a constraint agrees with it.
"""

from collections.abc import Generator, Mapping
from dataclasses import dataclass

from amsf.editor.alignment import align, reworded
from amsf.editor.network import Editor
from amsf.editor.search import Request, Step
from amsf.editor.spelling import Spelling
from amsf.paper.masking import Plan
from amsf.text.protection import protected_positions
from amsf.text.sentences import SENTENCE_ENDS
from amsf.text.tokens import tokenize

# How far from a mask a plain word may change with it: "not good at all" → "great".
_REACH = 2
_FORCED_MASK_TRIES = 8
_HALF_A_CHARACTER = "\N{REPLACEMENT CHARACTER}"


@dataclass(frozen=True)
class Written:
    fills: dict[int, str]  # the tokens that changed, by position
    steps: list[Step]  # one for each piece of the sentence with those fills, and one for its end


def least_alphas(plan: Plan, stylistic_score: float) -> dict[int, float]:
    """For each word, the least α at which it may change: its own mask's, or for a plain word, a neighbour's."""
    entries = plan.entries | dict.fromkeys(plan.overrides, 0.0)
    return {
        position: entry
        if plan.reading.scores[position] < stylistic_score
        else min(entries.get(near, entry) for near in range(position - _REACH, position + _REACH + 1))
        for position, entry in entries.items()
    }


def write(
    editor: Editor, plan: Plan, spelling: Spelling, alpha: float, least: Mapping[int, float]
) -> Generator[Request, list[Step], Written]:
    """Yields requests and is sent their completions, so that many sentences can share a batch.

    `least` is from `least_alphas`.
    """
    limits = _Limits(plan, spelling, alpha, least)
    source = tuple(editor.pieces(spelling.text()))
    avoided = frozenset(editor.pieces(f" {form}")[0] for word in plan.avoided for form in (word, word.capitalize()))
    if given := {position: text for position, text in plan.overrides.items() if text is not None}:
        # A word that the editor would have left becomes part of its source, or "I would recommend it", with "avoid"
        # for the verb, would come out as "I wouldn't avoid it". So does one that it would never have written, or it
        # would add its own after it: "disgusting fresh".
        steps = yield Request(source, plan.target)
        proposed, _ = limits.sort(editor.text([step.piece for step in steps]), 0)
        foreseen = {p for p in given.keys() & proposed if _is_likely(editor, spelling, steps, proposed, p, given[p])}
        source = tuple(editor.pieces(spelling.text({p: text for p, text in given.items() if p not in foreseen})))

    fills: dict[int, str] = {}
    start = 0  # the tokens before it are settled
    banned: dict[int, tuple[int, ...]] = {}  # by forced mask, the pieces with which its word came back
    while True:
        prefix = editor.pieces(spelling.text(fills, end=start))
        steps = yield Request(source, plan.target, tuple(prefix), banned.get(start, ()), avoided)
        proposed, refused = limits.sort(editor.text([step.piece for step in steps[len(prefix) :]]), start)
        first = start
        for position in range(first, len(spelling.words)):
            start, tried = position + 1, banned.get(position, ())
            if position in given:
                fills[position] = given[position]
                if proposed.get(position) != given[position]:
                    break
            elif position in proposed and position not in refused:
                fills[position] = proposed[position]
            elif position in plan.overrides and len(tried) < _FORCED_MASK_TRIES:
                [own_piece, *_] = editor.pieces(spelling.text(start=position))
                start, banned[position] = (
                    position,
                    (*tried, steps[len(prefix)].piece if position == first else own_piece),
                )
                break
            elif position in proposed:
                break
        else:
            # Scores are read by piece, so they must be those of the text as it is normally cut.
            pieces = editor.pieces(spelling.text(fills))
            if pieces != [step.piece for step in steps[: len(pieces)]]:
                steps = yield Request(source, plan.target, tuple(pieces))
            return Written(fills, steps[: len(pieces) + 1])


def _is_likely(
    editor: Editor, spelling: Spelling, steps: list[Step], fills: Mapping[int, str], position: int, text: str
) -> bool:
    """Whether `text` begins with one of the likeliest pieces where `steps`, which wrote `fills`, reach `position`."""
    start = len(editor.pieces(spelling.text(fills, end=position)))
    wanted = editor.pieces(spelling.text({**fills, position: text}))[start : start + 1]
    return any(piece in step.best_pieces for piece in wanted for step in steps[start : start + 1])


class _Limits:
    def __init__(self, plan: Plan, spelling: Spelling, alpha: float, least: Mapping[int, float]) -> None:
        self._reading, self._spelling = plan.reading, spelling
        self._masks = set(plan.masks(alpha))
        self._protected = protected_positions(plan.reading.tokens) - plan.overrides.keys()
        self._locked = self._protected | plan.kept | {position for position, needed in least.items() if needed > alpha}
        self._protected_words = {spelling.words[position] for position in self._protected}

    def sort(self, rewrite: str, start: int) -> tuple[dict[int, str], set[int]]:
        """The fills that turn the tokens from `start` on into `rewrite`, and the positions of those not allowed."""
        tokens, words = self._reading.tokens, self._spelling.words
        proposed: dict[int, str] = {}
        refused: set[int] = set()
        for edit in align(tokens, self._spelling, rewrite, self._locked, start, self._reading.scores):
            edit = {position: fill for position, fill in edit.items() if fill != words[position]}
            proposed |= edit
            written = {token.text for p, fill in edit.items() if tokens[p].editable for token in tokenize(fill)}
            unwritable = self._protected_words & written or _HALF_A_CHARACTER in "".join(edit.values())
            if unwritable or self._protected & reworded(tokens, edit):
                refused |= edit.keys()
            elif self._locked & reworded(tokens, edit):
                refused |= edit.keys() - self._masks  # the neighbours changed only to suit the whole edit
        last = len(tokens) - 1
        if proposed.get(last) == "" and tokens[last].key in SENTENCE_ENDS:
            refused.add(last)  # or this sentence would run into the next
        return proposed, refused
