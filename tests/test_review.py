"""The review queue, on disk and in the page."""

import json

import pandas as pd
import pytest
from playwright.sync_api import expect

from amsf import AMSFError
from amsf.batch.job import Job
from amsf.batch.request import Request
from amsf.batch.review import delete_idle_reviews, open_review, start_review
from amsf.pairs.files import read_pairs
from amsf.ui import review_tab
from amsf.ui.trainer import Trainer

TEXTS = ["The soup was great.", "The <b>room</b> was dirty.", "-The staff were rude.", "The bed was awful."]


@pytest.fixture
def table(tmp_path):
    pd.DataFrame({"text": [*TEXTS, ""], "stars": [5, 1, 2, 1, 1]}).to_excel(tmp_path / "in.xlsx", index=False)
    return tmp_path / "in.xlsx"


def test_decisions_outlast_the_job_and_reach_the_table_and_the_pairs(sentiment, table, tmp_path):
    job = Job(sentiment._engine, Request(table, tmp_path / "out.xlsx", min_trust=1))
    list(job.run())
    code = start_review(job, "sentiment")
    table.unlink()
    review = open_review(code)
    assert [item.trust for item in review.items] == sorted(item.trust for item in review.items)
    number_of = {item.row: number for number, item in enumerate(review.items)}
    review.decide(number_of[0], "=The soup was thin.")
    review.decide(number_of[1], None)
    with (review.folder / "decisions.jsonl").open("a") as file:
        file.write('\n[0, "edi')
    review.decide(number_of[2], accepted := review.items[number_of[2]].rewrite)
    review.decide(number_of[3], None)
    review.undo()
    with pytest.raises(AMSFError, match="reject it"):
        review.decide(number_of[3], " ")

    review = open_review(code)
    assert review.next_item() == number_of[3]
    written = pd.read_excel(review.write_table(tmp_path)).fillna("")
    assert written.amsf_review.tolist() == ["edited", "rejected", "accepted", "", ""]
    assert written.amsf_text.tolist() == ["=The soup was thin.", "", accepted, "", ""]
    assert "great → thin" in written.amsf_edits[0] and written.amsf_trust[0] == ""
    pairs = {(TEXTS[0], "=The soup was thin.", "negative"), (TEXTS[2], accepted, "positive")}
    assert set(read_pairs(review.write_pairs(tmp_path)).rows) == pairs
    delete_idle_reviews(seconds=-1)
    for unknown in (code, "..", ""):
        with pytest.raises(AMSFError, match="no such review"):
            open_review(unknown)


def test_a_labelled_table_is_flipped_thinned_reviewed_by_keyboard_and_taught(page, table, monkeypatch):
    page.get_by_role("tab", name="Batch").click()
    page.set_input_files("#upload input[type=file]", table)
    expect(page.locator("#preview")).to_contain_text("soup")
    page.get_by_label("away from its label").check()
    page.get_by_label("Label column").click()
    page.get_by_role("option", name="stars").click()
    expect(page.locator("#mapping")).to_contain_text("1, 2 = negative; 5 = positive")
    page.click("#start")
    page.locator("#least").get_by_label("0.5 (4 of 5 rows)").check()
    expect(page.locator("#progress")).to_contain_text("4 of 5 rows have a rewrite")
    page.click("#start-review")

    card = page.locator(".review")

    def press(key, decided):
        expect(card).to_be_focused()
        page.keyboard.press(key)
        expect(card).to_contain_text(f"{decided} of 4 decided")

    press("r", 1)
    press("u", 0)
    press("a", 1)
    press("r", 2)
    page.reload()
    page.get_by_role("tab", name="Review").click()
    offered = card.locator(".offer").first.get_attribute("data-text")
    # A quick hand presses the next key before the page hears that the card is drawn.
    page.evaluate("() => { const { drawn } = amsfReview; amsfReview.drawn = () => setTimeout(drawn, 500); }")
    press("1", 3)
    press("e", 3)
    page.keyboard.press("Control+A")
    page.keyboard.type("A <i>rare</i> treat.")
    page.keyboard.press("Enter")
    expect(card).to_contain_text("1 accepted · 2 edited · 1 rejected")

    page.click("#review-pairs")
    with page.expect_download() as download:
        page.click("#review-download")
    rewrites = [json.loads(line)["rewrite"] for line in download.value.path().read_text().splitlines()]
    assert rewrites[1:] == [offered, "A <i>rare</i> treat."]
    started = []
    monkeypatch.setattr(Trainer, "_spawn", lambda trainer, name: started.append(trainer._run_folder(name)))
    page.click("#review-teach")
    expect(page.locator("#review-notice")).to_contain_text("needs 20")
    monkeypatch.setattr(review_tab, "MIN_SENTENCES", 1)
    page.click("#review-teach")
    expect(page.locator("#review-notice")).to_contain_text("learning from 3 pairs")
    assert json.loads((started[0] / "arguments.json").read_text()) == [
        "--pairs=data/in-pairs.jsonl",
        "--from=sentiment",
    ]
