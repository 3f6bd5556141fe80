"""The app in headless Chromium."""

import json
import re
import threading
from pathlib import Path

import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from playwright.sync_api import expect

from amsf.paper.gate import Gate
from amsf.tables.reading import read_table
from amsf.tables.writing import write_table
from amsf.text.sentences import split_sentences
from amsf.ui import transfer_page

REVIEW = "The bread was stale, the soup was cold and our waiter was very rude to us."
MASKS = "#words .word[aria-pressed=true] span"


def enter(page, text):
    page.fill("#text textarea", text)
    expect(page.locator("#words .word span")).to_have_text(
        [token.text for sentence in split_sentences(text) for token in sentence if token.is_word]
    )
    expect(page.locator("body")).not_to_have_class(re.compile("stale-rewrite"))


def test_it_opens_with_an_example_worked(page):
    expect(page.locator("#output .badge")).to_contain_text("transferred")
    expect(page.locator("#output ins").first).to_be_visible()
    expect(page.locator("#ladder tbody tr")).to_have_count(6)
    expect(page.locator("#curve .point").first).to_be_visible()
    page.click("#output .copy")
    assert page.evaluate("navigator.clipboard.readText()") == page.inner_text("#output .rewrite")


def test_the_alternatives_are_those_of_the_text_on_the_page(page, sentiment):
    enter(page, "The soup was great.")
    other = sentiment.transfer("The soup was great.", n=3).alternatives[0]
    expect(page.locator("#alternatives ins").first).to_have_text(other.words[-1].replacement)


def test_masks_and_cut_follow_the_drag_with_no_new_pass_and_no_redraw(page, sentiment, monkeypatch):
    page.get_by_label("paper").check()
    enter(page, REVIEW)
    expect(page.locator("#ladder")).to_contain_text("bread")
    expected = sentiment.transfer(REVIEW, alpha=0.6, decoder="paper")
    passes = []
    monkeypatch.setattr(Gate, "forward", lambda *_: passes.append(1))
    page.evaluate("window.before = [...document.querySelectorAll('#words .word, #gates .js-plotly-plot')]")

    slider = page.locator("#alpha input[type=range]")
    box = slider.bounding_box()
    counts, cuts = [], []
    page.mouse.move(box["x"] + 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    for share in (0.02, 0.2, 0.4, 0.9):
        page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2, steps=3)
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        counts.append(page.locator(MASKS).count())
        cuts.append(page.evaluate("document.querySelector('#gates .js-plotly-plot').data[1].y[0]"))
    page.mouse.up()
    assert counts[0] == 1 and counts == sorted(set(counts))
    assert cuts == sorted(set(cuts))
    expect(page.locator("#auto input")).not_to_be_checked()

    page.fill("#alpha input[type=number]", "0.59")
    slider.press("ArrowRight")
    expect(page.locator("#output .facts")).to_contain_text("α 0.60")
    expect(page.locator("#output .rewrite")).to_have_text(expected.text)
    expect(page.locator(MASKS)).to_have_text([word.text for word in expected.words if word.masked])
    assert page.evaluate("before.every((element) => element.isConnected)")
    assert not passes


def test_clicks_choose_keep_and_force(page):
    enter(page, "Our waiter was rude.")
    second = page.locator("#candidates .candidate[aria-pressed=false]").first
    choice = second.get_attribute("data-text")
    second.click()
    expect(page.locator("#output .rewrite")).to_have_text(f"Our waiter was {choice}.")
    page.click("#candidates .undo")
    expect(page.locator("#candidates .undo")).to_have_count(0)

    page.click("#words .word[data-text=rude]")
    expect(page.locator("#output .reason")).to_contain_text("kept")
    page.click("#words .word[data-text=waiter]")
    expect(page.locator("#output del")).to_have_text(["waiter"])


def test_a_doubtful_sentence_is_marked_in_the_text(page):
    enter(page, "The room was dirty. The bread was stale and our waiter was rude.")
    expect(page.locator("#output .badge")).to_contain_text("transferred")
    expect(page.locator("#output .doubtful")).to_have_count(0)
    page.click("#words .word[data-text=stale]")
    expect(page.locator("#output .badge")).to_contain_text("uncertain")
    expect(page.locator("#output .doubtful")).to_have_text([re.compile("^The bread was stale and")])


def test_another_model_brings_its_own_styles(page):
    page.get_by_label("Model").click()
    page.get_by_role("option", name="toy").click()
    page.get_by_label("gloomy").check()
    expect(page.locator("#output .facts")).to_contain_text("target gloomy")


def test_a_variant_offers_the_papers_decoder_alone(page):
    page.click("#model input")
    page.get_by_role("option", name="yelp: printed").click()
    expect(page.locator("#decoder input")).to_have_count(1)
    expect(page.locator("#decoder").get_by_label("paper", exact=True)).to_be_checked()
    enter(page, "Our waiter was rude.")
    expect(page.locator("#output del")).to_have_text("rude")


def test_a_late_reply_looks_out_of_date_and_takes_no_click(page, monkeypatch):
    replies, asked, draw = threading.Semaphore(0), [], transfer_page.draw

    def delayed(shelf, request, before):
        asked.append(request)
        replies.acquire(timeout=60)
        return draw(shelf, request, before)

    monkeypatch.setattr(transfer_page, "draw", delayed)
    page.fill("#text textarea", "Our waiter was rude.")
    expect(page.locator("#output .badge")).to_be_hidden()
    while not asked:
        page.wait_for_timeout(50)
    page.fill("#text textarea", "Sadly, on Monday our waiter was rude.")
    replies.release()
    page.click("#words .word[data-text=rude]")
    expect(page.locator("#output .copy")).to_be_hidden()
    replies.release(10)
    expect(page.locator("#output .badge")).to_be_visible()
    expect(page.locator("#output .rewrite")).to_contain_text("on Monday")
    assert not any(request.page.choices for request in asked)


def test_a_failed_request_says_so_and_a_reload_keeps_the_text(page, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(transfer_page, "draw", lambda *_: 1 / 0)
        page.fill("#text textarea", "Our waiter was rude.")
        expect(page.locator("body")).to_have_class(re.compile("failed-request"))
        assert "failed" in page.evaluate(
            "getComputedStyle(document.querySelector('#output .card'), '::before').content"
        )
    page.click("#transfer")
    expect(page.locator("#output del")).to_have_text(["rude"])
    page.reload()
    expect(page.locator("#text textarea")).to_have_value("Our waiter was rude.")
    expect(page.locator("#output del")).to_have_text(["rude"])


def test_masks_chart_and_slider_go_back_with_auto(page):
    colours = "document.querySelector('#gates .js-plotly-plot').data[0].marker.color"
    enter(page, REVIEW)
    masks, box = page.locator(MASKS).all_inner_texts(), page.locator("#alpha input[type=number]")
    page.wait_for_timeout(300)
    alpha, bars = box.input_value(), page.evaluate(colours)
    for typed, used in (("5", "1.00"), ("-1", "0.00"), ("1", "1.00")):
        box.fill(typed)
        expect(page.locator("#output .facts")).to_have_text(re.compile(rf"α {used}\s*$"))
    assert page.locator(MASKS).count() > len(masks)
    page.check("#auto input")
    expect(page.locator(MASKS)).to_have_text(masks)
    expect(box).to_have_value(alpha)
    assert page.evaluate(colours) == bars


def test_the_keyboard_alone_works_and_passing_through_changes_nothing(page):
    enter(page, "Our waiter was rude.")
    page.locator("#words .word[data-text=rude]").press("Enter")
    expect(page.locator("#words .word.kept")).to_be_focused()
    page.focus("#text textarea")
    for _ in range(3):
        page.keyboard.press("Tab")
    slider = page.locator("#alpha input[type=range]")
    for _ in range(3):
        if not slider.evaluate("element => element === document.activeElement"):
            page.keyboard.press("Tab")
    expect(slider).to_have_css("outline-style", "solid")
    expect(page.get_by_role("listbox")).to_have_count(0)
    page.wait_for_timeout(1000)
    expect(page.locator("#words .word.kept")).to_have_count(1)


def test_a_text_that_is_too_long_is_refused_whole(page):
    page.fill("#text textarea", "word " * 2100)
    expect(page.locator("#output")).to_contain_text("10,500 characters")
    assert len(page.input_value("#text textarea")) == 10_500


def test_markup_stays_text(page):
    text = "Soup <img src=x onerror=alert(1)> <sub>was</sub> terrible ${alert(2)} {{7*7}}"
    enter(page, text)
    expect(page.locator("#output .rewrite")).to_contain_text("<img src=x onerror=alert(1)> <sub>was</sub>")
    expect(page.locator("#output .rewrite")).to_contain_text("${alert(2)} {{7*7}}")
    expect(page.locator("#gates .xtick", has_text="<sub>")).to_have_count(1)
    expect(page.locator("#ladder")).to_contain_text("<img")
    expect(page.locator(":is(#output, #words, #ladder, #candidates) img")).to_have_count(0)


def test_an_empty_box_invites_a_text(page):
    page.fill("#text textarea", "")
    expect(page.locator("#output")).to_contain_text("Type or paste")
    expect(page.locator("#words .word")).to_have_count(0)


def test_a_phone_takes_taps_and_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 375, "height": 800})
    page.tap("#words .word[data-text=delicious]")
    expect(page.locator("#words .word.kept")).to_have_count(1)
    page.wait_for_function("document.documentElement.scrollWidth <= 375")
    assert page.locator("#output .card").bounding_box()["width"] > 300


def test_the_transfer_route(url, sentiment):
    client = Client(url, verbose=False)
    assert (
        client.predict("Our waiter was rude.", api_name="/transfer")["text"]
        == sentiment.transfer("Our waiter was rude.").text
    )
    with pytest.raises(AppError, match="no model '/etc'"):
        client.predict("Good.", model="/etc", api_name="/transfer")


def test_the_batch_route(url, tmp_path):
    (tmp_path / "in.csv").write_text("text\nOur waiter was rude.\n")
    client = Client(url, verbose=False, download_files=tmp_path)
    output = client.predict(handle_file(tmp_path / "in.csv"), alpha="0.2", format="jsonl", api_name="/batch")
    assert json.loads(Path(output).read_text())["amsf_status"] == "transferred"
    assert client.view_api(return_format="dict")["named_endpoints"].keys() == {"/transfer", "/batch"}


def test_the_manuals_client_example_runs(url, tmp_path, monkeypatch):
    manual = (Path(__file__).parent.parent / "docs/app.md").read_text("utf-8")
    [example] = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    write_table(tmp_path / "reviews.xlsx", ["Review"], [["The bread was stale."]], 0)
    monkeypatch.chdir(tmp_path)
    *steps, last = example.replace("http://127.0.0.1:7860", url).splitlines()
    exec("\n".join(steps), names := {})
    assert "transferred" in next(read_table(Path(eval(last, names))).rows())
