"""Options that the tabs share."""

from typing import Any

import gradio as gr

# An event that only wires the page: no route, and no spinner.
PRIVATE: dict[str, Any] = {"show_progress": "hidden", "api_visibility": "private"}
# Long jobs run one at a time, so that the Transfer tab keeps a share of the processor.
ONE_AT_A_TIME: dict[str, Any] = {"concurrency_id": "long job", "concurrency_limit": 1}


def plot(panels: bool = False, visible: bool = True) -> gr.Plot:
    """A plot of several `panels` side by side scrolls on a phone, where they would overlap."""
    return gr.Plot(show_label=False, container=False, visible=visible, elem_classes="panels" if panels else None)
