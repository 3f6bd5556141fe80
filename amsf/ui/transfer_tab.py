"""The Transfer tab's controls, wired to `transfer_page`.

Every change ends in a click on the Transfer button (see transfer.js), so one handler serves them all.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict
from html import escape
from typing import Any

import gradio as gr

from amsf.bundled import DEFAULT_MODEL
from amsf.errors import AMSFError
from amsf.model import AMSF
from amsf.studies.subject import sample_texts
from amsf.ui import transfer_page
from amsf.ui.shelf import Shelf
from amsf.ui.transfer_page import OPPOSITE, Drawn, Opening, PageState, Request
from amsf.ui.wiring import PRIVATE, alpha_slider

EXAMPLES = (
    "The pasta was delicious and our waiter was friendly. We arrived on Tuesday. I highly recommend this place!",
    "The room was dirty, and the manager didn’t apologize.",
    "Great food, rude staff.",
    "The app keeps crashing and support never replied. 1/5 😡",
)
_FIRST_ALPHA = 0.2
_LOADING = """<section class="card"><p class="hint" role="status">Loading the model. The very first start also downloads
830 MB.</p></section>"""


def build(shelf: Shelf, page_load: Any) -> gr.Dropdown:
    def targets(name: str) -> list[tuple[str, str]]:
        only = shelf.styles[name].only_target
        return [(only, OPPOSITE)] if only else [("the opposite", OPPOSITE), *((s, s) for s in shelf.styles[name].names)]

    def decoders(name: str) -> list[str]:
        return list(shelf.decoders[name])

    def examples(name: str) -> Sequence[str]:
        return EXAMPLES if name == DEFAULT_MODEL else sample_texts(shelf.folder(name))[: len(EXAMPLES)]

    first_model = shelf.names[0]
    first_text = (examples(first_model) or EXAMPLES)[0]
    opened = PageState(version=1, edition=1)
    opening = Opening(
        shelf, Request(first_model, first_text, OPPOSITE, _FIRST_ALPHA, True, shelf.decoders[first_model][0], opened)
    )

    with gr.Row(elem_id="top"):
        with gr.Column(min_width=300):
            text = gr.Textbox(first_text, label="Your text", lines=4, elem_id="text")
            with gr.Group():
                with gr.Row():
                    model = gr.Dropdown(
                        shelf.names_and_variants,
                        value=first_model,
                        label="Model",
                        min_width=170,
                        filterable=False,
                        elem_id="model",
                    )
                    to = gr.Radio(targets(first_model), value=OPPOSITE, label="Rewrite as", scale=4, elem_id="target")
                alpha = alpha_slider(
                    0, 1, _FIRST_ALPHA, step=0.01, label="α: the most that may be masked", elem_id="alpha"
                )
                with gr.Row():
                    auto = gr.Checkbox(True, label="Auto α", info="The least that works", min_width=110, elem_id="auto")
                    decoder = gr.Radio(
                        decoders(first_model),
                        value=shelf.decoders[first_model][0],
                        info="The editor is ours, and reads best. The paper’s writes one word a mask.",
                        label="Decoder",
                        scale=2,
                        elem_id="decoder",
                    )
            button = gr.Button("Transfer", variant="primary", elem_id="transfer")
        with gr.Column(min_width=300):
            output = gr.HTML(_LOADING, elem_id="output", padding=False)
            candidates = gr.HTML(elem_id="candidates", padding=False)
            alternatives = gr.HTML(elem_id="alternatives", padding=False)
    with gr.Column(elem_classes="frame"):
        words = gr.HTML(elem_id="words", padding=False)
        gates = gr.Plot(show_label=False, container=False, elem_id="gates")
    with gr.Row(elem_classes="frame"):
        with gr.Column(scale=2, min_width=280):
            ladder = gr.HTML(elem_id="ladder", padding=False)
        with gr.Column(min_width=280):
            curve = gr.Plot(show_label=False, container=False, elem_id="curve")
    others = gr.HTML(transfer_page.examples(examples(first_model)), padding=False)
    page_state = gr.Textbox("{}", visible=False)
    drawn, ladder_edition = gr.State(None), gr.State(-1)

    def update(before: Drawn | None, *controls: Any) -> tuple[Any, ...]:
        name, typed, target, share, is_auto, chosen, state = controls
        request = Request(name, typed, target, share, is_auto, chosen, PageState(**json.loads(state)))
        page = opening.draw(request, before)
        masks = (gr.skip(), gr.skip()) if page.words is None else (page.words, page.gates)
        return page.drawn, page.output, page.candidates, *masks

    def update_rest(now: Drawn | None, shown: int | None) -> tuple[Any, ...]:
        edition = now and now.request.page.edition
        if opening.is_shown(now):
            return edition, *opening.rest
        rungs = (gr.skip(),) * 3 if edition == shown else (edition, *transfer_page.draw_ladder(shelf, now))
        return *rungs, transfer_page.draw_alternatives(shelf, now)

    def change_model(name: str, typed: str, chosen: str) -> tuple[Any, ...]:
        own = examples(name)
        untouched = own and any(typed in examples(other) for other in shelf.names)
        offered = gr.Radio(decoders(name), value=chosen if chosen in decoders(name) else decoders(name)[0])
        shown = own[0] if untouched else gr.skip()
        return gr.Radio(targets(name), value=OPPOSITE), offered, transfer_page.examples(own), shown

    replied = button.click(
        update,
        [drawn, model, text, to, alpha, auto, decoder, page_state],
        [drawn, output, candidates, words, gates],
        js="(...controls) => [...controls.slice(0, -1), amsf.state()]",
        trigger_mode="always_last",
        **PRIVATE,
    )
    replied.success(None, None, alpha, js="() => amsf.settle()")
    replied.failure(None, js="() => amsf.failed()")
    replied.success(
        update_rest,
        [drawn, ladder_edition],
        [ladder_edition, ladder, curve, alternatives],
        trigger_mode="always_last",
        **PRIVATE,
    ).then(None, js="() => amsf.ladderDrawn()")
    # On `change`, since a list's `input` also fires when the focus merely passes through it.
    model.change(change_model, [model, text, decoder], [to, decoder, others, text], **PRIVATE).then(
        None, js="() => amsf.restart()"
    )
    gr.on([to.input, decoder.input], None, js="() => amsf.restart()")
    page_load(None, js="() => amsf.open()")

    def transfer(
        text: str, to: str = "", alpha: float | str = "auto", decoder: str = "editor", model: str = first_model
    ) -> dict[str, Any]:
        """Rewrites one text. `to` left empty is the opposite of the text's own style."""
        try:
            transfer_page.check_length(text)
            return asdict(AMSF(shelf.engine(model)).transfer(text, to or None, alpha=alpha, decoder=decoder))
        except AMSFError as error:
            raise gr.Error(escape(str(error), quote=False), print_exception=False) from error

    gr.api(transfer, api_name="transfer")
    return model
