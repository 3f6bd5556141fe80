"""The Consistency tab."""

from collections.abc import Sequence
from typing import Any

import gradio as gr

from amsf.errors import AMSFError
from amsf.studies import figures
from amsf.studies.consistency import FILLERS, pair_counts
from amsf.studies.study import Row, Study
from amsf.ui import study_html
from amsf.ui.batch_page import message
from amsf.ui.shelf import Shelf
from amsf.ui.study_frame import Frame, Visit
from amsf.ui.wiring import PRIVATE, plot

_SHOWN_OCCURRENCES = 50


def build(shelf: Shelf, opened: Sequence[Any]) -> gr.Dropdown:
    frame = Frame(shelf, "consistency", opened)
    with frame.body:
        tables = gr.HTML(padding=False)
        with gr.Row(elem_classes="frame"):
            with gr.Column(min_width=320):
                search = gr.Textbox(
                    "", label="Source word", placeholder="Search", max_lines=1, max_length=40, elem_id="search"
                )
                title = gr.HTML(padding=False)
                pairs = gr.Dataframe(
                    headers=["source", "fill", *FILLERS],
                    datatype=["str", "str", *["number"] * len(FILLERS)],
                    interactive=False,
                    max_height=340,
                    buttons=[],
                    show_label=False,
                    elem_id="pairs",
                )
            with gr.Column(min_width=320):
                flows = plot(panels=True)
        places = gr.HTML(padding=False, elem_id="occurrences")

    def select(visit: Visit, model: str, event: gr.SelectData) -> str:
        try:
            return _occurrences(frame.study(visit, model), *map(str, event.row_value[:2]))
        except AMSFError as error:
            return message(str(error))

    pairs.select(select, [frame.visit, frame.model], places, **PRIVATE)
    frame.wire(_draw, [search], [tables, title, pairs, flows, places])
    return frame.model


def _draw(study: Study, quoted: Sequence[Row], search: str) -> tuple[Any, ...]:
    rows = pair_counts(study, [row["source"] for row in quoted], search or "")
    hint = (
        "Counts with and without the loss. Select a pair to see where it occurred." if rows else "No such source word."
    )
    return (
        study_html.side_by_side(
            study_html.table("With and without the consistency loss", "consistency", study.rows),
            study_html.quoted_table(study, quoted),
        ),
        study_html.bar(f"{len(rows):,} word pairs", hint, study_html.download("pairs", rows) if rows else ""),
        [list(row.values()) for row in rows],
        figures.pair_flows(rows),
        "",
    )


def _occurrences(study: Study, source: str, fill: str) -> str:
    title = f"{source} → {fill}"
    if "occurrences" not in study.tables:
        hint = "A stored study holds no sentences. Run it on the samples, or on your own, to see where a pair occurs."
        return f'<section class="card">{study_html.bar(title, hint)}</section>'
    rows = [row for row in study.tables["occurrences"] if (row["source"], row["fill"]) == (source, fill)]
    listed = [(r["consistency_loss"], study_html.changes(r["text"], r["rewrite"])) for r in rows[:_SHOWN_OCCURRENCES]]
    bar = study_html.bar(title, link=study_html.download("occurrences", rows) if rows else "")
    return f'<section class="card">{bar}{study_html.labelled_rows(listed)}</section>'
