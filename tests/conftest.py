import itertools
import random
import re
import shutil
from urllib.parse import urlparse

import pytest
import torch
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright

from amsf import AMSF
from amsf.cli import main
from amsf.ui import tasks
from amsf.ui.app import serve

expect.set_options(timeout=30_000)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")

THINGS = ["soup", "room", "staff", "coffee", "music", "garden", "bread", "driver"]
OPINIONS = {
    "gloomy": ["bad", "awful", "dirty", "slow", "rude", "cold"],
    "sunny": ["good", "great", "clean", "fast", "polite", "warm"],
}
FRAMES = [
    "The {} was {} today.",
    "We thought the {} was {}.",
    "Their {} is really {}!",
    "Again the {} seemed {} to me.",
]


def toy_sentences(style):
    sentences = [frame.format(thing, word) for frame, thing, word in itertools.product(FRAMES, THINGS, OPINIONS[style])]
    random.Random(style).shuffle(sentences)
    return sentences


def toy_table(path, labels=("gloomy", "sunny")):
    rows = [f"{label},{text}" for style, label in zip(OPINIONS, labels, strict=True) for text in toy_sentences(style)]
    path.write_text("\n".join(["label,text", *rows]))
    return path


def unfold(page, accordion):
    """Gradio mounts an accordion's content again just after it opens, which drops anything entered by then."""
    page.click(f"{accordion} > button")
    page.wait_for_timeout(500)
    page.evaluate("new Promise(requestIdleCallback)")


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda") and not torch.cuda.is_available():
        pytest.skip("no CUDA device")


@pytest.fixture(autouse=True, scope="session")
def own_environment(tmp_path_factory):
    monkeypatch = pytest.MonkeyPatch()
    monkeypatch.setenv("AMSF_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("AMSF_MODELS", str(tmp_path_factory.getbasetemp() / "trained"))
    monkeypatch.setenv("AMSF_RATINGS", str(tmp_path_factory.getbasetemp() / "ratings"))
    monkeypatch.setenv("AMSF_REVIEWS", str(tmp_path_factory.getbasetemp() / "reviews"))
    yield
    monkeypatch.undo()


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    for style in OPINIONS:
        sentences = toy_sentences(style)
        for split, own in {"train": sentences[:160], "dev": sentences[160:176], "test": sentences[176:]}.items():
            (folder / f"{split}.{style}.txt").write_text("".join(f"{line}\n" for line in own))
    return folder


@pytest.fixture(scope="session")
def tiny_folder(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "toy"
    assert main(["train", str(corpus), "-o", str(folder), "--preset", "tiny", "--device", "cpu"]) == 0
    return folder


@pytest.fixture(scope="session")
def yelp():
    return AMSF.from_pretrained("yelp")


@pytest.fixture(scope="session")
def sentiment():
    return AMSF.from_pretrained("sentiment")


@pytest.fixture(scope="session")
def detox():
    return AMSF.from_pretrained("detox")


@pytest.fixture(scope="session")
def polite():
    return AMSF.from_pretrained("polite")


@pytest.fixture(scope="session")
def url(tiny_folder):
    app = serve(
        ["sentiment", str(tiny_folder)], prevent_thread_lock=True, inbrowser=False, quiet=True, server_name="127.0.0.1"
    )
    yield app.local_url
    app.close()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        # With no Chromium on the path, Playwright uses its own: `playwright install chromium`.
        path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, url):
    """Fails on any error in the console, any dialog, and any request to another host."""
    context = browser.new_context(
        viewport={"width": 1280, "height": 1400}, permissions=["clipboard-read", "clipboard-write"], has_touch=True
    )
    page = context.new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog))
    page.on("console", lambda line: line.type == "error" and faults.append((line.text, line.location)))

    # Gradio closes its stream as a page is left, and logs that as an error if a reply was still on its way.
    page.add_init_script("addEventListener('beforeunload', () => (console.error = () => {}))")

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    page.route(lambda address: urlparse(address).hostname != "127.0.0.1", refuse)
    page.goto(url)
    expect(page.locator("#gates .barlayer .point").first).to_be_visible(timeout=120_000)  # a model may be loading
    expect(page.locator("body")).not_to_have_class(re.compile("stale"))
    yield page
    seen = list(faults)
    context.close()
    for task in list(tasks._unfinished):  # or one failure would hold up every later test
        task.cancel()
    assert not seen
