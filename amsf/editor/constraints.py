"""Holds the editor to α, `keep`, overrides and protected tokens.

The editor writes freely, and its rewrite is aligned to the source. At the first edit that is not allowed, the right
word is put in, and the editor writes the rest again from there. So what follows a constraint agrees with it.
"""

from collections.abc import Generator, Mapping
from dataclasses import dataclass

from amsf.editor.alignment import align
from amsf.editor.network import Editor
from amsf.editor.search import Request, Step
from amsf.editor.spelling import Spelling
from amsf.paper.masking import Plan
from amsf.text.protection import protected_positions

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
    sentence, source = plan.reading.tokens, tuple(editor.pieces(spelling.text()))
    protected = protected_positions(sentence) - plan.overrides.keys()
    locked = protected | plan.kept | {position for position, needed in least.items() if needed > alpha}
    masks = set(plan.masks(alpha))
    fills: dict[int, str] = {}
    start = 0  # the tokens before it are settled
    banned: dict[int, tuple[int, ...]] = {}  # by forced mask, the pieces with which its word came back
    while True:
        prefix = editor.pieces(spelling.text(fills, end=start))
        steps = yield Request(source, plan.target, tuple(prefix), banned.get(start, ()))
        rest = editor.text([step.piece for step in steps[len(prefix) :]])
        proposed: dict[int, str] = {}
        refused: set[int] = set()
        for edit in align(sentence, spelling, rest, locked, start, plan.reading.scores):
            edit = {position: fill for position, fill in edit.items() if fill != spelling.words[position]}
            proposed |= edit
            if protected & edit.keys() or _HALF_A_CHARACTER in "".join(edit.values()):
                refused |= edit.keys()
            elif locked & edit.keys():
                refused |= edit.keys() - masks  # the neighbours changed only to suit the whole edit

        first = start
        for position in range(first, len(sentence)):
            start, override = position + 1, plan.overrides.get(position)
            tried = banned.get(position, ())
            if override is not None:
                fills[position] = override
                if proposed.get(position) != override:
                    break
            elif position in proposed and position not in refused:
                fills[position] = proposed[position]
            elif position in plan.overrides and len(tried) < _FORCED_MASK_TRIES:
                came_back = (
                    steps[len(prefix)].piece if position == first else editor.pieces(spelling.text(start=position))[0]
                )
                start, banned[position] = position, (*tried, came_back)
                break
            elif position in proposed:
                break
        else:
            # Scores are read by piece, so they must be those of the text as it is normally cut.
            pieces = editor.pieces(spelling.text(fills))
            if pieces != [step.piece for step in steps[: len(pieces)]]:
                steps = yield Request(source, plan.target, tuple(pieces))
            return Written(fills, steps[: len(pieces) + 1])
