"""Where a rewrite differs from its source, for showing to people."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from amsf.text.tokens import tokenize


def changes(source: str, rewrite: str) -> Iterator[tuple[int, int, str]]:
    """Each changed run of tokens: its offsets into `source`, and what stands there now. An insertion has no width."""
    old, new = tokenize(source), tokenize(rewrite)
    matcher = SequenceMatcher(None, [token.text for token in old], [token.text for token in new], autojunk=False)
    for kind, i, j, k, m in matcher.get_opcodes():
        if kind != "equal":
            end = old[j - 1].end if j else 0
            yield old[i].start if i < j else end, end, rewrite[new[k].start : new[m - 1].end] if k < m else ""
