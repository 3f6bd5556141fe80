"""The α trade-off tab."""

from collections.abc import Sequence
from typing import Any

import gradio as gr

from amsf.studies import figures
from amsf.studies.alpha import ALPHAS, examples
from amsf.studies.material import PAPER_ALPHA
from amsf.studies.study import Row, Study
from amsf.ui import study_html
from amsf.ui.shelf import Shelf
from amsf.ui.study_frame import Frame
from amsf.ui.wiring import alpha_slider, plot


def build(shelf: Shelf, opened: Sequence[Any]) -> gr.Dropdown:
    frame = Frame(shelf, "alpha", opened)
    with frame.body:
        with gr.Row():
            with gr.Column(scale=3, min_width=320, elem_classes="frame"):
                curve = plot()
            with gr.Column(scale=2, min_width=300):
                alpha = alpha_slider(ALPHAS[0], ALPHAS[-1], PAPER_ALPHA, step=ALPHAS[0], label="α", elem_id="marker")
                samples = gr.HTML(padding=False, elem_id="alpha-samples")
        with gr.Column(elem_classes="frame"):
            scores, shares = plot(panels=True), plot()
        tables = gr.HTML(padding=False)
    frame.wire(_draw, [alpha], [curve, samples, scores, shares, tables])
    return frame.model


def _draw(study: Study, quoted: Sequence[Row], chosen: float) -> tuple[Any, ...]:
    alpha = min(ALPHAS, key=lambda own: abs(own - chosen))
    samples = sorted((row for row in study.tables["samples"] if row["alpha"] == alpha), key=lambda row: row["source"])
    rewrites = study_html.labelled_rows(
        [(r["decoder"], study_html.changes(r["source"], r["rewrite"])) for r in samples]
    )
    hint = "" if samples else "Run the study on your own sentences to see some."
    return (
        figures.trade_off(study, quoted, alpha),
        f'<section class="card">{study_html.bar(f"Sample sentences at α {alpha:g}", hint)}{rewrites}</section>',
        figures.against_alpha(study, quoted, alpha),
        figures.mask_shares(study, alpha),
        study_html.side_by_side(
            study_html.table("Whole systems, measured alike", "systems", study.tables["systems"]),
            study_html.quoted_table(study, quoted),
        )
        + study_html.side_by_side(_examples(study))
        + study_html.side_by_side(study_html.table("Each decoder at each α", "alpha", study.rows)),
    )


def _examples(study: Study) -> str:
    if not (rows := examples(study)):
        return ""
    listed = [(f"α {row['alpha']:g}", study_html.changes(row["source"], row["rewrite"])) for row in rows]
    bar = study_html.bar("As the paper’s Tables 7 and 8", "By its decoder.", study_html.download("examples", rows))
    return f'<section class="card">{bar}{study_html.labelled_rows(listed)}</section>'
