"""The words that grammar may have change along with a neighbour."""

from collections.abc import Iterable, Sequence

from amsf.text.degree import degree_before
from amsf.text.gaps import exclamation_before
from amsf.text.negation import governed


def dependents(keys: Sequence[str], positions: Iterable[int]) -> set[int]:
    return {
        other
        for position in positions
        for tied in (degree_before, exclamation_before, governed)
        for other in tied(keys, position)
    }
