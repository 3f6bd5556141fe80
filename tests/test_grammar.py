import pytest

from amsf.text.tokens import tokenize
from amsf.transfer import grammar
from amsf.transfer.engine import Engine
from amsf.transfer.rewrite import filled


@pytest.fixture(scope="module")
def vocabulary():
    return Engine.load("yelp").networks.vocabulary


def faults(vocabulary, text, edits):
    keys = tuple(token.key for token in tokenize(text))
    fills = {keys.index(word): fill for word, fill in edits.items()}
    forms = sum(grammar.changes_form(keys, fills, position, vocabulary) for position in fills)
    return forms + grammar.stranded(keys, fills, filled(keys, fills), vocabulary)


@pytest.mark.parametrize(
    ("text", "broken", "sound"),
    [
        ("The lobby was a mess.", {"mess": "perfect"}, {"mess": "delight"}),
        ("The soup sucked.", {"sucked": "delicious"}, {"sucked": "rocked"}),
        ("It cost less than ours.", {"less": "great"}, {"less": "more"}),
        ("The fan runs loudly.", {"loudly": "good"}, {"loudly": "quietly"}),
        ("He didn't even try to help.", {"didn't": "did", "even": "", "try": ""}, {"didn't": "did", "even": ""}),
        ("She didn't even smile.", {"didn't": "really", "even": ""}, {"didn't": "", "even": "", "smile": "smiled"}),
        ("She always has seats.", {"always": "not"}, {"always": "never"}),
        ("The clerk said no.", {"no": "plenty of"}, {"no": "yes"}),
        ("A very generous slice.", {"generous": ""}, {"generous": "small"}),
        ("Your plan is damn silly and late.", {"damn": "", "silly": ""}, {"damn": ""}),
        ("Junk doesn't sell.", {"junk": ""}, {"junk": "stuff"}),
        ("How in the actual heck did it sink?", {"heck": ""}, {"in": "", "the": "", "actual": "", "heck": ""}),
        ("Say when the damn bus comes.", {"damn": "", "bus": "", "comes": ""}, {"damn": ""}),
    ],
)
def test_an_edit_that_breaks_the_grammar_is_told_from_one_that_does_not(vocabulary, text, broken, sound):
    assert faults(vocabulary, text, broken) > 0
    assert faults(vocabulary, text, sound) == 0
