"""What a teacher is asked, and which of its replies count as rewrites."""

from collections import Counter

import regex

from amsf.pairs.teacher import Messages, Reply
from amsf.text.protection import protected_positions
from amsf.text.tokens import tokenize

_THINKING = regex.compile(r".*</think>", regex.DOTALL)
_WRAPPED = regex.compile(r"""(?:"(?P<text>.*)"|“(?P<text>.*)”|`+(?P<text>.*?)`+|\*\*(?P<text>.*)\*\*)""", regex.DOTALL)
_ABOUT_THE_TASK = regex.compile(
    r"\brewrit|\brephras|\bas an ai\b|language model"
    r"|\bI (?:can[’']?t|cannot|am unable to) (?:help|assist|comply|fulfil)",
    regex.IGNORECASE,
)
# A minimal rewrite may drop and add this many words, and half as many again as its source has.
_SPARE_DROPPED, _SPARE_ADDED = 2, 6


def request(text: str, target: str, description: str) -> Messages:
    """One message, since not every chat template takes a system's."""
    styles = f"The styles: {description.strip().rstrip('.')}. " if description.strip() else ""
    prompt = (
        f'{styles}Rewrite the sentence below in the style "{target}". Change as few words as you can, and mend the '
        "grammar around them. Keep every name, number and unrelated fact, and add none. If it already has that style, "
        f"repeat it as it is. Reply with the sentence alone.\n\nSentence: {text}"
    )
    return [{"role": "user", "content": prompt}]


def rewrite_in(reply: Reply) -> str:
    text = _THINKING.sub("", reply.text).strip().removeprefix("Sentence:").strip()
    return wrapped["text"].strip() if (wrapped := _WRAPPED.fullmatch(text)) else text


def fault_of(text: str, reply: Reply, must_change: bool) -> str:
    """Why the reply is no rewrite of `text`; empty if it is one."""
    rewrite = rewrite_in(reply)
    if not reply.whole or not rewrite:
        return "empty or cut off"
    comments = _ABOUT_THE_TASK.search(rewrite) and not _ABOUT_THE_TASK.search(text)
    if comments or "\n" in rewrite or (": " in rewrite and ":" not in text):
        return "commentary or a refusal"
    old, new = tuple(tokenize(text)), tuple(tokenize(rewrite))
    before, after = (Counter(token.key for token in side if token.is_word) for side in (old, new))
    half = before.total() / 2
    if (before - after).total() > _SPARE_DROPPED + half or (after - before).total() > _SPARE_ADDED + half:
        return "too far from the text"
    if not {old[position].text.lower() for position in protected_positions(old)} <= {t.text.lower() for t in new}:
        return "changed a name, a link or a number"
    return "unchanged" if must_change and before == after else ""
