"""The Transfer tab's two Plotly figures."""

import math
from collections.abc import Sequence
from html import escape
from itertools import groupby

import plotly.graph_objects as go

from amsf.paper.gate import Gate
from amsf.paper.masking import Plan
from amsf.plots import ACCENT, ORANGE, SLATE, figure
from amsf.results import Result
from amsf.ui.transfer_html import SLIDER_STEPS, slider_step_from

# Gates crowd at 0 and 1, so the bars are drawn on the logit scale, between these ends.
_FLOOR, _CEILING = -10.0, 8.0
_TICKS = (0.001, 0.1, 0.5, 0.9, 0.999)
_MAX_LABELLED_WORDS = 60


def gate_bars(result: Result, plans: Sequence[Plan], gate: Gate) -> go.Figure:
    """`layout.meta` holds every position of the slider, so that transfer.js moves the cut with no request."""
    scores = [
        score for plan in plans for score, t in zip(plan.reading.scores, plan.reading.tokens, strict=True) if t.is_word
    ]
    labels = [escape(word.text[:24], quote=False) for word in result.words]
    cut_x: list[float | None] = []
    cuts: list[list[float | None]] = [[] for _ in range(SLIDER_STEPS + 1)]
    first = 0
    for plan in plans:
        if plan.entries:
            cut_x += [first - 0.45, first + plan.reading.word_count - 0.55, None]
            for step, heights in enumerate(cuts):
                heights += [_cut(plan, gate, step / SLIDER_STEPS)] * 2 + [None]
        first += plan.reading.word_count
    bars = go.Bar(
        x=list(range(len(scores))),
        y=[_in_range(score) - _FLOOR for score in scores],
        base=_FLOOR,
        marker_color=[ORANGE if word.masked else SLATE for word in result.words],
        hovertext=[f"{label}: gate {word.gate:.3f}" for label, word in zip(labels, result.words, strict=True)],
        hoverinfo="text",
        showlegend=False,
    )
    cut = go.Scatter(
        x=cut_x,
        y=cuts[round(slider_step_from(result.alpha) * SLIDER_STEPS)],
        mode="lines",
        line={"color": ACCENT, "width": 3, "dash": "dot"},
        name="each sentence’s cut",
        hoverinfo="skip",
        showlegend=True,
    )
    chart = figure([bars, cut], height=250)
    chart.update_layout(meta={"cuts": cuts, "colours": [SLATE, ORANGE]})
    chart.update_xaxes(showgrid=False, title=None if len(labels) <= _MAX_LABELLED_WORDS else "word")
    if len(labels) <= _MAX_LABELLED_WORDS:
        chart.update_xaxes(tickvals=list(range(len(labels))), ticktext=labels)
    ticks = [math.log(tick / (1 - tick)) for tick in _TICKS]
    return chart.update_yaxes(title="gate", range=[_FLOOR, _CEILING], tickvals=ticks, ticktext=list(map(str, _TICKS)))


def trade_off(results: Sequence[Result]) -> go.Figure:
    def point(result: Result) -> tuple[float, float]:
        return 1 - sum(word.edited for word in result.words) / max(1, len(result.words)), round(result.confidence, 2)

    points = [(where, _range_label([result.alpha for result in same])) for where, same in groupby(results, point)]
    if results and points[0][0][0] < 1:
        points.insert(0, ((1.0, round(results[0].source_confidence, 2)), "source"))
    curve = go.Scatter(
        x=[where[0] for where, _ in points],
        y=[where[1] for where, _ in points],
        text=[label for _, label in points],
        textposition=["top center" if index % 2 else "bottom left" for index in range(len(points))],
        mode="lines+markers+text",
        line_color=ACCENT,
        marker_size=9,
        cliponaxis=False,
        hovertemplate="%{text}: %{x:.0%} kept, %{y:.0%} target<extra></extra>",
    )
    least_kept = min((where[0] for where, _ in points), default=0.5)
    chart = figure([curve], height=300)
    chart.update_xaxes(title="words kept", tickformat=".0%", range=[least_kept - 0.05, 1.04])
    return chart.update_yaxes(title="confidence in the target", tickformat=".0%", range=[-0.1, 1.12])


def _range_label(alphas: Sequence[float]) -> str:
    return f"α {alphas[0]:g}" + (f"–{alphas[-1]:g}" if alphas[1:] else "")


def _in_range(score: float) -> float:
    return round(min(max(score, _FLOOR + 0.4), _CEILING), 2)


def _cut(plan: Plan, gate: Gate, alpha: float) -> float:
    """The gate's own cut, unless the first mask lifts it or the limit on their number holds it down."""
    scores = plan.reading.scores
    highest_masked = max((scores[p] for p, entry in plan.entries.items() if entry <= alpha), default=-math.inf)
    lowest_spared = min((scores[p] for p, entry in plan.entries.items() if entry > alpha), default=math.inf)
    margin = min(0.3, (lowest_spared - highest_masked) / 2)
    return _in_range(min(max(gate.cut(alpha), highest_masked + margin), lowest_spared - margin))
