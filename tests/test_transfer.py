"""The Python interface, on the bundled Yelp model."""

import dataclasses
import itertools
import re
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amsf import AMSF, AMSFError, Status
from amsf.text.sentences import split_sentences

both_decoders = pytest.mark.parametrize("decoder", ["editor", "paper"])
WORDS = "the soup was not very good and our rude waiter never smiled but I loved it , . ! Luigi's $5 😡 \n".split(" ")
reviews = st.lists(st.sampled_from(WORDS), min_size=1, max_size=25).map(" ".join)


def edited(result):
    return [word.text for word in result.words if word.replacement not in (None, word.text)]


@both_decoders
@pytest.mark.parametrize(
    ("text", "target", "opinion"),
    [
        ("The soup was delicious.", "negative", "delicious"),
        ("Our waiter was rude.", "positive", "rude"),
        ("This is the worst garage in town.", "positive", "worst"),
    ],
)
def test_the_opinion_word_is_turned(yelp, decoder, text, target, opinion, request):
    if (decoder, opinion) == ("editor", "rude"):
        request.applymarker(pytest.mark.xfail(reason="yelp's discriminator takes a polite waiter for a complaint"))
    result = yelp.transfer(text, decoder=decoder)
    assert (result.target, result.status, result.reason) == (target, Status.TRANSFERRED, "")
    assert edited(result) == [opinion]
    assert result.source_confidence < 0.2 and result.confidence > 0.8
    assert min(result.words, key=lambda word: word.gate).text == opinion


@both_decoders
@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("I didn't love McDonald's $4.50 Wi-Fi.", "I ", " McDonald's $4.50 Wi-Fi."),
        (
            '  "The tea  was\tawful!"\r\n\r\nWe arrived on Tuesday. ',
            '  "The tea  was\t',
            '!"\r\n\r\nWe arrived on Tuesday. ',
        ),
        ("Unappetizing crème brûlée 🍮", "", " crème brûlée 🍮"),
        ("Luigi's 拉面 was bland.", "Luigi's 拉面 was ", "."),
        ("The [MASK] sign was awful.", "The [MASK] sign was ", "."),
        ("Awful, see https://example.com/bad-food", "", ", see https://example.com/bad-food"),
    ],
)
def test_all_else_stays_to_the_character(yelp, decoder, text, start, end):
    result = yelp.transfer(text, to="positive", decoder=decoder)
    assert result.text != text
    assert result.text.startswith(start) and result.text.endswith(end)
    assert not any(mark in result.text for mark in ("##", "[UNK]", "_num_", "<number>", "<unknown>"))


@both_decoders
def test_fills_take_the_case_and_the_article(yelp, decoder):
    first, _, second, _ = yelp.transfer("AWFUL service. Awful food.", decoder=decoder).text.split()
    assert first.isupper() and second.istitle() and "awful" not in (first.lower(), second.lower())
    assert yelp.transfer("It was an awful meal.", overrides={3: "good"}, decoder=decoder).text == "It was a good meal."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I highly recommend this bakery!", r"I (don't|wouldn't|do not) recommend this bakery!"),
        ("do not go here", r"(do|definitely|do definitely) go here"),
        ("Not bad at all.", r"Not good at all\."),
        ("I didn't like his service at all.", r"I (really )?liked his service\."),
        ("The service was fast.", r"The service was slow\."),
        ("This branch is getting worse and worse.", r"This branch is getting better and better\."),
        ("The fries were a little stale.", r"The fries were (?!a little|.*stale)[\w ]+\."),
    ],
)
def test_the_editor_turns_the_meaning_in_correct_english(yelp, text, expected):
    assert re.fullmatch(expected, yelp.transfer(text).text)


def test_every_opinion_in_the_source_style_is_turned(yelp):
    assert edited(yelp.transfer("The food was great and the staff were lovely.", "negative")) == ["great", "lovely"]


def test_two_words_do_not_become_the_same_word(yelp):
    texts = [
        "The nurse was very friendly and knowledgeable.",
        "The potato was burnt and dry.",
        "He is kind and gentle.",
    ]
    fills = [[word.replacement for word in result.words if word.edited] for result in yelp.transfer_many(texts)]
    assert max(map(len, fills)) == 2 and all(len(set(own)) == len(own) for own in fills)


def test_spellings_of_one_word_have_one_gate(yelp):
    gates = [[word.gate for word in yelp.mask(text)] for text in ("I won’t be back", "i wo n't be back")]
    assert gates[0] == pytest.approx(gates[1])


@both_decoders
@pytest.mark.parametrize(
    ("text", "to", "status", "reason"),
    [
        ("We arrived on Tuesday.", "positive", "unchanged", "stylistic"),
        ("We arrived on Tuesday.", "negative", "unchanged", "stylistic"),
        ("The soup was delicious.", "positive", "unchanged", "already positive"),
        ("123 🍮", None, "unchanged", "stylistic"),
        (" \n", None, "skipped", "empty"),
        pytest.param("bad " * 30_000, None, "skipped", "limit", id="too long"),
    ],
)
def test_a_text_with_nothing_to_do_says_why(yelp, decoder, text, to, status, reason):
    result = yelp.transfer(text, to, alpha=0.5, decoder=decoder)
    assert (result.text, result.status) == (text, status)
    assert reason in result.reason
    assert not any(word.masked for word in result.words)


@both_decoders
def test_only_the_part_in_the_wrong_style_changes(yelp, decoder):
    assert edited(yelp.transfer("Great food, rude staff.", "positive", decoder=decoder)) == ["rude"]
    assert edited(yelp.transfer("Great food, rude staff.", "negative", decoder=decoder)) == ["Great"]


@both_decoders
def test_the_last_of_700_words_is_reached(yelp, decoder):
    facts = "We arrived on Tuesday. " * 175
    result = yelp.transfer(f"{facts}The soup was awful.", decoder=decoder)
    assert result.text.startswith(facts) and edited(result) == ["awful"]
    assert result.target == "positive"


@settings(max_examples=30)
@given(reviews)
def test_masks_only_grow_with_alpha_and_stay_under_the_ceiling(yelp, text):
    earlier = set()
    for alpha in (0, 0.1, 0.25, 0.5, 0.7, 1):
        words = yelp.mask(text, alpha)
        masks = {word.start for word in words if word.masked}
        assert masks >= earlier
        for sentence in split_sentences(text):
            count = sum(token.is_word for token in sentence)
            assert sum(token.start in masks for token in sentence) <= max(1, round(alpha * count))
        earlier = masks


def test_auto_alpha_masks_until_the_models_own_margin_is_reached(yelp, monkeypatch):
    networks, counts = yelp._engine.networks, []
    for margin in (-20, 20):
        monkeypatch.setattr(networks, "architecture", dataclasses.replace(networks.architecture, auto_margin=margin))
        result = yelp.transfer("The soup was bland, the room was dirty and our waiter was rude.", decoder="paper")
        counts.append(sum(word.masked for word in result.words))
    assert counts[0] == 1 and counts[1] >= 3


@both_decoders
@settings(max_examples=20)
@given(text=reviews, alpha=st.sampled_from(["auto", 0.0, 0.3, 1.0]))
def test_a_result_is_consistent(yelp, decoder, text, alpha):
    result = yelp.transfer(text, alpha=alpha, decoder=decoder, top_k=3)
    for word in result.words:
        assert text[word.start : word.end] == word.text and 0 <= word.gate <= 1
        assert len(word.candidates) == 3 * word.masked
        probabilities = [candidate.probability for candidate in word.candidates]
        assert probabilities == sorted(probabilities, reverse=True) and sum(probabilities) < 1.001
    for sentence in split_sentences(text):
        own = [word for word in result.words if sentence[0].start <= word.start < sentence[-1].end]
        assert sum(word.masked for word in own) <= max(1, round(result.alpha * len(own)))
    assert result.text.count("$5") == text.count("$5") and result.text.count("Luigi's") == text.count("Luigi's")


@both_decoders
def test_kept_words_and_phrases_stay(yelp, decoder):
    text = "The bread was stale and the waiter was very rude."
    assert "stale" in edited(yelp.transfer(text, alpha=0.3, decoder=decoder, keep=["Very Rude"]))
    assert yelp.transfer(text, alpha=1, decoder=decoder, keep=["Very Rude"]).text.endswith("very rude.")
    result = yelp.transfer("The bread was stale.", decoder=decoder, keep="stale")
    assert (result.status, result.text) == ("unchanged", "The bread was stale.") and "kept" in result.reason


@both_decoders
def test_overrides_are_put_in_and_rescored(yelp, decoder):
    turned = yelp.transfer("The bread was stale.", overrides={3: "really fresh"}, decoder=decoder)
    assert (turned.text, turned.status) == ("The bread was really fresh.", "transferred")
    still = yelp.transfer("The bread was stale.", overrides={3: "disgusting"}, alpha=0.1, decoder=decoder)
    assert still.status == "uncertain" and still.confidence < 0.2
    forced = yelp.transfer("We arrived on Tuesday.", overrides={1: None}, decoder=decoder)
    assert edited(forced) == ["arrived"] and forced.words[1].candidates


def test_transfer_many_is_lazy_and_in_order(yelp):
    texts = ["The soup was delicious.", "", "Our waiter was rude, and the bread was stale.", "NA"]
    results = list(itertools.islice(yelp.transfer_many(itertools.cycle(texts)), 4))
    assert [result.text for result in results] == [yelp.transfer(text).text for text in texts]
    assert [result.source for result in results] == texts


def test_threads_get_their_own_results(yelp):
    texts = ["The soup was delicious.", "Our waiter was rude."] * 4
    with ThreadPoolExecutor(4) as pool:
        assert [result.text for result in pool.map(yelp.transfer, texts)] == [yelp.transfer(t).text for t in texts]


def test_results_are_frozen(yelp):
    with pytest.raises(dataclasses.FrozenInstanceError):
        yelp.transfer("Good.").text = ""


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"to": "happy"}, "no style 'happy'.*'negative' and 'positive'"),
        ({"to": pd.NA}, "style"),
        ({"alpha": 1.5}, "from 0 to 1"),
        ({"alpha": float("nan")}, "from 0 to 1"),
        ({"alpha": "0.2"}, "from 0 to 1"),
        ({"decoder": "beam"}, "no decoder 'beam'"),
        ({"top_k": -1}, "top_k"),
        ({"keep": [3]}, "keep"),
        ({"overrides": {9: "x"}}, "word 9.*2 words"),
        ({"overrides": {0: 5}}, "text or None"),
        ({"text": None}, "must be a str"),
    ],
)
def test_bad_options_are_named(yelp, options, message):
    with pytest.raises(AMSFError, match=message):
        yelp.transfer(**{"text": "Good soup."} | options)


def test_transfer_many_checks_its_arguments_at_once(yelp):
    with pytest.raises(AMSFError, match="no style"):
        yelp.transfer_many([], to="happy")
    with pytest.raises(AMSFError, match="use transfer"):
        yelp.transfer_many("Good soup.")
    with pytest.raises(AMSFError, match="Pass one column"):
        yelp.transfer_many(pd.DataFrame({"review": ["Good soup."]}))
    with pytest.raises(AMSFError, match="not NoneType"):
        yelp.transfer_many(None)


def test_a_missing_value_is_skipped_and_any_other_is_named_with_its_position(yelp):
    results = yelp.transfer_many(pd.Series(["The soup was bad.", float("nan"), None, pd.NA], dtype=object))
    assert [result.status for result in results] == ["transferred", "skipped", "skipped", "skipped"]
    with pytest.raises(AMSFError, match="position 1 is int"):
        list(yelp.transfer_many(["Good.", 7]))


@pytest.mark.cuda
@both_decoders
def test_cuda_agrees_with_the_cpu(decoder):
    on_cpu, on_cuda = (
        AMSF.from_pretrained("yelp", device).transfer("Our waiter was rude.", decoder=decoder)
        for device in ("cpu", "cuda")
    )
    assert edited(on_cuda) == edited(on_cpu) and on_cuda.status == "transferred"
    assert [word.gate for word in on_cuda.words] == pytest.approx([word.gate for word in on_cpu.words], abs=0.05)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Really not impressed at all.", r"(Really|Very) .*impressed\."),
        ("The nurse was very friendly and knowledgeable.", r"The nurse was (?!very friendly).*"),
        ("It was my first time on a horse and I loved it.", r"It was my first time on a horse and I .*"),
    ],
)
def test_each_opinion_turns_once_and_facts_stay(yelp, text, expected):
    result = yelp.transfer(text)
    assert result.text != text and re.fullmatch(expected, result.text)


def test_the_detox_model_drops_the_manner_and_keeps_the_meaning():
    detox = AMSF.from_pretrained("detox")
    assert detox.targets == ("neutral",)
    assert detox.transfer("I don't want to miss the fucking bus.").text == "I don't want to miss the bus."
    assert detox.transfer("I don't want to miss the bus.").status == "unchanged"
    with pytest.raises(AMSFError, match="only rewrites toxic text as neutral"):
        detox.transfer("Hello.", to="toxic")


@pytest.mark.parametrize(
    "text",
    [
        "The room was clean.",
        pytest.param(
            "The staff was kind and the room was clean.",
            marks=pytest.mark.xfail(reason="it is left alone, but yelp's discriminator doubts it, so it is uncertain"),
        ),
        "You won't be disappointed.",
    ],
)
def test_mild_praise_is_taken_for_praise(yelp, text):
    assert yelp.transfer(text).target == "negative"
    assert yelp.transfer(text, to="positive").status == Status.UNCHANGED


@pytest.mark.parametrize(
    ("text", "broken"), [("Great pizza and a lovely view.", r"[Nn]ot (great|lovely) \w"), ("It is so good.", "so not")]
)
def test_a_negation_is_not_put_where_it_cannot_stand(yelp, text, broken):
    result = yelp.transfer(text)
    assert result.text != text and not re.search(broken, result.text)


@pytest.mark.parametrize(
    ("word", "opposite"),
    [pytest.param("dirty", "clean", marks=pytest.mark.xfail(reason="spotless is as likely")), ("noisy", "quiet")],
)
def test_a_true_opposite_beats_a_stronger_word(yelp, word, opposite):
    assert yelp.transfer(f"The room was {word}.").text == f"The room was {opposite}."
