"""Cuts a sentence where one opinion may end and another begin."""

from amsf.text.sentences import Sentence

_JOINTS = frozenset(", ; : - – — ( ) ... & and but yet though although however while whereas except despite".split())


def split_clauses(sentence: Sentence) -> list[range]:
    """Runs of positions between the joints. The joints themselves belong to no clause."""
    joints = [-1, *(position for position, token in enumerate(sentence) if token.key in _JOINTS), len(sentence)]
    return [range(start + 1, end) for start, end in zip(joints, joints[1:], strict=False) if end > start + 1]
