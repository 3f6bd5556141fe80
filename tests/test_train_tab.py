"""The Train tab in headless Chromium."""

import json
import os
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
from conftest import toy_table, unfold
from playwright.sync_api import expect

from amsf import AMSF
from amsf.ui.trainer import Trainer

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
    expect(page.locator("#train-progress")).to_contain_text("step")
    page.click("#train-stop")
    expect(page.locator("#train-progress")).to_contain_text("moods: stopped")
    page.click("#train-resume")
    expect(page.locator("#train-samples .edits").first).to_be_visible(timeout=A_RUN)
    expect(page.locator("#train-progress")).to_contain_text("moods: finished", timeout=A_RUN)
    expect(page.locator("#train-curves .js-line")).to_have_count(5)  # making pairs has no loss

    page.click("#train-pack")
    with page.expect_download() as download:
        page.click("#train-download")
    zipfile.ZipFile(download.value.path()).extractall(tmp_path)
    assert AMSF.from_pretrained(tmp_path / "moods").styles == ("<i>down", "up")

    page.get_by_role("tab", name="Studies").click()
    page.get_by_role("tab", name="α trade-off").click()
    expect(page.locator("#alpha-finding")).to_contain_text("yelp")
    page.wait_for_timeout(1000)  # for the list of models
    page.click("#alpha-model input")
    page.get_by_role("option", name="moods").click()
    expect(page.locator("#alpha-finding")).to_contain_text("dev sentences")


def test_a_bad_table_starts_no_run_and_a_failed_run_can_be_deleted(page, tmp_path):
    run = Path(os.environ["AMSF_MODELS"], ".runs/broken")
    run.mkdir(parents=True)
    (run / "log.txt").write_text("amsf: The disk is full.")
    page.get_by_role("tab", name="Train").click()
    expect(page.locator("#train-progress")).to_contain_text("broken: failed")
    page.click("#train-delete")
    expect(page.locator("#train-delete")).to_have_text("Really delete?")
    assert run.exists()
    page.click("#train-delete")
    expect(page.locator("#train-progress")).not_to_contain_text("broken")
    assert not run.exists()

    page.set_input_files("#train-upload input[type=file]", toy_table(tmp_path / "mine.csv"))
    expect(page.locator("#train-column input")).to_have_value("text")
    page.click("#train-upload button[aria-label=Clear]")
    (tmp_path / "cat.png").write_bytes(b"\x89PNG")
    page.set_input_files("#train-upload input[type=file]", tmp_path / "cat.png")
    expect(page.locator("#train-preview")).to_contain_text("Cannot read cat.png")
    page.click("#train-start")
    expect(page.locator("#train-progress")).to_contain_text("Cannot read cat.png")


def test_a_pairs_file_is_told_from_a_labelled_table(page, monkeypatch):
    started = []
    monkeypatch.setattr(Trainer, "_spawn", lambda trainer, name: started.append(trainer._run_folder(name)))
    page.get_by_role("tab", name="Train").click()
    page.set_input_files("#train-upload input[type=file]", Path(__file__).parent / "fixtures/flips.csv")
    expect(page.locator("#train-preview")).to_contain_text("These are example pairs")
    expect(page.get_by_label("Start from")).to_have_value("sentiment")
    page.fill("#train-name input", "from-pairs")
    page.click("#train-start")
    while not started:
        page.wait_for_timeout(100)
    assert {"--pairs=data/flips.csv", "--from=sentiment"} <= {*json.loads((started[0] / "arguments.json").read_text())}


def test_a_trainer_ends_when_its_app_is_killed(tmp_path):
    script = f"""
import pathlib, time
from amsf.ui.trainer import Trainer
Trainer("cpu").start("orphan", pathlib.Path({str(toy_table(tmp_path / "mine.csv"))!r}), [])
print(flush=True)
time.sleep(600)
"""
    environment = os.environ | {"AMSF_MODELS": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script], env=environment, stdout=subprocess.PIPE) as app:
        app.stdout.readline()
        [trainer] = psutil.Process(app.pid).children()
        app.kill()
    with suppress(psutil.NoSuchProcess):
        while trainer.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.1)
    assert not (tmp_path / "orphan/config.json").exists()
