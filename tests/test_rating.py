"""Rounds of ratings, and the Rate tab in headless Chromium."""

import pytest
from conftest import unfold
from playwright.sync_api import expect

from amsf import AMSFError
from amsf.rating import summary
from amsf.rating.rounds import EXAMPLE, open_round, rater_name, save_round
from amsf.ui import app, rate_page

OUTPUTS = {"first": ["Good soup.", "Clean room."], "second": ["Soup no.", "Clean room."]}


@pytest.fixture
def code():
    return save_round("Private <b>trial", ["Bad soup.", "Dirty room."], ["positive"] * 2, OUTPUTS)


def test_scores_follow_their_rewrites_through_the_shuffle_and_a_kill(code):
    merit = {"Good soup.": 5, "Soup no.": 1, "Clean room.": 4}
    for rater in "abcdef":
        while (number := (round_ := open_round(code)).next_for(rater)) is not None:
            round_.rate(rater, number, [[merit[text], 3, 3] for text in round_.shown(rater, number)])
        with (round_.folder / "ratings.jsonl").open("a") as file:
            file.write('\n{"rater": "cut')
    assert len({tuple(round_.shown(rater, 0)) for rater in map(str, range(40))}) == 2
    assert [row["style"] for row in summary.mean_scores(round_)] == ["4.50", "2.50"]
    assert summary.agreement(round_) == {"style": 1, "content": None, "fluency": None}
    assert len(summary.every_rating(round_)) == 24


def test_krippendorffs_alpha_by_hand():
    # The squared differences average 2/4 within the units, and 22/12 over all the ratings that have a partner.
    assert summary.krippendorff_alpha([[1, 2], [3, 3], [5]]) == round(1 - (2 / 4) / (22 / 12), 2)


def test_what_cannot_be_rated_is_named(code):
    with pytest.raises(AMSFError, match="every rewrite a score"):
        open_round(code).rate("a", 0, [[5, 5, 5], [5, 0, 5]])
    with pytest.raises(AMSFError, match="second has 2 rewrites, but there are 1"):
        save_round("", ["Bad."], ["positive"], OUTPUTS | {"first": ["Good."]})
    with pytest.raises(AMSFError, match="no round"):
        open_round(f"../ratings/{code}")
    assert rater_name(" Ann  LEE") == rater_name("ann lee")


def test_the_example_is_whole_and_marked_as_model_labelled():
    example = open_round(EXAMPLE)
    assert len(example.ratings()) == 3 * len(example.items) and "model-labelled" in rate_page.results(example)
    with pytest.raises(AMSFError, match="no more ratings"):
        example.rate("a", 0, [[5, 5, 5]])


def test_a_public_server_lists_nobodys_round(code, monkeypatch):
    monkeypatch.setattr(app._Blocks, "launch", lambda *_, **__: None)
    assert code not in str(app.serve(server_name="0.0.0.0").get_config_file())


def test_a_round_is_made_rated_by_keyboard_and_mouse_and_found_again(page, tmp_path):
    (theirs := tmp_path / "theirs.txt").write_text("<img src=x> one\r\ntwo\r\n", "utf-8-sig")
    page.get_by_role("tab", name="Studies").click()
    page.get_by_role("tab", name="Rate").click()
    expect(page.locator("#ratings")).to_contain_text("Quoted from the paper’s Table 2")
    unfold(page, "#new-round")
    page.get_by_label("Texts, one a line").fill("The soup was bad.\nThe room was dirty.")
    page.locator("#systems").get_by_label("toy · paper").check()
    page.set_input_files("#new-round input[type=file]", theirs)
    expect(page.locator("#new-round .file-preview")).to_contain_text("theirs")
    page.click("#make-round")
    expect(page.locator("#rate-notice")).to_contain_text("Enter a name")
    page.locator("#rater input").fill("Ann")
    page.keyboard.press("Enter")
    expect(page.locator("#sheet")).to_contain_text("<img src=x> one")
    assert "theirs" not in page.locator("#sheet").inner_html()

    page.locator("#sheet input").first.focus()
    page.keyboard.type("44444\n")
    expect(page.locator("#rate-notice")).to_contain_text("every rewrite a score")
    page.keyboard.type("4\n")
    expect(page.locator("#sheet")).to_contain_text("Text 2 of 2")

    page.reload()
    page.get_by_role("tab", name="Studies").click()
    page.get_by_role("tab", name="Rate").click()
    expect(page.locator("#sheet")).to_contain_text("Text 2 of 2")
    for choice in page.locator("#sheet input[value='1']").all():
        choice.check()
    page.click("#save-scores")
    expect(page.locator("#ratings tr", has_text="theirs.txt")).to_contain_text("2.50")
