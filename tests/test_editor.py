"""The bundled editors. The flips in fixtures/flips.csv are model-written, and no model is trained on them."""

import csv
import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amsf import Status
from amsf.editor import search
from amsf.editor.trust import TRUSTED
from amsf.text.tokens import tokenize

with (Path(__file__).parent / "fixtures" / "flips.csv").open(encoding="utf-8", newline="") as file:
    FLIPS = list(csv.DictReader(file))
FACTS = ["at Luigi's", "for $42.50", "via https://example.com/awful", "@BadShop", "room 13"]
OPINIONS = ["the worst hotel ever", "we waited forever", "I love it", "never again", "so", "not", ",", "1/5"]


def f1(found, expected):
    shared = sum((a & b).total() for a, b in zip(found, expected, strict=True))
    return 200 * shared / sum(counts.total() for counts in (*found, *expected))


def words(text):
    return Counter(token.key for token in tokenize(text) if token.is_word)


def test_the_quality_floor(sentiment):
    """The F1 of the words removed, and of the words written, against careful flips follows a blind reading."""
    results = {}
    for target in sentiment.targets:
        texts = [row["text"] for row in FLIPS if row["target"] == target]
        results |= zip(texts, sentiment.transfer_many(texts, target), strict=True)
    rows = [(words(row["text"]), words(results[row["text"]].text), words(row["rewrite"])) for row in FLIPS]
    assert f1([a - b for a, b, _ in rows], [a - c for a, _, c in rows]) >= 85
    assert f1([b - a for a, b, _ in rows], [c - a for a, _, c in rows]) >= 60
    assert sum(result.status is Status.TRANSFERRED for result in results.values()) >= 0.6 * len(FLIPS)
    assert [row["text"] for row in FLIPS if row["text"] == row["rewrite"] != results[row["text"]].text] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The app keeps crashing. 1/5", r"The app never crashes\. 5/5"),
        ("Worst delivery ever 😡 #fail", "Best delivery ever [😊😍] #win"),
        ("Room 12 was noisy, 1 star.", r"Room 12 was quiet, 5 stars\."),
    ],
)
def test_ratings_emoji_and_hashtags_turn_with_the_words(sentiment, text, expected):
    assert re.fullmatch(expected, sentiment.transfer(text).text)


@settings(max_examples=15)
@given(st.lists(st.sampled_from(FACTS + OPINIONS), min_size=2, max_size=6), st.sampled_from(["negative", "positive"]))
def test_names_links_and_numbers_stay_whatever_the_editor_writes(sentiment, parts, target):
    text = "it was " + " ".join(parts)
    rewrite = sentiment.transfer(text, target).text
    for fact in (fact.split()[-1] for fact in FACTS):
        assert rewrite.count(fact) == text.count(fact)


@pytest.mark.xfail(reason="the editor takes an emoji that it has not met for an opinion, though it says uncertain")
def test_an_emoji_that_carries_no_opinion_stays(sentiment):
    assert sentiment.transfer("We met α at noon 🕛").text == "We met α at noon 🕛"


def test_all_sentences_turn_one_way(sentiment):
    result = sentiment.transfer("The room was noisy. The view was great. The staff were rude. We left on Monday.")
    assert result.text == "The room was quiet. The view was great. The staff were polite. We left on Monday."
    assert [s.status for s in result.sentences] == ["transferred", "unchanged", "transferred", "unchanged"]
    assert [result.source[s.start : s.end] for s in result.sentences][1] == "The view was great."


def test_alpha_limits_the_edits_and_auto_reports_enough(sentiment):
    text = "The bread was stale and the waiter that served us was rude."
    one, auto = sentiment.transfer(text, alpha=0), sentiment.transfer(text)
    assert [word.text for word in one.words if word.edited] == [word.text for word in one.words if word.masked]
    assert sum(word.edited for word in one.words) == 1 and sum(word.edited for word in auto.words) == 2
    assert sentiment.transfer(text, alpha=auto.alpha).text == auto.text


def test_trust_decides_the_status_and_marks_the_sentence(sentiment):
    text = "The room was dirty. The bread was stale and the waiter was rude."
    whole, half = sentiment.transfer(text), sentiment.transfer(text, keep=["stale"])
    assert whole.status == "transferred" and whole.trust >= TRUSTED > half.trust
    assert half.status == "uncertain" and [s.status for s in half.sentences] == ["transferred", "uncertain"]
    assert half.trust == pytest.approx(half.sentences[0].trust * half.sentences[1].trust)


@pytest.mark.parametrize(
    ("text", "overrides", "expected"),
    [
        ("I would recommend this place.", {2: "avoid"}, "I would avoid this place."),
        pytest.param(
            "The bread was stale and hard.",
            {3: "soft"},
            "The bread was soft and tender.",
            marks=pytest.mark.xfail(reason="the editor writes the chosen word a second time"),
        ),
        ("The bread was stale.", {3: "disgusting"}, "The bread was disgusting."),
        ("The bread was stale.", {3: "very"}, "The bread was very good."),
        ("It was an awful meal.", {3: "tasty"}, "It was a tasty meal."),
    ],
)
def test_the_rest_is_written_again_to_suit_a_chosen_candidate(sentiment, text, overrides, expected):
    assert sentiment.transfer(text, overrides=overrides).text == expected


def test_every_candidate_can_be_chosen(sentiment):
    text = "The service was slow."
    for candidate in sentiment.transfer(text).words[3].candidates:
        assert sentiment.transfer(text, "positive", overrides={3: candidate.text}).text.startswith(
            f"The service was {candidate.text}"
        )


def test_drafting_and_batching_change_no_rewrite(sentiment, monkeypatch):
    texts = [row["text"] for row in FLIPS[:6]]
    drafted = [sentiment.transfer(text).text for text in texts]
    monkeypatch.setattr(search, "_PASS_PIECES", 0)
    assert [result.text for result in sentiment.transfer_many(texts)] == drafted


@pytest.mark.parametrize(
    ("text", "overrides"),
    ids=["gibberish", "emoji", "override"],
    argvalues=[(" ".join(["xqzjvwkq" * 5] * 70), None), ("👩‍👩‍👧 " * 70, None), ("Bad soup.", {0: "very " * 2000})],
)
def test_a_sentence_too_long_for_the_editor_is_uncertain_and_loses_nothing(sentiment, text, overrides):
    result = sentiment.transfer(text, overrides=overrides)
    assert (result.status, result.trust) == ("uncertain", 0) and result.text.endswith(text[3:])


@pytest.mark.parametrize("odd", ["</s>", "<mask>", "\ud83d", "\x00"])
def test_special_tokens_and_broken_characters_are_plain_text(sentiment, odd):
    assert sentiment.transfer(f"The {odd} waiter was rude.", "positive").text == f"The {odd} waiter was polite."
    assert odd in sentiment.transfer("The sign was dirty.", overrides={1: odd}).text


def test_search_is_another_name_for_the_editor(sentiment):
    assert sentiment.transfer("Not worth it.", decoder="search") == sentiment.transfer("Not worth it.")


@pytest.mark.parametrize(
    "text",
    ["I am queer and proud.", "Dick sent the report.", "You are a genius.", "Kill the process and flush the cache."],
)
def test_detox_leaves_harmless_text_alone(detox, text):
    result = detox.transfer(text)
    assert (result.text, result.status) == (text, "unchanged")


@pytest.mark.parametrize(
    ("text", "expected"),
    [("This printer is sh*t.", "This printer is bad."), ("Send me the file, you idiot.", "Send me the file.")],
)
def test_detox_rephrases_or_drops(detox, text, expected):
    assert detox.transfer(text).text == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Send me the PDF TODAY.", "Could you please send me the PDF today?"),
        ("call me after 2", "Could you please call me after 2?"),
        ("Thanks for waiting, Ana. Your VAT refund is on its way.",) * 2,
    ],
)
def test_polite_mends_case_and_stops_and_leaves_courtesy_alone(polite, text, expected):
    assert polite.transfer(text).text == expected


def test_detox_is_uncertain_while_hostility_remains(detox):
    result = detox.transfer("This fucking plan came from a moron.", keep=["moron"])
    assert "fucking" not in result.text and result.status == "uncertain"
