"""The four study tabs in headless Chromium. The `page` fixture fails on any error in the console."""

import csv

from conftest import unfold
from playwright.sync_api import expect

TABS = {"alpha": "α trade-off", "diversity": "Diversity", "consistency": "Consistency", "masks": "Masks"}
MARKS = ".scatterlayer .js-line, .scatterlayer .point, .barlayer .point, .sankey-link"


def open_tab(page, name):
    page.get_by_role("tab", name="Studies").click()
    page.get_by_role("tab", name=TABS[name]).click()
    expect(page.locator(f"#{name}-finding")).to_contain_text("the paper's", ignore_case=True)


def run_on(page, name, text):
    unfold(page, f"#{name}-own")
    page.fill(f"#{name}-own textarea", text)
    page.click(f"#{name}-run")


def test_each_tab_draws_its_stored_study_without_running_it(page, monkeypatch):
    monkeypatch.delattr("amsf.ui.study_frame.run_study")
    monkeypatch.delattr("amsf.paper.filler.Filler.forward")
    for name, count in {"alpha": 3, "diversity": 2, "consistency": 1, "masks": 1}.items():
        open_tab(page, name)
        plots = page.locator(f"#{name}-body .js-plotly-plot")
        expect(plots).to_have_count(count)
        for plot in plots.all():
            expect(plot.locator(MARKS).first).to_be_attached()
            assert plot.bounding_box()["width"] > 300
        expect(page.locator(f"#{name}-body")).to_contain_text("Quoted from the paper")
        with page.expect_download() as download:
            page.locator(f"#{name}-body .save").first.click()
        assert len(list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))) >= 3
    open_tab(page, "alpha")
    page.fill("#marker input[type=number]", "0.45")
    expect(page.locator("#alpha-samples")).to_contain_text("at α 0.45")
    page.fill("#marker input[type=number]", "5")
    expect(page.locator("#alpha-samples")).to_contain_text("at α 0.5")


def test_a_pair_from_a_live_run_lists_where_it_occurred(page):
    open_tab(page, "consistency")
    expect(page.locator("#pairs").get_by_text("best", exact=True).last).to_be_visible()
    run_on(page, "consistency", "Our <img src=x> waiter was rude.\nThe soup was delicious.")
    expect(page.locator("#consistency-finding")).to_contain_text("2 of your own sentences")
    page.fill("#search input", "ru")
    expect(page.locator("#pairs")).not_to_contain_text("delicious")
    page.locator("#pairs").get_by_text("rude", exact=True).last.click()
    expect(page.locator("#occurrences")).to_contain_text("Our <img src=x> waiter was")


def test_a_live_run_shows_progress_and_can_be_cancelled(page):
    open_tab(page, "alpha")
    run_on(
        page,
        "alpha",
        "\n".join(f"Waiter {number} was rude, and the soup was cold and bland." for number in range(1000)),
    )
    expect(page.locator("#alpha-progress")).to_contain_text("of 1,000 sentences")
    page.click("#alpha-cancel")
    expect(page.locator("#alpha-progress")).to_contain_text("Cancelled")
    expect(page.locator("#alpha-finding")).to_contain_text("yelp test")


def test_an_uploaded_table_and_a_typed_sentence_go_through_every_masker(page, tmp_path):
    open_tab(page, "masks")
    page.fill("#masked textarea", "The <b>tea</b> was disgusting.")
    expect(page.locator("#maskers tr", has_text="disgusting")).to_have_count(5)
    expect(page.locator("#maskers mark").first).to_have_text("disgusting")
    expect(page.locator("#maskers")).to_contain_text("<b>")
    (tmp_path / "in.csv").write_text("id,review\n1,The tea was awful.\n2,\n3,A lovely inn.\n")
    unfold(page, "#masks-own")
    page.set_input_files("#masks-own input[type=file]", tmp_path / "in.csv")
    expect(page.locator("#masks-own .filename")).to_be_visible()
    expect(page.locator("#masks-run")).to_have_text("Run the study on in.csv")
    page.click("#masks-run")
    expect(page.locator("#masks-finding")).to_contain_text("2 of your own sentences")
    page.click("#masks-model input")
    page.get_by_role("option", name="toy").click()
    expect(page.locator("#masks-progress")).not_to_contain_text("now shows")


def test_a_model_without_ablations_says_how_to_get_them(page):
    name = "diversity"
    open_tab(page, name)
    page.click(f"#{name}-model input")
    page.get_by_role("option", name="toy").click()
    expect(page.locator(f"#{name}-finding")).to_contain_text("--ablations")
    expect(page.locator(f"#{name}-body")).to_be_hidden()
