"""Options that the tabs share."""

from typing import Any

import gradio as gr

# An event that only wires the page: no route, and no spinner.
PRIVATE: dict[str, Any] = {"show_progress": "hidden", "api_visibility": "private"}


def alpha_slider(low: float, high: float, value: float, **options: Any) -> gr.Slider:
    """Whatever is typed in its box comes out within its range. Gradio would raise an error."""
    slider = gr.Slider(low, high, value, buttons=[], **options)
    slider.preprocess = lambda typed: min(max(typed or 0, low), high)
    return slider


def plot(panels: bool = False, visible: bool = True) -> gr.Plot:
    """A plot of several `panels` side by side scrolls on a phone, where they would overlap."""
    return gr.Plot(show_label=False, container=False, visible=visible, elem_classes="panels" if panels else None)
