"""The ways in which a set of edits can break a sentence's English. `ranking` puts a price on each."""

from amsf.models.vocabulary import Vocabulary
from amsf.text.clauses import JOINTS
from amsf.text.degree import degree_before
from amsf.text.function_words import AUXILIARIES, DETERMINERS, FUNCTION_WORDS, SENTENCE_ADVERBS
from amsf.text.negation import NEGATORS, clashes, negation_count, stranded_words
from amsf.transfer.rewrite import Fills, fill_keys, filled
from amsf.transfer.scoring import Keys


def stranded(keys: Keys, fills: Fills, rewritten: Keys) -> int:
    new = sum(max(0, count(rewritten) - count(keys)) for count in (stranded_words, clashes))
    return new + _stranded_parts(keys, fills) + _bare_determiners(keys, fills)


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
        verb = position + 1 + (keys[position + 1 : position + 2] == ("not",))
        return verb < len(keys) and vocabulary.forms.get(fills.get(verb, keys[verb])) == "base"
    if not is_swap(word, fill):
        return False
    old, new = vocabulary.forms.get(word), vocabulary.forms.get(fill)
    return old != new and None not in (old, new)


def is_content(word: str) -> bool:
    return word not in FUNCTION_WORDS and word not in SENTENCE_ADVERBS and not word.endswith("ly")


def is_swap(word: str, fill: str) -> bool:
    """Whether `fill` is another word, rather than nothing, a negation, or `word` in another tense."""
    return bool(fill) and word not in NEGATORS and not negation_count(fill_keys(fill)) and fill[:3] != word[:3]
