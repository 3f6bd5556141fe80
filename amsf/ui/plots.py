"""The look that every figure shares."""

import plotly.graph_objects as go

# Orange against slate differs in lightness too, and all three stand out on white and on black.
ORANGE, SLATE, ACCENT = "#f08a24", "#7f8ea3", "#6366f1"


def figure(traces: list[go.Bar | go.Scatter], height: int) -> go.Figure:
    """Transparent, so that it suits both themes; page.css colours its text."""
    axis = {"gridcolor": "rgba(128,138,157,.22)", "zeroline": False, "fixedrange": True, "automargin": True}
    layout = go.Layout(
        template="none",
        height=height,
        margin={"l": 8, "r": 8, "t": 26, "b": 8},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        font_family="system-ui, sans-serif",
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False, "itemdoubleclick": False},
        xaxis=axis,
        yaxis=axis,
    )
    return go.Figure(traces, layout)
