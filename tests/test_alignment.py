"""Spelling a sentence for the editor, and aligning a rewrite to it. No network runs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from amsf.editor.alignment import align
from amsf.editor.spelling import spell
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
    return {p: fill for edit in align(sentence, spell(sentence, False), rewrite, locked) for p, fill in edit.items()}


@pytest.mark.parametrize(
    ("text", "cased", "spelt"),
    [
        ("I WON’T go", False, " I won't go"),
        ("i wo n't go , _num_ times .", False, " I won't go, 3 times."),
        ("Rude staff at Luigi's", False, " rude staff at Luigi's"),
        ("Dick sent THE report", True, " Dick sent the report"),
        ("see https://example.com/bad, @shop #fail 拉面", False, " see X, @user #fail X"),
    ],
)
def test_spelling(text, cased, spelt):
    assert spell(sentence_of(text), cased).text() == spelt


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


def test_an_insertion_avoids_a_locked_word():
    assert fills_for(sentence_of("I recommend it"), "I don't recommend it", locked={1}) == {0: "I don't"}


def test_the_most_stylistic_word_takes_the_fill():
    sentence = sentence_of("not good at all")
    [edit] = align(sentence, spell(sentence, False), "great", (), scores=[0, -3, 4, 4])
    assert edit == {0: "", 1: "great", 2: "", 3: ""}


@given(phrases, phrases)
def test_the_fills_spell_the_rewrite(source, rewrite):
    sentence = sentence_of(" ".join(source))
    spelt = spell(sentence, False).text(fills_for(sentence, " ".join(rewrite)))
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
