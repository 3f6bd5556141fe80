"""What the Train tab shows. Knows nothing of Gradio; every piece of a user's text passes through `escape`."""

import math
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import plotly.graph_objects as go

from amsf.plots import ACCENT, panels
from amsf.training.logbook import Position
from amsf.ui import study_html
from amsf.ui.batch_page import meter
from amsf.ui.trainer import Stage, Status

Point = Mapping[str, Any]

_PANELS_A_ROW = 3
_NOTES = {
    Stage.STOPPED: "Resume carries on from the last save.",
    Stage.FAILED: "",
    Stage.FINISHED: "It is now in every tab’s list of models.",
}


def invitation() -> str:
    return """<section class="card"><div class="bar"><h2>Your texts</h2></div>
<p class="hint">Upload a table with a column of texts and a column of two labels, which become the styles.
2,000 rows take under 20 minutes on two cores. Or upload example pairs: a table with the columns
<b>text</b>, <b>rewrite</b> and <b>target</b>.</p></section>"""


def counts(styles: Mapping[str, int], what: str) -> str:
    listed = " and ".join(f"{count:,} of <b>{escape(style)}</b>" for style, count in styles.items())
    return f'<p class="hint">{what}: {listed}.</p>'


def progress(name: str, status: Status, position: Position | None) -> str:
    working = "reading the table"
    if position:
        working = position.phase + (f": step {position.step:,} of {position.steps:,}" if position.step else "")
        if position.seconds_left is not None:
            working += f" · about {math.ceil(position.seconds_left / 60):,} min left in all"
    share = 1 if status.stage is Stage.FINISHED else position.share if position else 0
    current = [text for text in status.messages if not (position and text.startswith("Downloading "))]
    messages = "".join(
        f'<p class="{"hint" if text.startswith(("On dev", "Downloading ")) else "reason"}">{escape(text)}</p>'
        for text in current
    )
    bar = meter(f"{name}: {status.stage}", _NOTES.get(status.stage, working), share)
    return f'<section class="card">{bar}{messages}</section>'


def loss_curves(points: Sequence[Point]) -> go.Figure | None:
    curves: dict[str, list[Point]] = {}
    for point in points:
        if "loss" in point["losses"]:
            curves.setdefault(point["phase"], []).append(point)
    if not curves:
        return None
    chart = panels(list(curves), _PANELS_A_ROW, height=190)
    for index, own in enumerate(curves.values()):
        x, y = [point["step"] for point in own], [point["losses"]["loss"] for point in own]
        row, column = divmod(index, _PANELS_A_ROW)
        chart.add_scatter(
            x=x, y=y, mode="lines", line_color=ACCENT, name="loss", showlegend=False, row=row + 1, col=column + 1
        )
    return chart


def samples(rows: Sequence[Mapping[str, str]]) -> str:
    listed = [(row["phase"], study_html.changes(row["source"], row["rewrite"])) for row in rows]
    bar = study_html.bar("As it learns", "Sentences that it is not trained on.")
    return f'<section class="card">{bar}{study_html.labelled_rows(listed)}</section>' if rows else ""
