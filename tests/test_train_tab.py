"""The Train tab in headless Chromium."""

import zipfile

from conftest import toy_table, unfold
from playwright.sync_api import expect

from amsf import AMSF

A_RUN = 300_000  # milliseconds


def test_a_table_is_trained_on_stopped_resumed_used_and_downloaded(page, tmp_path):
    page.get_by_role("tab", name="Train").click()
    expect(page.locator("#train-preview")).to_contain_text("Upload a table")
    page.set_input_files("#train-upload input[type=file]", toy_table(tmp_path / "mine.csv", ("<i>down", "up")))
    expect(page.locator("#train-preview")).to_contain_text("192 of <i>down and 192 of up")
    unfold(page, "#train-options")
    page.locator("#train-preset").get_by_label("tiny").check()
    page.fill("#train-name input", "../outside")
    page.click("#train-start")
    expect(page.locator("#train-progress")).to_contain_text("Name the model")

    page.fill("#train-name input", "moods")
    page.click("#train-start")
    expect(page.locator("#train-curves .js-line").first).to_be_attached(timeout=A_RUN)
    page.click("#train-stop")
    expect(page.locator("#train-progress")).to_contain_text("moods: stopped")
    page.click("#train-resume")
    expect(page.locator("#train-samples .edits").first).to_be_visible(timeout=A_RUN)
    expect(page.locator("#train-progress")).to_contain_text("moods: finished", timeout=A_RUN)
    expect(page.locator("#train-curves .js-line")).to_have_count(6)

    page.click("#train-pack")
    with page.expect_download() as download:
        page.click("#train-download")
    zipfile.ZipFile(download.value.path()).extractall(tmp_path)
    assert AMSF.from_pretrained(tmp_path / "moods").styles == ("<i>down", "up")

    page.get_by_role("tab", name="α trade-off").click()
    expect(page.locator("#alpha-finding")).to_contain_text("yelp")
    page.wait_for_timeout(1000)  # for the list of models
    page.click("#alpha-model input")
    page.get_by_role("option", name="moods").click()
    expect(page.locator("#alpha-finding")).to_contain_text("dev sentences")
