"""The Rate tab's controls. A public server lists no round but the example, so a visitor needs a round's code."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gradio as gr

from amsf.errors import AMSFError
from amsf.rating import rounds
from amsf.rating.rounds import EXAMPLE, open_round, rater_name
from amsf.studies.subject import sample_texts
from amsf.tables.opening import read_lines
from amsf.transfer.options import check_options
from amsf.ui import rate_page
from amsf.ui.batch_page import message
from amsf.ui.shelf import Shelf
from amsf.ui.tasks import turn
from amsf.ui.wiring import PRIVATE

_SAMPLE_TEXTS = 20
_MAX_TITLE = 80


def build(shelf: Shelf, public: bool, tab: gr.Tab) -> None:
    def systems() -> dict[str, tuple[str, str]]:
        """By label, the model and its decoder."""
        return {f"{name} · {own}": (name, own) for name in shelf.names_and_variants for own in shelf.decoders[name]}

    def listed() -> list[tuple[str, str]]:
        return [(open_round(code).title, code) for code in [*([] if public else rounds.saved_codes()), EXAMPLE]]

    with gr.Row():
        code = gr.Dropdown(
            listed(),
            value=EXAMPLE,
            label="Round",
            info="Choose one, or paste its code",
            allow_custom_value=True,
            elem_id="round",
        )
        rater = gr.Textbox("", label="Your name", info="Enter it again to carry on", max_lines=1, elem_id="rater")
    with gr.Accordion("Make a round", open=False, elem_id="new-round"):
        with gr.Row():
            samples = "\n".join(sample_texts(shelf.folder(shelf.names[0]))[:_SAMPLE_TEXTS])
            texts = gr.Textbox(samples, label="Texts, one a line", lines=7, max_lines=7, autoscroll=False, scale=2)
            files = gr.File(
                label="Other systems: a .txt each, with a rewrite for each text", file_count="multiple", height=190
            )
        chosen = gr.CheckboxGroup(list(systems()), label="Models", interactive=True, elem_id="systems")
        with gr.Row():
            title = gr.Textbox("", label="Title", max_lines=1, max_length=_MAX_TITLE)
            to = gr.Textbox("", label="Target style", placeholder="each text’s opposite", max_lines=1, max_length=40)
        make = gr.Button("Make the round", variant="primary", elem_id="make-round")
    notice = gr.HTML(padding=False, elem_id="rate-notice")
    sheet = gr.HTML(padding=False, elem_id="sheet")
    save = gr.Button("Save and go on", variant="primary", visible=False, elem_id="save-scores")
    results = gr.HTML(padding=False, elem_id="ratings")
    verdict = gr.Textbox("", visible=False)

    def draw(typed_code: str | None, typed_name: str | None) -> dict[Any, Any]:
        """The results are hidden from a rater who has texts left, lest they give the systems away."""
        shown = {sheet: "", save: gr.Button(visible=False), results: "", notice: ""}
        try:
            round_ = open_round((typed_code or "").strip())
            if round_.code == EXAMPLE:
                return shown | {results: rate_page.results(round_)}
            shown[notice] = rate_page.note(f"Enter a name to rate. Others join with the code {round_.code}.")
            if not (typed_name or "").strip():
                return shown | {results: rate_page.results(round_)}
            name = rater_name(typed_name or "")
            done = round_.next_for(name) is None
            shown |= {sheet: rate_page.sheet(round_, name), save: gr.Button(visible=not done)}
            shown[notice] = rate_page.note(f"Others join with the code {round_.code}.")
            return shown | {results: rate_page.results(round_) if done else ""}
        except AMSFError as error:
            return shown | {notice: message(str(error))}

    def rate(sent: str) -> dict[Any, Any]:
        given = json.loads(sent)
        own_code, name, number = given["for"]
        try:
            open_round(own_code).rate(rater_name(name), number, given["scores"])
        except (AMSFError, OSError) as error:
            return {notice: message(str(error))}
        return draw(own_code, name)

    def make_round(typed: str, paths: list[str] | None, labels: list[str], name: str, target: str) -> dict[Any, Any]:
        sources = _lines((typed or "").splitlines())
        try:
            rounds.check_size(sources, len(labels) + len(paths or ()))
            outputs = {Path(path).name: _lines(read_lines(Path(path))) for path in paths or ()}
            if len(outputs) < len(paths or ()):
                raise AMSFError("Two files have the same name. Rename one.")
            targets = [(target or "").strip()] * len(sources)
            if not labels and not targets[0]:
                raise AMSFError("Name the target style, since there is no model to tell it.")
            with turn():
                for label in labels:
                    targets, outputs[label] = _rewrite(shelf, *systems()[label], sources, targets)
            new = rounds.save_round(
                (name or "").strip()[:_MAX_TITLE] or f"{len(sources)} texts", sources, targets, outputs
            )
        except (AMSFError, OSError) as error:
            return {notice: message(str(error))}
        return {code: gr.Dropdown(listed(), value=new)}

    def offer() -> tuple[Any, Any]:
        return gr.CheckboxGroup(list(systems())), gr.Dropdown(listed())

    drawn, who = [notice, sheet, save, results], [code, rater]
    opened = tab.select(offer, None, [chosen, code], **PRIVATE).then(
        None, who, who, js="(...who) => amsfRating.recall(...who)"
    )
    opened.then(draw, who, drawn, **PRIVATE)
    changed = gr.on([code.change, rater.submit, rater.blur], draw, who, drawn, trigger_mode="always_last", **PRIVATE)
    changed.then(None, who, js="(...who) => amsfRating.remember(...who)")
    make.click(make_round, [texts, files, chosen, title, to], [code, notice], **PRIVATE | {"show_progress": "minimal"})
    saved = save.click(rate, verdict, drawn, js="() => amsfRating.verdict()", **PRIVATE)
    saved.then(None, js="() => { amsfRating.focusFirst(); }")


def _lines(lines: Sequence[str]) -> list[str]:
    return [line.strip() for line in lines if line.strip()]


def _rewrite(
    shelf: Shelf, model: str, decoder: str, sources: Sequence[str], targets: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The targets, of which this model chooses any that are blank, and its rewrites."""
    engine = shelf.engine(model)
    options = check_options(engine.styles, None, "auto", decoder, (), top_k=0)
    results = engine.transfer_each(sources, [engine.styles.target(target or None) for target in targets], options)
    return [result.target for result in results], [result.text for result in results]
