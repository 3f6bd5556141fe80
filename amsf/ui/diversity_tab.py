"""The Diversity tab."""

from collections.abc import Sequence
from typing import Any

import gradio as gr

from amsf.studies import figures
from amsf.studies.diversity import FEWEST_FOR_UMAP
from amsf.studies.fills import OURS, PRINTED
from amsf.studies.study import Row, Study
from amsf.ui import study_html
from amsf.ui.shelf import Shelf
from amsf.ui.study_frame import Frame
from amsf.ui.wiring import plot


def build(shelf: Shelf, opened: Sequence[Any]) -> gr.Dropdown:
    frame = Frame(shelf, "diversity", opened)
    with frame.body:
        tables = gr.HTML(padding=False)
        with gr.Column(elem_classes="frame"):
            losses = gr.Radio([OURS, PRINTED], value=OURS, label="Losses", container=False, elem_id="losses")
            frequency_title, frequencies = gr.HTML(padding=False), plot(panels=True)
            map_title, word_map = gr.HTML(padding=False), plot(panels=True)
    frame.wire(_draw, [losses], [tables, frequency_title, frequencies, map_title, word_map])
    return frame.model


def _draw(study: Study, quoted: Sequence[Row], losses: str) -> tuple[Any, ...]:
    return (
        study_html.side_by_side(
            study_html.table("With our losses", "diversity", study.rows),
            study_html.table("With the losses as printed", "diversity-printed", study.tables["printed"]),
            study_html.quoted_table(study, quoted),
        ),
        study_html.bar(
            "The commonest fills", f"Losses: {losses}.", study_html.download("fills", study.tables["words"])
        ),
        figures.word_frequencies(study, losses),
        study_html.bar(
            "A map of the fills",
            f"One projection of the words’ embeddings, by UMAP from {FEWEST_FOR_UMAP} words and by PCA for fewer. "
            "A larger dot is written more often.",
            study_html.download("map", study.tables["map"]),
        ),
        figures.word_map(study, losses),
    )
