"""The Masks tab."""

from collections.abc import Sequence
from typing import Any

import gradio as gr

from amsf.errors import AMSFError
from amsf.studies import figures
from amsf.studies.masks import masks_by_each
from amsf.studies.study import Row, Study
from amsf.studies.subject import check_variants
from amsf.ui import study_html
from amsf.ui.batch_page import message
from amsf.ui.shelf import Shelf
from amsf.ui.study_frame import Frame
from amsf.ui.transfer_page import check_length
from amsf.ui.wiring import PRIVATE, plot

_EXAMPLE = "The manager was rude about our refund, and the soup was cold and bland."


def build(shelf: Shelf, opened: Sequence[Any]) -> gr.Dropdown:
    def compare(model: str, text: str) -> str:
        try:
            check_length(text)
            check_variants(shelf.folder(model), "masks")
            found = masks_by_each(shelf.subject(model), [text or ""])
        except AMSFError as error:
            return message(str(error))
        return study_html.labelled_rows(
            [(name, study_html.with_masks(text or "", masks)) for name, [masks] in found.items()]
        )

    frame = Frame(shelf, "masks", opened)
    with frame.body:
        with gr.Column(elem_classes="frame"):
            scores = plot()
        tables = gr.HTML(padding=False)
        with gr.Column(elem_classes="frame"):
            text = gr.Textbox(_EXAMPLE, label="Each masker on your sentence", elem_id="masked")
            maskers = gr.HTML(padding=False, elem_id="maskers")
    typed = [frame.model, text]
    gr.on([*opened, text.change, frame.model.change], compare, typed, maskers, trigger_mode="always_last", **PRIVATE)
    frame.wire(_draw, [], [scores, tables])
    return frame.model


def _draw(study: Study, quoted: Sequence[Row]) -> tuple[Any, ...]:
    own = study_html.table("The maskers, measured alike", "masks", study.rows)
    return figures.masker_scores(study, quoted), study_html.side_by_side(own, study_html.quoted_table(study, quoted))
