"""The Batch tab in headless Chromium."""

from conftest import unfold
from playwright.sync_api import expect

from amsf.ui.tasks import turn


def upload(page, path, lines):
    path.write_text("\n".join(lines))
    page.get_by_role("tab", name="Batch").click()
    expect(page.locator("#preview")).to_contain_text("Upload")
    page.set_input_files("#upload input[type=file]", path)


def test_a_table_is_uploaded_rewritten_filtered_and_downloaded(page, sentiment, tmp_path):
    upload(page, tmp_path / "in.csv", ["<i>id;Review", "007;Our waiter was rude.", "008;", "009;<img src=x> was bad"])
    expect(page.locator("#preview th")).to_have_text(["<i>id", "Review"])
    expect(page.locator("#preview th.chosen")).to_have_text("Review")
    page.click("#start")
    expect(page.locator("#progress")).to_contain_text("finished")
    expect(page.locator("#statuses .barlayer .point")).to_have_count(4)
    expect(page.locator("#rows del").first).to_have_text("rude")
    expect(page.locator("#rows")).to_contain_text("<img src=x>")
    page.locator("#shown").get_by_label("skipped").check()
    expect(page.locator("#rows tbody th")).to_have_text(["2"])
    with page.expect_download() as download:
        page.click("#download")
    assert download.value.suggested_filename == "in-amsf.csv"
    assert (
        f"007;Our waiter was rude.;{sentiment.transfer('Our waiter was rude.').text};"
        in download.value.path().read_text()
    )

    page.click("#upload button[aria-label=Clear]")
    page.set_input_files("#upload input[type=file]", tmp_path / "in.csv")
    expect(page.locator("#download")).to_be_hidden()
    expect(page.locator("#rows tr")).to_have_count(0)


def test_a_job_is_found_after_a_reload_and_cancelling_keeps_the_rows_done(page, tmp_path, monkeypatch):
    monkeypatch.setattr("amsf.transfer.engine._CHUNK_TEXTS", 8)
    upload(page, tmp_path / "in.txt", [f"Waiter {number} was rude." for number in range(30_000)])
    expect(page.locator("#preview")).to_contain_text("Waiter 0")
    page.click("#start")
    expect(page.locator("#progress")).to_contain_text("left")
    page.reload()
    page.get_by_role("tab", name="Batch").click()
    expect(page.locator("#progress")).to_contain_text("of 30,000 rows")
    page.click("#cancel")
    expect(page.locator("#progress")).to_contain_text("cancelled")
    with page.expect_download() as download:
        page.click("#download")
    lines = download.value.path().read_text().splitlines()
    assert len(lines) == 30_001 and "rude → " in lines[1] and "cancelled" in lines[-1]
    expect(page.locator("#statuses .bartext").last).to_have_text(f"{sum(',skipped,' in line for line in lines):,}")


def test_a_job_that_must_wait_says_so_and_can_be_cancelled(page, tmp_path):
    upload(page, tmp_path / "in.csv", ["text", "Our waiter was rude."])
    expect(page.locator("#preview")).to_contain_text("waiter")
    with turn():
        page.click("#start")
        expect(page.locator("#progress")).to_contain_text("Waiting for another job")
        page.click("#cancel")
        expect(page.locator("#progress")).to_contain_text("Cancelled")
        expect(page.locator("#start")).to_be_enabled()


def test_how_a_file_was_read_is_shown_and_can_be_changed(page, tmp_path):
    upload(page, tmp_path / "in.csv", ["Terrible", "The soup was cold."])
    expect(page.locator("#preview")).to_contain_text("header in row 1, one column, encoding utf-8")
    unfold(page, "#reading")
    page.get_by_label("Header row").click()
    page.get_by_role("option", name="no header").click()
    expect(page.locator("#preview td")).to_have_text(["Terrible", "The soup was cold."])
    page.click("#start")
    expect(page.locator("#progress")).to_contain_text("2 of 2 rows")


def test_a_broken_upload_names_its_fault(page, tmp_path):
    upload(page, tmp_path / "in.csv", ["id,text", '1,"Good', "2,Bad"])
    expect(page.locator("#preview [role=alert]")).to_contain_text("Line 2 of in.csv opens a quote")
