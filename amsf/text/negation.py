"""The ways in which English adds or removes a negation. Grammar only: nothing here knows a style.

There is no parser, so the edits are offered freely, and a language model picks those that fit.
"""

from collections.abc import Container, Iterator, Sequence
from itertools import pairwise

from amsf.text.clauses import JOINTS
from amsf.text.inflection import past_of, stem_of, third_person_of

Fills = dict[int, str]

_NEGATED = {
    **{verb: f"{verb}n't" for verb in ("is", "are", "was", "were", "do", "does", "did", "has", "have", "had")},
    **{"would": "wouldn't", "could": "couldn't", "should": "shouldn't", "will": "won't", "can": "can't"},
}
_AFFIRMED = {
    **{negated: verb for verb, negated in _NEGATED.items()},
    **{negated.replace("'", ""): verb for verb, negated in _NEGATED.items()},
    "cannot": "can",
}
# "I will not return" is answered by "I will definitely return" more than by "I will return".
_STRESS = ("definitely", "really", "always", "very")
_COUNTERPARTS = {
    "not": ("", *_STRESS),
    "never": ("always", "", "definitely"),
    "no": ("", "a", "some", "plenty of"),
    "nothing": ("everything", "something"),
    "nobody": ("everybody",),
    "none": ("all",),
    "neither": ("both",),
    "without": ("with",),
}
_NEGATIVE_COUNTERPARTS = {
    "always": ("never",),
    "everything": ("nothing",),
    "everyone": ("no one",),
    "everybody": ("nobody",),
    "something": ("nothing",),
    "some": ("no",),
    "with": ("without",),
}
# Words that need a negation before them, and what they become without one.
_AFTER_AFFIRMATION = {
    "any": "some",
    "anything": "everything",
    "anyone": "everyone",
    "anymore": "again",
    "either": "too",
    "even": "",
    "ever": "",
    "nor": "and",
    "or": "and",
}
_NEED_NEGATION = frozenset(_AFTER_AFFIRMATION) - {"or"}
_AFTER_NEGATION = {"some": "any", "something": "anything", "too": "either"}
_NEGATED_COPULAS = frozenset({"not", "isn't", "aren't", "wasn't", "weren't"})
# Neighbours that a negation leaves when it comes or goes alone: "so not good", "plenty of one".
_CLASHES = frozenset(
    {(degree, "not") for degree in ("so", "very", "pretty", "super", "quite", "always", "highly")}
    | {(rest, word) for rest in ("of", "a", "some") for word in ("one", "more", "longer", "wonder")}
    | {("not", word) for word in ("thank", "thanks", "highly", "i", "we", "they")}
    | {("always", verb) for verb in _AFFIRMED}
    | {("definitely", word) for word in ("always", "again", "to", "i", "we", "they", "it's", "wonder")}
)
_REACH = 6  # how many tokens after it a negation governs, at most

NEGATORS = frozenset({*_AFFIRMED, *_COUNTERPARTS})


def negation_count(keys: Sequence[str]) -> int:
    return sum(map(NEGATORS.__contains__, keys))


def outside_negation(keys: Sequence[str]) -> Iterator[str]:
    """The keys, less those between a negator and the end of its clause."""
    negated = False
    for key in keys:
        if not negated:
            yield key
        negated = key in NEGATORS or (negated and key not in JOINTS)


def negated_predicates(keys: Sequence[str]) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    """The start and end of each phrase like "not bad" or "won't be too bad", and the verbs that it holds."""
    for start, key in enumerate(keys):
        if key not in NEGATORS:
            continue
        be = tuple(word for word in keys[start + 1 : start + 2] if word in ("be", "been"))
        if be and {"could", "couldn't"} & {*keys[max(0, start - 1) : start + 1]}:
            continue  # "couldn't be better" stresses its word
        if key in _NEGATED_COPULAS or (be and (key in _AFFIRMED or key == "never")):
            after = start + 1 + len(be)
            end = after + 1 + (keys[after : after + 1] in (("too",), ("that",), ("so",)))
            if end <= len(keys) and keys[end - 1] not in NEGATORS:
                yield start, end, (_AFFIRMED[key], *be) if key in _AFFIRMED else be


def stranded_words(keys: Sequence[str]) -> int:
    """How many words need a negation before them and have none: "I had any trouble", "good at all"."""
    if _NEED_NEGATION.isdisjoint(keys) and "all" not in keys:
        return 0
    first = next((position for position, key in enumerate(keys) if key in NEGATORS), len(keys))
    return sum(key in _NEED_NEGATION or (key, after) == ("at", "all") for key, after in pairwise([*keys[:first], ""]))


def clashes(keys: Sequence[str]) -> int:
    return sum(map(_CLASHES.__contains__, pairwise(keys)))


def negation_edits(keys: Sequence[str], position: int, known: Container[str]) -> Iterator[Fills]:
    """Edits that remove the negation at `position`, or else put one there. `known` holds real words."""
    removing = keys[position] in NEGATORS
    for fills in _removals(keys, position, known) if removing else _additions(keys, position, known):
        yield fills
        if followers := _followers(keys, position, removing):
            yield followers | fills


def governed(keys: Sequence[str], position: int) -> set[int]:
    """The other positions that removing a negation at `position` may touch."""
    if keys[position] not in NEGATORS:
        return set()
    helper = {position - 1} if keys[position] == "not" else set()
    return {*helper, position + 1, *_followers(keys, position, removing=True)}


def _removals(keys: Sequence[str], position: int, known: Container[str]) -> Iterator[Fills]:
    word = keys[position]
    before, after = keys[position - 1] if position else "", keys[position + 1] if position + 1 < len(keys) else ""
    for counterpart in _COUNTERPARTS.get(word) or (_AFFIRMED[word],):
        yield {position: counterpart}
    for stress in _STRESS if word in _AFFIRMED else ():
        yield {position: stress if _AFFIRMED[word] == "do" else f"{_AFFIRMED[word]} {stress}"}
    if (word, after) == ("no", "one"):
        yield {position: "everyone", position + 1: ""}
    if (word, after) == ("no", "longer"):
        yield {position: "still", position + 1: ""}
    # "didn't like" → "liked": the verb takes back the tense that "do" carried.
    helper, first = (before, position - 1) if word == "not" else (_AFFIRMED.get(word), position)
    if helper in ("do", "does", "did") and after:
        verb = {"do": after, "does": third_person_of(after), "did": past_of(after, known)}[helper]
        if verb and verb in known:
            fills = dict.fromkeys(range(first, position + 1), "") | ({position + 1: verb} if verb != after else {})
            yield fills
            yield from (fills | {first: stress} for stress in _STRESS[:2])


def _additions(keys: Sequence[str], position: int, known: Container[str]) -> Iterator[Fills]:
    word = keys[position]
    if word in _NEGATED:
        yield {position: _NEGATED[word]}
    if word == "am" or word.endswith(("'s", "'m", "'re", "'ll", "'ve", "'d")):
        yield {position: f"{word} not"}
    for counterpart in _NEGATIVE_COUNTERPARTS.get(word, ()):
        yield {position: counterpart}
    if word not in _NEGATED or word in ("have", "do"):
        for negator in ("not", "not very", "never", "no", "don't"):
            yield {position: f"{negator} {word}"}
    if word not in ("is", "was", "does") and (stem := stem_of(word, known)):
        yield {position: f"{'doesn' if word.endswith('s') else 'didn'}'t {stem}"}
    # A word that only adds force gives way to the negation: "highly recommend" → "don't recommend".
    if word.endswith("ly") or word in ("very", "so", "super", "always", "sure", "pretty", "quite"):
        for negator in ("not", "never", "don't", "wouldn't"):
            yield {position: negator}


def _followers(keys: Sequence[str], position: int, removing: bool) -> Fills:
    changes = _AFTER_AFFIRMATION if removing else _AFTER_NEGATION
    fills = {}
    for later in range(position + 1, min(len(keys), position + 1 + _REACH)):
        if keys[later] in changes:
            fills[later] = changes[keys[later]]
        elif removing and tuple(keys[later : later + 2]) == ("at", "all"):
            fills |= {later: "", later + 1: ""}
    return fills
