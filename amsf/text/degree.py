"""Words of degree that suit an adjective but seldom its opposite: "a little stale", "far too slow"."""

from collections.abc import Sequence

_DEGREES = frozenset(
    tuple(phrase.split())
    for phrase in (
        *("a little", "a little bit", "a bit", "a tad", "kind of", "sort of", "kinda", "slightly", "somewhat"),
        *("too", "way too", "far too", "much too", "a little too", "a bit too", "a tad too", "overly"),
    )
)
_LAST_WORDS = frozenset(phrase[-1] for phrase in _DEGREES)
_LONGEST = max(map(len, _DEGREES))


def degree_before(keys: Sequence[str], position: int) -> range:
    """The positions of such words just before `position`; empty if there are none."""
    if not position or keys[position - 1] not in _LAST_WORDS:
        return range(position, position)
    starts = range(max(0, position - _LONGEST), position)
    return range(next((start for start in starts if tuple(keys[start:position]) in _DEGREES), position), position)
