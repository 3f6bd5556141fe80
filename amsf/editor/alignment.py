"""Aligns a rewrite to its source, so that each source token has its own fill.

"not very good" → "excellent" deletes "not" and "very", and fills "good" with "excellent".
"recommend" → "never recommend" fills "recommend" with both words.
"""

from collections.abc import Container, Sequence
from difflib import SequenceMatcher

from amsf.editor.spelling import Spelling
from amsf.text.sentences import Sentence
from amsf.text.tokens import Token, spelling_key, tokenize

Edit = dict[int, str]  # the fills of neighbouring tokens, by position


def align(
    sentence: Sentence,
    spelling: Spelling,
    rewrite: str,
    locked: Container[int],
    start: int = 0,
    scores: Sequence[float] | None = None,
) -> list[Edit]:
    """The edits, left to right, that turn the tokens from `start` on into `rewrite`.

    Inserted words join a neighbour that is not `locked`, if there is one. Where several words become fewer, the
    ones with the lowest gate `scores` are replaced, and the others deleted. Case alone is an edit only
    where the spelling has the exact case.
    """
    written = tokenize(rewrite)
    old_keys = [spelling_key(word) for word in spelling.words[start:]]
    new_keys = [spelling_key(token.text) for token in written]
    edits: list[Edit] = []
    for change, i, j, k, m in SequenceMatcher(None, old_keys, new_keys, autojunk=False).get_opcodes():
        if change == "equal" and spelling.exact_case:
            taken = edits[-1] if edits else {}
            edits += [
                {position: token.text}
                for position, token in enumerate(written[k:m], start + i)
                if sentence[position].editable and token.text != spelling.words[position] and position not in taken
            ]
        if "".join(old_keys[i:j]) == "".join(new_keys[k:m]):
            continue
        if i < j:
            edits.append(_replacement(sentence, range(start + i, start + j), rewrite, written[k:m], scores))
            continue
        following, preceding = start + i, start + i - 1
        has_following = following < len(sentence)
        if i and not (has_following and sentence[following].editable and following not in locked):
            if preceding not in locked or not has_following:
                taken = edits.pop() if edits and preceding in edits[-1] else {}
                head = taken.get(preceding, spelling.words[preceding])
                edits.append(taken | {preceding: head + rewrite[written[k - 1].end : written[m - 1].end]})
                continue
        if has_following:
            edits.append({following: rewrite[written[k].start : written[min(m, len(written) - 1)].end]})
    return edits


def reworded(sentence: Sentence, edit: Edit) -> set[int]:
    """The positions whose own token the edit changes. A stop after a number or a name leaves that whole."""
    return {position for position, fill in edit.items() if fill.rstrip(".!?") != sentence[position].text}


def _replacement(
    sentence: Sentence, span: range, rewrite: str, written: Sequence[Token], scores: Sequence[float] | None
) -> Edit:
    """Matches the two sides from the right, where English puts a phrase's head."""
    edit = dict.fromkeys(span, "")
    positions, written = list(span), list(written)
    while len(positions) > 1 and written and not sentence[positions[-1]].is_word and not written[-1].is_word:
        edit[positions.pop()] = written.pop().text
    chunks = rewrite[written[0].start : written[-1].end].split() if written else []
    slots = [position for position in positions if sentence[position].is_word] or positions[:1]
    if scores and chunks:
        slots = sorted(sorted(slots, key=scores.__getitem__)[: len(chunks)])
    while len(slots) > 1 and chunks:
        edit[slots.pop()] = chunks.pop()
    edit[slots[0]] = " ".join(chunks)
    return edit
