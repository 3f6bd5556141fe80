"""Puts the tabs on one page and serves it."""

import ctypes
import ipaddress
import os
import platform
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gradio as gr

from amsf.devices import choose_device
from amsf.ui import (
    alpha_tab,
    batch_tab,
    consistency_tab,
    diversity_tab,
    masks_tab,
    rate_tab,
    review_tab,
    train_tab,
    transfer_tab,
)
from amsf.ui.batch_route import add_route
from amsf.ui.borrowed_gpu import Decorator, batch_engines
from amsf.ui.shelf import Shelf
from amsf.ui.trainer import Trainer
from amsf.ui.wiring import PRIVATE

_HERE = Path(__file__).parent
_HEADER = """<header id="masthead"><h1>AMSF</h1>
<p>Change a text’s style by changing as few words as possible, and see why.</p></header>"""
_STUDY_TABS = {"α trade-off": alpha_tab, "Diversity": diversity_tab, "Consistency": consistency_tab, "Masks": masks_tab}
_MAX_QUEUED = 256
_REMEMBERED_REQUESTS = 100
# Uploads and downloads are looked at this often, and deleted at this age; in seconds.
_CLEANING = (600, 3600)
_M_ARENA_MAX = -8  # glibc's malloc.h


class _Blocks(gr.Blocks):
    """A program that posts a route's values by position gets the defaults of those that were added since."""

    async def preprocess_data(self, block_fn: Any, inputs: list[Any], *others: Any, **named: Any) -> Any:
        defaults = [getattr(block, "value", None) for block in block_fn.inputs[len(inputs) :]]
        return await super().preprocess_data(block_fn, [*inputs, *defaults], *others, **named)


def serve(
    models: Sequence[str] = (),
    device: str | None = None,
    train: bool | None = None,
    on_gpu: Decorator | None = None,
    **launch_options: Any,
) -> gr.Blocks:
    """`models` come before the bundled ones. With `train` left out, the Train tab is on unless the app is public."""
    options = {name: value for name, value in launch_options.items() if value is not None}
    # Said outright, since Gradio would otherwise share a hosted notebook's app by itself.
    options.setdefault("share", os.environ.get("GRADIO_SHARE", "").lower() == "true")
    public = is_public(options.get("server_name"), options["share"])
    if train is None:
        train = {"1": True, "0": False}.get(os.environ.get("AMSF_TRAIN", ""), not public)
    if platform.libc_ver()[0] == "glibc":
        # Requests run on any of many threads, and each thread's own heap would keep the peak of a whole batch.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    # After every request Gradio summarises all those that it remembers, by default 10,000, so replies would slow down.
    os.environ.setdefault("GRADIO_ANALYTICS_MAX_EVENTS", str(_REMEMBERED_REQUESTS))
    # Two threads on MPS abort the process, and the app has many. Training has a process of its own.
    threaded_device = "cpu" if choose_device(device).type == "mps" else device
    app = _build(Shelf(models, threaded_device), Trainer(device) if train else None, on_gpu, public)
    app.launch(**_look() | {"inbrowser": not public, "max_file_size": "20mb" if public else "200mb"} | options)
    return app


def is_public(host: str | None, share: bool) -> bool:
    host = host or os.environ.get("GRADIO_SERVER_NAME") or "localhost"
    try:
        local = host == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        local = False
    # A root path means a proxy in front, which may well be public.
    return share or not local or any(os.environ.get(name) for name in ("SPACE_ID", "GRADIO_ROOT_PATH"))


def _build(shelf: Shelf, trainer: Trainer | None, on_gpu: Decorator | None, public: bool) -> gr.Blocks:
    pickers: dict[gr.Tab, gr.Dropdown] = {}
    with _Blocks(title="AMSF", analytics_enabled=False, delete_cache=_CLEANING) as app:
        gr.HTML(_HEADER, padding=False)
        with gr.Tab("Transfer") as tab:
            pickers[tab] = transfer_tab.build(shelf, app.load)
        with gr.Tab("Batch") as tab:
            engines = batch_engines(shelf, on_gpu)
            pickers[tab] = batch_tab.build(shelf, engines, app.load)
            add_route(engines, shelf.names[0])
        with gr.Tab("Review", elem_id="review-tab") as tab:
            review_tab.build(shelf, trainer, public, tab)
        if trainer:
            with gr.Tab("Train") as tab:
                train_tab.build(shelf, trainer, tab)
        with gr.Tab("Studies") as studies, gr.Tabs():
            for number, (title, module) in enumerate(_STUDY_TABS.items()):
                with gr.Tab(title) as tab:
                    opened = [tab.select] if number else [tab.select, studies.select]
                    pickers[tab] = module.build(shelf, opened)
            with gr.Tab("Rate") as tab:
                rate_tab.build(shelf, public, tab)
        if trainer:

            def offer_trained() -> list[gr.Dropdown]:
                for folder in trainer.finished():
                    shelf.add(folder.name, folder)
                _, *others = pickers
                return [
                    gr.Dropdown(choices=shelf.names_and_variants),
                    *(gr.Dropdown(choices=shelf.names) for _ in others),
                ]

            gr.on(
                [app.load, *(tab.select for tab in (*pickers, studies))],
                offer_trained,
                None,
                list(pickers.values()),
                **PRIVATE,
            )
    return app.queue(max_size=_MAX_QUEUED, default_concurrency_limit=2)


def _look() -> dict[str, Any]:
    # System fonts, so that the page asks no outside host for anything.
    theme = gr.themes.Base(
        primary_hue="indigo",
        neutral_hue="slate",
        radius_size="lg",
        font=[gr.themes.Font(name) for name in ("system-ui", "sans-serif")],
        font_mono=[gr.themes.Font(name) for name in ("ui-monospace", "monospace")],
    )
    return {
        "theme": theme,
        "css_paths": _HERE / "page.css",
        "head": "".join(
            f"<script>{(_HERE / name).read_text('utf-8')}</script>" for name in ("transfer.js", "review.js", "rate.js")
        ),
        "footer_links": ["api", "settings"],
        "ssr_mode": False,
    }
