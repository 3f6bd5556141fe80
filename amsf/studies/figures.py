"""The studies' Plotly figures. Plotly reads markup in labels, so every word is escaped."""

import math
from collections import Counter
from collections.abc import Sequence
from html import escape

import plotly.graph_objects as go

from amsf.plots import ACCENT, ORANGE, SLATE, TEAL, figure, panels
from amsf.studies import consistency
from amsf.studies.study import Row, Study

_DECODER_COLOURS = {"editor": ACCENT, "paper": ORANGE}
_QUOTED = "the paper's figures (quoted)"
_CHARTED_WORDS, _NAMED_WORDS = 20, 14
_SANKEY_SOURCES, _SANKEY_FILLS = 6, 3


def trade_off(study: Study, quoted: Sequence[Row], alpha: float) -> go.Figure:
    def points(rows: Sequence[Row], name: str, labels: Sequence[str], **look: object) -> go.Scatter:
        template = "%{text}<br>BLEU %{x}, ACC %{y}<extra></extra>"
        x, y = _column(rows, "bleu"), _column(rows, "accuracy")
        return go.Scatter(x=x, y=y, name=name, text=list(map(escape, labels)), hovertemplate=template, **look)

    def curve(rows: Sequence[Row], name: str, **line: str) -> go.Scatter:
        return points(rows, name, [f"α {row['alpha']:g}" for row in rows], mode="lines+markers", line=line)

    traces = [curve(_where(study.rows, decoder=d), f"{d} decoder", color=c) for d, c in _DECODER_COLOURS.items()]
    traces += [curve(quoted, _QUOTED, color=SLATE, dash="dot")] if quoted else []
    default, *others = study.tables["systems"]
    star = {"symbol": "star", "size": 14, "color": ACCENT}
    traces.append(points([default], "α auto", [default["system"]], mode="markers", marker=star))
    if peers := sorted(others, key=lambda row: row["bleu"]):
        look = {"mode": "markers+text", "marker": {"symbol": "diamond", "size": 9, "color": TEAL}, "textfont_size": 10}
        sides = ["middle right", *["middle left"] * (len(peers) - 1)]  # away from the edge, and from our curves
        traces.append(
            points(peers, "published outputs", _column(peers, "system"), textposition=sides, cliponaxis=False, **look)
        )
    chosen = _where(study.rows, alpha=alpha)
    colours = [_DECODER_COLOURS[row["decoder"]] for row in chosen]
    ring = {"symbol": "circle-open", "size": 20, "line_width": 3, "color": colours}
    traces.append(points(chosen, "marker", [f"α {alpha:g}"] * 2, mode="markers", marker=ring, showlegend=False))
    return figure(traces, height=480).update_xaxes(title="BLEU against the source").update_yaxes(title="ACC")


def against_alpha(study: Study, quoted: Sequence[Row], alpha: float) -> go.Figure:
    titles = {"accuracy": "ACC", "bleu": "BLEU", "g_mean": "G-mean", "perplexity": "Perplexity"}
    titles = {key: title for key, title in titles.items() if study.rows[0][key] is not None}
    chart = panels(list(titles.values()), len(titles), height=280)
    lines = [(f"{d} decoder", _where(study.rows, decoder=d), {"color": c}) for d, c in _DECODER_COLOURS.items()]
    for place, key in enumerate(titles, 1):
        for name, rows, line in [*lines, (_QUOTED, quoted, {"color": SLATE, "dash": "dot"})]:
            if rows and key in rows[0]:
                x, y = _column(rows, "alpha"), _column(rows, key)
                chart.add_scatter(x=x, y=y, name=name, line=line, mode="lines", showlegend=False, row=1, col=place)
    return chart.add_vline(alpha, line={"color": SLATE, "width": 1}).update_xaxes(title="α")


def mask_shares(study: Study, alpha: float) -> go.Figure:
    rows = _where(study.rows, decoder="paper")
    shares = {
        "texts_masked": ("texts with a mask", ACCENT),
        "masks_stylistic": ("masks that are stylistic", ORANGE),
        "words_masked": ("words masked", SLATE),
    }
    lines = [
        go.Scatter(x=_column(rows, "alpha"), y=_column(rows, key), name=name, line_color=colour, mode="lines+markers")
        for key, (name, colour) in shares.items()
    ]
    chart = figure(lines, height=320).add_vline(alpha, line={"color": SLATE, "width": 1})
    return chart.update_xaxes(title="α").update_yaxes(ticksuffix="%", range=[0, 103])


def word_frequencies(study: Study, losses: str) -> go.Figure:
    weights = _column(study.rows, "weight")
    chart = panels([f"weight {weight:g}" for weight in weights], len(weights), height=440, gap=0.11)
    for place, weight in enumerate(weights, 1):
        rows = _where(study.tables["words"], losses=losses, weight=weight)[:_CHARTED_WORDS]
        words, counts = list(map(escape, _column(rows, "word"))), _column(rows, "count")
        chart.add_bar(
            x=counts, y=words, orientation="h", marker_color=ACCENT, name="", showlegend=False, row=1, col=place
        )
    most = max(_column(_where(study.tables["words"], losses=losses), "count"))
    return chart.update_yaxes(autorange="reversed", type="category", dtick=1).update_xaxes(
        title="fills", range=[0, most]
    )


def word_map(study: Study, losses: str) -> go.Figure:
    weights = _column(study.rows, "weight")
    places = {row["word"]: row for row in study.tables["map"]}
    most = max(_column(_where(study.tables["words"], losses=losses), "count"))
    chart = panels([f"weight {weight:g}" for weight in weights], len(weights), height=400)
    for place, weight in enumerate(weights, 1):
        rows = _where(study.tables["words"], losses=losses, weight=weight)
        points = [places[row["word"]] for row in rows]
        chart.add_scatter(
            x=_column(points, "x"),
            y=_column(points, "y"),
            mode="markers+text",
            text=_labels(points[:_NAMED_WORDS], study.tables["map"]),
            hovertext=[f"{escape(row['word'])}: {row['count']}" for row in rows],
            hoverinfo="text",
            marker={
                "size": [4 + 36 * math.sqrt(row["count"] / most) for row in rows],
                "color": ORANGE,
                "opacity": 0.55,
            },
            showlegend=False,
            row=1,
            col=place,
        )

    def extent(axis: str) -> list[float]:
        values = _column(study.tables["map"], axis)
        margin = 0.1 * (max(values) - min(values)) + 0.1
        return [min(values) - margin, max(values) + margin]

    chart.update_xaxes(range=extent("x"), showticklabels=False)
    return chart.update_yaxes(range=extent("y"), showticklabels=False)


def _labels(points: Sequence[Row], everything: Sequence[Row]) -> list[str]:
    """Each point's word, unless it would be written over a commoner one's."""
    width, height = (max(_column(everything, axis)) - min(_column(everything, axis)) for axis in "xy")
    named: list[Row] = []
    for point in points:
        if all(abs(point["x"] - own["x"]) > width / 5 or abs(point["y"] - own["y"]) > height / 20 for own in named):
            named.append(point)
    return [escape(point["word"]) if point in named else "" for point in points]


def pair_flows(pairs: Sequence[Row]) -> go.Figure:
    """The first source words of `pairs`, between their fills without the loss and their fills with it."""
    sources = list(dict.fromkeys(_column(pairs, "source")))[:_SANKEY_SOURCES]
    nodes: dict[tuple[str, str], int] = {}
    flows: Counter[tuple[int, int, str]] = Counter()

    def node(side: str, word: str) -> int:
        return nodes.setdefault((side, word), len(nodes))

    for source in sources:
        for side in (consistency.WITHOUT, consistency.WITH):
            own = sorted((row for row in _where(pairs, source=source) if row[side]), key=lambda row: -row[side])
            for rank, row in enumerate(own):
                ends = node("source", source), node(side, row["fill"] if rank < _SANKEY_FILLS else "(others)")
                flows[*(ends if side == consistency.WITH else ends[::-1]), side] += row[side]
    colours = {"source": SLATE, consistency.WITH: ACCENT, consistency.WITHOUT: ORANGE}
    shades = {consistency.WITH: "rgba(99,102,241,.3)", consistency.WITHOUT: "rgba(240,138,36,.3)"}
    sankey = go.Sankey(
        node={
            "label": [escape(word) for _, word in nodes],
            "color": [colours[side] for side, _ in nodes],
            "pad": 10,
            "line_width": 0,
        },
        link={
            "source": [start for start, _, _ in flows],
            "target": [end for _, end, _ in flows],
            "value": list(flows.values()),
            "color": [shades[side] for _, _, side in flows],
        },
        valueformat="d",
    )
    chart = figure([sankey], height=460)
    for x, title in ((0, "fills without the loss"), (0.5, "source"), (1, "fills with it")):
        chart.add_annotation(text=title, x=x, y=1, xref="paper", yref="paper", yanchor="bottom", showarrow=False)
    return chart.update_xaxes(visible=False).update_yaxes(visible=False)


def masker_scores(study: Study, quoted: Sequence[Row]) -> go.Figure:
    rows, measures = study.rows, {"words_masked": ("words masked", ORANGE), "style_left": ("style left", SLATE)}
    if rows[0]["f1"] is not None:
        rows = [*rows, *(row | {"masker": f"{row['masker']} (quoted from the paper)"} for row in quoted)]
        measures = {"precision": ("precision", ORANGE), "recall": ("recall", SLATE), "f1": ("F1", ACCENT)}
    names = [escape(row["masker"]).replace(", ", ",<br>").replace(" (", "<br>(") for row in rows]
    bars = [
        go.Bar(
            x=names,
            y=_column(rows, key),
            name=name,
            marker_color=colour,
            texttemplate="%{y:.0f}",
            textposition="outside",
        )
        for key, (name, colour) in measures.items()
    ]
    return figure(bars, height=340).update_yaxes(range=[0, 108], ticksuffix="%")


def _where(rows: Sequence[Row], **wanted: object) -> list[Row]:
    return [row for row in rows if all(row[key] == value for key, value in wanted.items())]


def _column(rows: Sequence[Row], key: str) -> list:
    return [row[key] for row in rows]
