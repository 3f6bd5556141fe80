import pytest
from hypothesis import given
from hypothesis import strategies as st

from amsf.text.sentences import MAX_TOKENS, split_sentences
from amsf.text.splice import article_for, splice
from amsf.text.tokens import tokenize

PIECES = [
    "good",
    "Awful",
    "AWFUL",
    "an",
    "a",
    "I",
    "won’t",
    "do n't",
    "$4.50",
    "Wi-Fi",
    "拉面",
    "😡",
    "crème",
    "a@b.org",
]
GAPS = [" ", " ", " ", "  ", ", ", ". ", "! ", "\n", "\r\n\r\n", " (", ") ", ' "', '" ', "\t", "\xa0"]
typed_text = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(GAPS)), min_size=1, max_size=12).map(
    lambda pairs: "".join(word + gap for word, gap in pairs)
)


def keys(text):
    return tuple(token.key for token in tokenize(text))


def rewrite(text, **by_word):
    [sentence] = split_sentences(text)
    return splice(text, sentence, {p: by_word[t.key] for p, t in enumerate(sentence) if t.key in by_word}).text


@given(st.text(max_size=60) | typed_text)
def test_offsets_point_at_each_token_in_order(text):
    done = 0
    for token in (token for sentence in split_sentences(text) for token in sentence):
        assert text[token.start : token.end] == token.text
        assert done <= token.start < token.end
        assert not any(character.isalnum() for character in text[done : token.start])
        done = token.end
    assert not any(character.isalnum() for character in text[done:])


@given(st.text(max_size=60) | typed_text)
def test_no_fills_change_nothing(text):
    for sentence in split_sentences(text):
        assert splice(text, sentence, {}).text == text[sentence[0].start : sentence[-1].end]


@given(typed_text, st.data())
def test_only_the_reported_words_change(text, data):
    for sentence in split_sentences(text):
        fills = {
            p: data.draw(st.sampled_from(["odd", "not fine"]))
            for p, t in enumerate(sentence)
            if t.editable and data.draw(st.booleans())
        }
        spliced = splice(text, sentence, fills)
        expected = text[: sentence[-1].end]
        for position in sorted(spliced.replacements, reverse=True):
            assert position in fills or sentence[position].key in ("a", "an")
            token = sentence[position]
            expected = expected[: token.start] + spliced.replacements[position] + expected[token.end :]
        assert spliced.text == expected[sentence[0].start :]


@given(typed_text, st.data())
def test_deleting_keeps_every_other_word_and_adds_no_double_space(text, data):
    for sentence in split_sentences(text):
        deleted = {p: "" for p, t in enumerate(sentence) if t.editable and data.draw(st.booleans())}
        result = splice(text, sentence, deleted).text
        left = [t.key for p, t in enumerate(sentence) if t.is_word and p not in deleted and t.key not in ("a", "an")]
        assert [t.key for t in tokenize(result) if t.is_word and t.key not in ("a", "an")] == left
        assert result.count("  ") <= text.count("  ")
        assert result == result.strip()


@pytest.mark.parametrize(
    ("text", "fills", "expected"),
    [
        ("AWFUL service, Awful food, awful me", {"awful": "great"}, "GREAT service, Great food, great me"),
        ("It was an awful meal.", {"awful": "great"}, "It was a great meal."),
        ("A rude man", {"rude": "honest"}, "An honest man"),
        ("WHAT A BAD DAY", {"bad": "amazing"}, "WHAT AN AMAZING DAY"),
        ("It was an awful meal.", {"awful": ""}, "It was a meal."),
        ("Sadly, the soup was cold.", {"sadly": ""}, "The soup was cold."),
        ("It was cheap, nasty, and cold.", {"nasty": ""}, "It was cheap, and cold."),
        ("It was a cold, soggy pie.", {"soggy": ""}, "It was a cold pie."),
        ("It was a cold, soggy pie.", {"cold": ""}, "It was a soggy pie."),
        ("It was good, too.", {"too": ""}, "It was good."),
        ('The "fresh" fish', {"fresh": ""}, "The fish"),
        ("Not bad at all.", {"not": ""}, "Bad at all."),
        ("I’m sure I recommend it", {"recommend": "don't recommend"}, "I’m sure I don’t recommend it"),
        ("Vitamin A is awful.", {"is": "isn't"}, "Vitamin A isn't awful."),
        ("It is <b>not</b> good.", {"not": ""}, "It is <b></b>good."),
        ("Good food", {"good": "not good"}, "Not good food"),
    ],
)
def test_a_fill_fits_its_place(text, fills, expected):
    assert rewrite(text, **fills) == expected


def test_articles_go_by_sound():
    assert {article_for(w) for w in ("hour", "unimpressive", "uninspired", "unusual", "awful", "upscale")} == {"an"}
    assert {article_for(w) for w in ("unique", "useless", "one-star", "european", "horrible", "usual")} == {"a"}


def test_typed_and_corpus_spellings_are_the_same_words():
    assert keys("I won’t pay $4.50, it's bad.") == keys("i wo n't pay _num_ , it 's bad .")


@pytest.mark.parametrize(
    ("text", "editable"),
    [
        ("I didn't love McDonald's $4.50 Wi-Fi.", ["I", "didn't", "love"]),
        ("Luigi's 拉面 was bland 😡", ["was", "bland"]),
        ("See https://example.com/bad-food or bad@example.org", ["See", "or"]),
        ("The [MASK] sign was awful.", ["The", "sign", "was", "awful"]),
        ("We ate at Happy Dragon and it was Awful", ["We", "ate", "at", "and", "it", "was", "Awful"]),
        ("<img src=x onerror=alert(1)> was terrible", ["was", "terrible"]),
        ("Acme Inc. has terrible support", ["has", "terrible", "support"]),
        ("The food tasted Awful.", ["The", "food", "tasted", "Awful"]),
        ("It was terrible.service/staff were rude", ["It", "was", "terrible", "service", "staff", "were", "rude"]),
        ("Dr. Lee was rude", ["was", "rude"]),
        ("Dear {name}, [best] offer", ["Dear", "offer"]),
        ("<b>Great</b> tea at <i>Paradise</i>", ["Great", "tea", "at"]),
    ],
)
def test_names_numbers_and_links_are_protected(text, editable):
    assert [token.text for sentence in split_sentences(text) for token in sentence if token.editable] == editable


def test_sentences_end_where_a_reader_would_end_them():
    text = 'Dr. Lee charged $4.50. "Awful!" We left... and ran\nNever again'
    spans = [text[sentence[0].start : sentence[-1].end] for sentence in split_sentences(text)]
    assert spans == ["Dr. Lee charged $4.50.", '"Awful!"', "We left... and ran", "Never again"]


def test_a_tag_that_breaks_the_line_ends_a_sentence():
    text = '<p class="review">Cold tea<br />Rude <b>staff</b></P><p>Never again</p>'
    spans = [text[sentence[0].start : sentence[-1].end] for sentence in split_sentences(text)]
    assert spans == ["Cold tea", "Rude <b>staff", "Never again"]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("The food was not\r\ngood at all.", ["The food was not\r\ngood at all."]),
        ("cold tea\n\nrude staff\n- no parking", ["cold tea", "rude staff", "- no parking"]),
        ("Cold tea.\\nrude staff_x000D_\nNever again", ["Cold tea.", "rude staff", "Never again"]),
        ("So did I. The soup was awful.", ["So did I.", "The soup was awful."]),
        ("Acme Inc. has terrible support.", ["Acme Inc. has terrible support."]),
    ],
)
def test_wrapped_lines_and_abbreviations_end_no_sentence(text, sentences):
    assert [text[sentence[0].start : sentence[-1].end] for sentence in split_sentences(text)] == sentences


@pytest.mark.parametrize(
    "text",
    ["I don&#39;t like it &amp; left", "I <b>don't</b> like it & left", "I _don't like_ it&nbsp;& left"],
)
def test_the_models_read_the_plain_text(text):
    assert tuple(token.key for token in split_sentences(text)[0]) == keys("I don't like it & left")


def test_an_endless_sentence_is_read_in_parts():
    lengths = [len(sentence) for sentence in split_sentences("word " * 700)]
    assert sum(lengths) == 700
    assert max(lengths) <= MAX_TOKENS
