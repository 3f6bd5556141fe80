"""The look that every figure shares."""

from collections.abc import Sequence

import plotly.graph_objects as go
from plotly.subplots import make_subplots

# Orange against slate differs in lightness too, and all three stand out on white and on black.
ORANGE, SLATE, ACCENT = "#f08a24", "#7f8ea3", "#6366f1"
TEAL = "#14b8a6"
_AXIS = {"gridcolor": "rgba(128,138,157,.22)", "zeroline": False, "fixedrange": True, "automargin": True}


def figure(traces: Sequence[go.Bar | go.Scatter | go.Sankey], height: int) -> go.Figure:
    """Transparent, so that it suits both themes; page.css colours its text."""
    layout = go.Layout(
        template="none",
        height=height,
        margin={"l": 8, "r": 8, "t": 26, "b": 8},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        font_family="system-ui, sans-serif",
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False, "itemdoubleclick": False},
        xaxis=_AXIS,
        yaxis=_AXIS,
    )
    return go.Figure(list(traces), layout)


def panels(titles: Sequence[str], columns: int, height: int, gap: float = 0.06) -> go.Figure:
    """A grid of empty panels. `height` is of one row."""
    rows = -(-len(titles) // columns)
    chart = make_subplots(
        rows, columns, subplot_titles=titles, horizontal_spacing=gap, figure=figure([], rows * height)
    )
    return chart.update_xaxes(_AXIS).update_yaxes(_AXIS).update_annotations(font_size=13)
