"""The ways in which a set of edits can break a sentence's English. `ranking` puts a price on each."""

from amsf.models.vocabulary import Vocabulary
from amsf.text.clauses import JOINTS
from amsf.text.degree import degree_before
from amsf.text.function_words import AUXILIARIES, DETERMINERS, FUNCTION_WORDS, SENTENCE_ADVERBS
from amsf.text.gaps import exclamation_before, leaves_hole
from amsf.text.negation import NEGATORS, clashes, negation_count, stranded_words
from amsf.text.tokens import NUMBER_KEY
from amsf.transfer.rewrite import Fills, fill_keys, filled
from amsf.transfer.scoring import Keys

_BEFORE_VERBS = SENTENCE_ADVERBS | {"even", "ever", "never", "not"}
_BEFORE_ONLY_VERBS = frozenset(
    "i we they he she do don't does doesn't did didn't can can't could couldn't will won't would wouldn't".split()
)


def stranded(keys: Keys, fills: Fills, rewritten: Keys, vocabulary: Vocabulary) -> int:
    new = sum(max(0, count(rewritten) - count(keys)) for count in (stranded_words, clashes))
    misfits = sum(_misfits(keys, fills, position, vocabulary) for position in fills)
    return new + misfits + _stranded_parts(keys, fills) + _bare_determiners(keys, fills) + _holes(keys, fills)


def _misfits(keys: Keys, fills: Fills, position: int, vocabulary: Vocabulary) -> bool:
    """Whether a fill cannot do its word's job in the sentence: "a mess" → "a perfect", "it stank" → "it nice"."""
    word, new = keys[position], fill_keys(fills[position])
    before, after = _neighbour(keys, fills, position, -1), _neighbour(keys, fills, position, 1)
    opens_noun = after == NUMBER_KEY or (after[:1].isalnum() and after not in FUNCTION_WORDS)
    if not new:
        bare_degree = before == "very" and after not in vocabulary.adjectives
        return bare_degree or _is_main_verb(keys, position, vocabulary)
    if word in NEGATORS and new[-1] in ("a", "of", "some"):
        return not opens_noun
    if new[0] == "not":
        negated = (*new, after)[1]
        return vocabulary.forms.get(negated) == "third" or negated in ("is", "was", "are", "were", "and")
    if after == "than" and before not in ("more", "less"):
        return vocabulary.forms.get(new[-1]) != "comparative" and new[-1] not in ("more", "less")
    if new[-1] not in vocabulary.adjectives or word in vocabulary.adjectives or not is_swap(word, fills[position]):
        return False
    if before in DETERMINERS:
        return not opens_noun and after not in JOINTS | {"or", '"', "'"}
    return new[-1] not in vocabulary.forms and _is_main_verb(keys, position, vocabulary)


def _neighbour(keys: Keys, fills: Fills, position: int, step: int) -> str:
    """The rewritten sentence's next token in the direction `step`; empty at its edge."""
    position += step
    while fills.get(position) == "":
        position += step
    if position in fills:
        return (*fill_keys(fills[position])[::step], "")[0]
    return keys[position] if 0 <= position < len(keys) else ""


def _is_main_verb(keys: Keys, position: int, vocabulary: Vocabulary) -> bool:
    """Only where that is plain without a parser: "they left", "didn't even try", "the soup stank"."""
    form = vocabulary.forms.get(keys[position])
    before = [key for key in keys[:position] if key not in _BEFORE_VERBS] if form else []
    if not before:
        return False
    if before[-1] in _BEFORE_ONLY_VERBS:
        return True
    ends = not any(key[0].isalnum() for key in keys[position + 1 : position + 2])
    has_verb = any(key in AUXILIARIES or "'" in key or key in vocabulary.forms for key in before[-3:])
    return form == "past" and ends and is_content(before[-1]) and not has_verb


def _stranded_parts(keys: Keys, fills: Fills) -> int:
    """Phrases of degree that outlive their word, and those, such as "at all", of which only a part is gone."""
    count = 0
    for position, fill in fills.items():
        if is_swap(keys[position], fill):
            count += any(own not in fills for own in degree_before(keys, position))
        for start in (position - 1, position):
            count += keys[max(start, 0) : start + 2] == ("at", "all") and not (start in fills and start + 1 in fills)
    return count


def _bare_determiners(keys: Keys, fills: Fills) -> int:
    """Deletions that leave "the" or "of" with nothing to introduce."""
    count = 0
    for position, fill in fills.items():
        if position and not fill and position - 1 not in fills and keys[position - 1] in DETERMINERS | {"of"}:
            after = next(iter(filled(keys, fills, range(position, len(keys)))), "")
            opens_noun = after[:1].isalnum() and after not in FUNCTION_WORDS
            count += not (opens_noun or (keys[position - 1] == "of" and after in DETERMINERS))
    return count


def _holes(keys: Keys, fills: Fills) -> int:
    """Runs of deletions that take a subject or a predicate, or only a part of "how the heck"."""
    count = 0
    for position, fill in fills.items():
        tied = exclamation_before(keys, position)
        if not fill or any(own in fills for own in tied):
            count += bool(tied) and any(fills.get(own) != "" for own in (*tied, position))
        if not fill and fills.get(position - 1) != "":
            before = filled(keys, fills, range(position)) if position else ()
            count += leaves_hole(before, filled(keys, fills, range(position, len(keys))))
    return count


def negated_scopes(keys: Keys, fills: Fills) -> list[range]:
    """For each negation that `fills` adds, the positions from it to the end of its clause."""
    return [
        range(position, next((p for p in range(position + 1, len(keys)) if keys[p] in JOINTS), len(keys)))
        for position, fill in fills.items()
        if keys[position] not in NEGATORS and negation_count(fill_keys(fill))
    ]


def runs_on(keys: Keys, fills: Fills, scope: range) -> bool:
    after = scope.stop + 1
    return keys[scope.stop : after] == ("and",) and after in fills and is_swap(keys[after], fills[after])


def negates_attribute(keys: Keys, fills: Fills, position: int, vocabulary: Vocabulary) -> bool:
    """Whether "not" is put before a word that stands before its noun, with no verb for the "not" to belong to."""
    word, after = keys[position], keys[position + 1 : position + 2]
    if not (fills[position].startswith("not ") and is_content(word) and after and after[0].isalpha()):
        return False
    before = next((key for key in reversed(keys[:position]) if key in FUNCTION_WORDS or key in JOINTS), "")
    has_verb = before in AUXILIARIES or "'" in before or before in ("be", "do", "have", "to")
    return not has_verb and is_content(after[0]) and vocabulary.forms.get(after[0]) != "past"


def stresses_do(keys: Keys, fills: Fills, position: int) -> bool:
    if keys[position] not in NEGATORS:
        return False
    words = (*keys[max(0, position - 1) : position], *fill_keys(fills[position]))[-2:]
    return len(words) == 2 and words[0] in ("did", "does") and fills.get(position - 1) is None


def changes_form(keys: Keys, fills: Fills, position: int, vocabulary: Vocabulary) -> bool:
    """Whether a word ends in another form: "love" → "hated", "didn't like" → "really like"."""
    word, fill = keys[position], fills[position]
    if word in ("did", "didn't", "does", "doesn't") and not fill.startswith(word[:3]):
        verb = next((p for p in range(position + 1, len(keys)) if keys[p] not in _BEFORE_VERBS), position)
        return vocabulary.forms.get(fills.get(verb, keys[verb])) == "base"
    if not is_swap(word, fill):
        return False
    if word.endswith("ly") and word[:-2] in vocabulary.adjectives:
        return fill in vocabulary.adjectives and not fill.endswith("ly")
    old, new = vocabulary.forms.get(word), vocabulary.forms.get(fill)
    return old != new and None not in (old, new)


def is_content(word: str) -> bool:
    return word not in FUNCTION_WORDS and word not in SENTENCE_ADVERBS and not word.endswith("ly")


def is_swap(word: str, fill: str) -> bool:
    """Whether `fill` is another word, rather than nothing, a negation, or `word` in another tense."""
    return bool(fill) and word not in NEGATORS and not negation_count(fill_keys(fill)) and fill[:3] != word[:3]
