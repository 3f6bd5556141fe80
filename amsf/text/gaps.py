"""What English allows to go with a deleted word, and the holes that a deletion can leave."""

from collections.abc import Sequence

from amsf.text.clauses import JOINTS
from amsf.text.function_words import AUXILIARIES, FUNCTION_WORDS, QUESTION_WORDS, SENTENCE_ADVERBS

_COPULAS = frozenset("am is are was were be isn't aren't wasn't weren't".split())
_NEED_A_WORD = _COPULAS | frozenset(
    "i'm you're we're they're he's she's it's that's as to gonna gotta wanna look looks sound sounds".split()
)
_SUBJECTS = frozenset("i you we they he she it this that there".split())
_LINKS = JOINTS | {"or", "because", "if", "when", "so", "that"}


def exclamation_before(keys: Sequence[str], position: int) -> range:
    """The words that tie `position` to a question word: "how *in the* world", "what *the actual* heck"."""
    after = keys[position + 1] if position + 1 < len(keys) else ""
    before_noun = len(after) > 1 and after.isalpha() and after not in FUNCTION_WORDS  # "when the damn bus comes"
    for start in () if before_noun else range(max(1, position - 3), position):
        rest = tuple(keys[start + (keys[start] == "in") : position])
        if keys[start - 1] in QUESTION_WORDS and rest[:1] == ("the",) and rest[1:] in ((), ("actual",)):
            return range(start, position)
    return range(position, position)


def leaves_hole(before: Sequence[str], after: Sequence[str]) -> bool:
    """Whether the words between these were a predicate or a subject: "it was so, and", "but doesn't work"."""
    last = before[-1] if before else ""
    first, second, *_ = (*after, "", "")
    if not first[:1].isalnum() or first in _LINKS:
        head = next((key for key in reversed(before) if not _adds_degree(key)), "")
        return head in _NEED_A_WORD
    is_verb = first in AUXILIARIES or first.removesuffix("n't") in AUXILIARIES
    return is_verb and second not in _SUBJECTS and (not last[:1].isalnum() or last in _LINKS - {"that", "when"})


def _adds_degree(key: str) -> bool:
    return key in SENTENCE_ADVERBS or key in ("so", "pretty") or key.endswith("ly")
