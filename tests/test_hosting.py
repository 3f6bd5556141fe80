"""`amsf data`, `amsf space`, and what a public server refuses. Every server here is the test's own, on loopback."""

import pickle
import runpy
import sys
import threading
import types
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import gradio as gr
import httpx
import pytest
from huggingface_hub import SpaceCard

from amsf.cli import main
from amsf.commands import data, space
from amsf.tables.corpus import read_split
from amsf.transfer.options import check_options
from amsf.ui import app
from amsf.ui.borrowed_gpu import batch_engines
from amsf.ui.shelf import Shelf


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    for source in (source for sources in data.CORPORA.values() for source in sources):
        (folder := tmp_path / "host" / source.place).mkdir(parents=True)
        for name in (f"{stem}.{ending}" for stem in source.stems.values() for ending in source.endings):
            (folder / name).write_text(f"from {name}\n")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "host")) as server:
        threading.Thread(target=server.serve_forever).start()
        monkeypatch.setattr(data, "HOST", f"http://127.0.0.1:{server.server_port}")
        yield tmp_path / "host"
        server.shutdown()


@pytest.mark.parametrize(("name", "negative"), [("yelp", "sentiment.train.0"), ("imdb", "train.neg")])
def test_a_corpus_is_downloaded_into_a_corpus_folder(mirror, tmp_path, capsys, name, negative):
    assert main(["data", name, "-o", str(tmp_path / name)]) == 0
    assert read_split(tmp_path / name, "train")["negative"] == [f"from {negative}"]
    assert len(read_split(tmp_path / name, "dev")) == len(read_split(tmp_path / name, "test")) == 2
    assert main(["data", name, "-o", str(tmp_path / name)]) == 1
    assert "not empty" in capsys.readouterr().err


def test_a_failed_download_leaves_nothing(mirror, tmp_path, capsys):
    next(mirror.rglob("test.pos")).unlink()
    assert main(["data", "imdb", "-o", str(tmp_path / "imdb")]) == 1
    assert "test.pos: HTTP Error 404" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [mirror]


@pytest.mark.parametrize("zerogpu", [False, True])
def test_a_space_holds_all_that_it_needs(tiny_folder, tmp_path, monkeypatch, zerogpu):
    folder, pushed, served = tmp_path / "space", [], []
    monkeypatch.setattr(space, "upload", lambda *arguments, hardware, **_: pushed.append((*arguments[:3], hardware)))
    assert (
        main(["space", str(folder), "--model", str(tiny_folder), "--push", "someone/amsf", *["--zerogpu"] * zerogpu])
        == 0
    )
    assert pushed == [(folder, "someone/amsf", "space", "zero-a10g" if zerogpu else None)]
    card = SpaceCard.load(folder / "README.md").data
    assert (card.sdk, card.sdk_version, card.app_file) == ("gradio", gr.__version__, "app.py")
    requirements = (folder / "requirements.txt").read_text().split()
    assert f"gradio=={gr.__version__}" in requirements and not any("+" in line for line in requirements)
    assert "torch==2.11.0" in requirements or not zerogpu
    assert (folder / "amsf/ui/page.css").exists() and [path.name for path in (folder / "checkpoints").iterdir()] == [
        "toy"
    ]

    monkeypatch.setitem(sys.modules, "spaces", types.SimpleNamespace(GPU=lambda duration: "the decorator"))
    monkeypatch.setattr(app, "serve", lambda models, *_, on_gpu=None: served.append((models, on_gpu)))
    runpy.run_path(str(folder / "app.py"), run_name="__main__")
    assert served == [(["toy"], "the decorator" if zerogpu else None)]


def test_batches_borrow_a_gpu_until_the_quota_is_spent(tiny_folder):
    calls = []

    def on_gpu(function):
        def borrowed(*arguments):
            calls.append(1)
            if len(calls) > 1:
                raise gr.Error("quota", print_exception=False)
            return pickle.loads(pickle.dumps(function(*pickle.loads(pickle.dumps(arguments)))))

        return borrowed

    shelf = Shelf([str(tiny_folder)], "cpu")
    engine = batch_engines(shelf, on_gpu, "cpu")("toy")
    texts, options = ["The soup was bad today. " * 10] * 10, check_options(engine.styles, None, "auto", "paper", (), 0)
    expected = shelf.engine("toy").transfer(texts, options)[0].text
    assert [engine.transfer(texts, options)[0].text for _ in range(3)] == [expected] * 3 and len(calls) == 2


@pytest.mark.parametrize(
    ("environment", "options", "offered"),
    [
        ({}, {}, True),
        ({}, {"server_name": "::1"}, True),
        ({"SPACE_ID": "someone/amsf"}, {}, False),
        ({"GRADIO_SERVER_NAME": "0.0.0.0"}, {}, False),
        ({"GRADIO_SHARE": "True"}, {}, False),
        ({}, {"share": True}, False),
        ({}, {"server_name": "example.com"}, False),
        ({"SPACE_ID": "someone/amsf", "AMSF_TRAIN": "1"}, {}, True),
        ({}, {"share": True, "train": True}, True),
        ({}, {"train": False}, False),
    ],
)
def test_the_train_tab_is_off_in_public_unless_the_owner_turns_it_on(monkeypatch, environment, options, offered):
    trainers = []
    monkeypatch.setattr(app, "Shelf", lambda *_: None)
    unlaunched = types.SimpleNamespace(launch=lambda **_: None)
    monkeypatch.setattr(app, "_build", lambda _, trainer, *__: trainers.append(trainer) or unlaunched)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    app.serve(**options)
    assert (trainers[0] is not None) == offered


def test_a_program_may_post_only_the_batch_routes_first_nine_values(url):
    [path] = httpx.post(f"{url}gradio_api/upload", files={"files": ("in.csv", "text\nThe soup was bad.\n")}).json()
    values = [{"path": path, "meta": {"_type": "gradio.FileData"}}, "", "", "", "auto", "search", "toy", "", ""]
    event = httpx.post(f"{url}gradio_api/call/batch", json={"data": values}).json()["event_id"]
    assert "in-amsf.csv" in httpx.get(f"{url}gradio_api/call/batch/{event}", timeout=60).text


def test_a_visitor_cannot_name_a_path_on_the_server(url, tiny_folder, tmp_path):
    def call(route, *values):
        event = httpx.post(f"{url}gradio_api/call/{route}", json={"data": values}).json()["event_id"]
        return httpx.get(f"{url}gradio_api/call/{route}/{event}", timeout=60).text

    (secret := tmp_path / "secret.csv").write_text("text\nThe password was awful.\n")
    file = {"path": str(secret), "meta": {"_type": "gradio.FileData"}}
    assert "event: complete" in call("transfer", "Good.", "", "auto", "search", "toy")
    assert "event: error" in call("transfer", "Good.", "", "auto", "search", str(tiny_folder))
    assert "event: error" in call("transfer", "Good. " * 2000, "", "auto", "search", "toy")
    assert "event: error" in call("batch", file, "", "", "", "auto", "search", "toy", "", "")
    assert httpx.get(f"{url}gradio_api/file={secret}").status_code == 403
