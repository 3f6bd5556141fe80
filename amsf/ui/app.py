"""Puts the tabs on one page and serves it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gradio as gr

from amsf.ui import batch_tab, transfer_tab
from amsf.ui.shelf import Shelf

_HERE = Path(__file__).parent
_HEADER = """<header id="masthead"><h1>AMSF</h1>
<p>Change a text’s style by changing as few words as possible, and see why.</p></header>"""


def build_app(models: Sequence[str] = (), device: str | None = None) -> gr.Blocks:
    """`models` are offered first, before the bundled ones."""
    shelf = Shelf(models, device)
    with gr.Blocks(title="AMSF", analytics_enabled=False, delete_cache=(600, 3600)) as app:
        gr.HTML(_HEADER, padding=False)
        with gr.Tab("Transfer"):
            transfer_tab.build(shelf)
        with gr.Tab("Batch"):
            batch_tab.build(shelf)
    return app.queue(max_size=256, default_concurrency_limit=2)


def launch(app: gr.Blocks, **options: Any) -> None:
    # System fonts, so that the page asks no outside host for anything.
    theme = gr.themes.Base(
        primary_hue="indigo",
        neutral_hue="slate",
        radius_size="lg",
        font=[gr.themes.Font(name) for name in ("system-ui", "sans-serif")],
        font_mono=[gr.themes.Font(name) for name in ("ui-monospace", "monospace")],
    )
    defaults: dict[str, Any] = {
        "theme": theme,
        "css_paths": _HERE / "page.css",
        "head": f"<script>{(_HERE / 'transfer.js').read_text('utf-8')}</script>",
        "footer_links": ["api", "settings"],
        "inbrowser": "SPACE_ID" not in os.environ,
        "max_file_size": "200mb",
        "ssr_mode": False,
    }
    app.launch(**defaults | options)
