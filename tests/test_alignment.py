"""Spelling a sentence for the editor, and aligning a rewrite to it. No network runs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from amsf.editor.alignment import align, reworded
from amsf.editor.spelling import Capitals, spell
from amsf.text.changes import changes
from amsf.text.protection import protected_positions
from amsf.text.sentences import split_sentences
from amsf.text.splice import splice
from amsf.text.tokens import tokenize

phrases = st.lists(st.sampled_from("the soup was not very good , and 😡 rude".split()), min_size=1, max_size=9)


def sentence_of(text):
    [sentence] = split_sentences(text)
    return sentence


def fills_for(sentence, rewrite, locked=()):
    return {
        p: fill
        for edit in align(sentence, spell(sentence, Capitals.NAMES), rewrite, locked)
        for p, fill in edit.items()
    }


@pytest.mark.parametrize(
    ("text", "capitals", "spelt"),
    [
        ("I WON’T go", Capitals.NAMES, " I won't go"),
        ("i wo n't go , _num_ times .", Capitals.NAMES, " I won't go, 3 times."),
        ("Rude staff at Luigi's", Capitals.NAMES, " rude staff at Luigi's"),
        ("Dick sent THE report", Capitals.INITIALS, " Dick sent the report"),
        ("i WON’T go", Capitals.ALL, " i WON'T go"),
        ("see https://example.com/bad, @shop #fail 拉面", Capitals.NAMES, " see X, @user #fail X"),
    ],
)
def test_spelling(text, capitals, spelt):
    assert spell(sentence_of(text), capitals).text() == spelt


@pytest.mark.parametrize(
    ("text", "rewrite", "fills", "spliced"),
    [
        ("It was not very good.", "it was excellent.", {2: "", 3: "", 4: "excellent"}, "It was excellent."),
        ("I recommend it", "I don't recommend it", {1: "don't recommend"}, "I don't recommend it"),
        ("Good  food.", "good food too.", {1: "food too"}, "Good  food too."),
        ("Nice but slow", "nice, and fast", {1: ", and", 2: "fast"}, "Nice, and fast"),
        ("Nice, though slow", "nice and fast", {1: "", 2: "and", 3: "fast"}, "Nice and fast"),
        ("AWFUL 😡", "great 😍", {0: "great", 1: "😍"}, "GREAT 😍"),
        ("Luigi's soup", "luigi's Soup", {}, "Luigi's soup"),
    ],
)
def test_each_token_gets_its_own_fill(text, rewrite, fills, spliced):
    sentence = sentence_of(text)
    assert fills_for(sentence, rewrite) == fills
    assert splice(text, sentence, fills).text == spliced


@pytest.mark.parametrize(
    ("text", "rewrite", "fills"),
    [
        ("I asked FOUR times for the PDF.", "I asked four times for the PDF.", {2: "four"}),
        ("STOP it, i said", "Please stop it, I said", {0: "Please stop", 3: "I"}),
        ("send it MONDAY", "Send it Monday please", {0: "Send", 2: "Monday please"}),
    ],
)
def test_case_is_an_edit_for_an_editor_that_sees_it_all(text, rewrite, fills):
    sentence = sentence_of(text)
    edits = align(sentence, spell(sentence, Capitals.ALL), rewrite, ())
    assert {position: fill for edit in edits for position, fill in edit.items()} == fills
    assert splice(text, sentence, fills, exact_case=True).text == rewrite


def test_an_insertion_avoids_a_locked_word():
    assert fills_for(sentence_of("I recommend it"), "I don't recommend it", locked={1}) == {0: "I don't"}


def test_a_stop_after_a_number_leaves_it_whole_but_a_stand_in_is_never_written():
    assert not reworded(sentence_of("try after 2"), {2: "2?"})
    assert reworded(sentence_of("try after 2"), {2: "2.5"}) == {2}
    assert reworded(sentence_of("try www.example.com"), {1: "X?"}) == {1}


def test_the_most_stylistic_word_takes_the_fill():
    sentence = sentence_of("not good at all")
    [edit] = align(sentence, spell(sentence, Capitals.NAMES), "great", (), scores=[0, -3, 4, 4])
    assert edit == {0: "", 1: "great", 2: "", 3: ""}


@given(phrases, phrases)
def test_the_fills_spell_the_rewrite(source, rewrite):
    sentence = sentence_of(" ".join(source))
    spelt = spell(sentence, Capitals.NAMES).text(fills_for(sentence, " ".join(rewrite)))
    assert [token.text for token in tokenize(spelt)] == rewrite


@pytest.mark.parametrize(
    ("text", "protected"),
    [
        ("We paid $5 at Luigi's, see www.example.com or @luigi", ["$5", "Luigi's", "www.example.com", "@luigi"]),
        ("2/5 for room 12 #fail", ["12"]),
        ("4.5 stars after 3 nights", ["3"]),
        ("a 2-star stay, 3 out of 10", ["10"]),
        ("I'd give it a 2", []),
        ("they gave us a 2 hour wait on 12/25", ["2", "12/25"]),
    ],
)
def test_only_ratings_and_hashtags_may_change(text, protected):
    sentence = sentence_of(text)
    assert [sentence[position].text for position in sorted(protected_positions(sentence))] == protected


def test_changes_cover_insertions_and_emoji():
    assert list(changes("I like it 😍", "I don't like it 😡")) == [(1, 1, "don't"), (10, 11, "😡")]
