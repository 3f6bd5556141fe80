"""The Review tab's controls. A public server lists no review, so only the browser that made one can find it."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gradio as gr

from amsf.batch.review import Review, delete_idle_reviews, open_review, saved_reviews
from amsf.errors import AMSFError
from amsf.results import Result
from amsf.training.corpus import MIN_SENTENCES
from amsf.transfer.options import check_options
from amsf.ui import review_page
from amsf.ui.batch_page import message
from amsf.ui.rate_page import note
from amsf.ui.shelf import Shelf
from amsf.ui.trainer import Trainer
from amsf.ui.transfer_page import MAX_CHARACTERS
from amsf.ui.wiring import PRIVATE

_ALTERNATIVES = 3
_PUBLIC_SECONDS = 24 * 3600  # how long a public server keeps a review that nobody works on
_DELETE, _CONFIRM = "Delete this review", "Really delete?"


def build(shelf: Shelf, trainer: Trainer | None, public: bool, tab: gr.Tab) -> None:
    chosen = gr.Dropdown([], label="Review", filterable=False, interactive=True, visible=False, elem_id="review")
    notice = gr.HTML(padding=False, elem_id="review-notice")
    sheet = gr.HTML(review_page.invitation(), padding=False, elem_id="review-sheet")
    with gr.Column(visible=False) as tools:
        with gr.Row():
            table = gr.Button("Prepare the table", elem_id="review-table")
            pairs = gr.Button("Prepare the pairs", elem_id="review-pairs")
            delete = gr.Button(_DELETE, elem_id="review-delete")
        download = gr.DownloadButton(variant="primary", visible=False, elem_id="review-download")
        with gr.Row(visible=trainer is not None, equal_height=True):
            name = gr.Textbox("my-corrected-model", label="The new model’s name", max_lines=1, elem_id="review-name")
            teach = gr.Button("Teach it my decisions", variant="primary", elem_id="review-teach")
    send = gr.Button(visible="hidden", elem_id="review-send")
    code, decision = gr.Textbox("", visible=False), gr.Textbox("", visible=False)

    def draw(wanted: str | None) -> dict[Any, Any]:
        if public:
            delete_idle_reviews(_PUBLIC_SECONDS)
        listed = {own: title for own, title in saved_reviews().items() if not public or own == wanted}
        wanted = wanted if wanted in listed else next(iter(listed), "")
        choices = [(title, own) for own, title in listed.items()]
        shown = {
            code: wanted,
            chosen: gr.Dropdown(choices, value=wanted or None, visible=len(listed) > 1),
            tools: gr.Column(visible=bool(wanted)),
        }
        return shown | (draw_item(open_review(wanted)) if wanted else {sheet: review_page.invitation(), notice: ""})

    def draw_item(review: Review) -> dict[Any, Any]:
        number = review.next_item()
        html = review_page.sheet(review, number, () if number is None else _alternatives(shelf, review, number))
        return {sheet: html, notice: "", delete: _DELETE, download: gr.DownloadButton(value=None, visible=False)}

    def decide(sent: str) -> dict[Any, Any]:
        given = json.loads(sent)
        own_code, number = given["for"]
        try:
            review = open_review(own_code)
            if given["action"] == "undo":
                review.undo()
            else:
                review.decide(number, None if given["action"] == "reject" else str(given["text"]))
        except (AMSFError, OSError) as error:
            return {notice: message(str(error))}
        return draw_item(review)

    def prepare(write: Callable[[Review, Path], Path]) -> Callable[[str], Iterator[dict[Any, Any]]]:
        def written(own_code: str) -> Iterator[dict[Any, Any]]:
            with TemporaryDirectory() as folder:  # Gradio copies the file when it is yielded
                try:
                    path = write(open_review(own_code), Path(folder))
                    yield {download: gr.DownloadButton(f"Download {path.name}", str(path), visible=True)}
                except (AMSFError, OSError) as error:
                    yield {notice: message(str(error))}

        return written

    def train(own_code: str, typed: str) -> str:
        try:
            if not trainer:
                raise AMSFError("This server does not train.")
            review = open_review(own_code)
            if (count := len({(old, new) for old, new, _ in review.pairs() if old != new})) < MIN_SENTENCES:
                raise AMSFError(f"Teaching needs {MIN_SENTENCES} accepted or edited rewrites, and there are {count}.")
            with TemporaryDirectory() as folder:
                parent = f"--from={shelf.address(review.model)}"
                trainer.start(typed.strip(), review.write_pairs(Path(folder)), [parent], holds_pairs=True)
        except (AMSFError, OSError) as error:
            return message(str(error))
        return note(
            f"{typed.strip()} is learning from {len(review.pairs()):,} pairs. The Train tab shows how far it is."
        )

    def remove(own_code: str, label: str) -> dict[Any, Any]:
        if label != _CONFIRM:
            return {delete: _CONFIRM}
        if own_code in saved_reviews():
            open_review(own_code).delete()
        return draw(None)

    drawn = [code, chosen, tools, sheet, notice, delete, download]
    opened = tab.select(draw, code, drawn, js="(shown) => amsfReview.recall(shown)", **PRIVATE)
    picked = chosen.select(draw, chosen, drawn, **PRIVATE)
    picked.then(None, code, js="(code) => { amsfReview.remember(code); }")
    decided = send.click(decide, decision, drawn, js="() => amsfReview.decision()", trigger_mode="multiple", **PRIVATE)
    for event in (opened, picked, decided):
        event.then(None, js="() => amsfReview.drawn()")
    decided.failure(None, js="() => amsfReview.drawn()")
    table.click(prepare(Review.write_table), code, [download, notice], **PRIVATE)
    pairs.click(prepare(Review.write_pairs), code, [download, notice], **PRIVATE)
    teach.click(train, [code, name], notice, **PRIVATE)
    delete.click(remove, [code, delete], drawn, **PRIVATE)


def _alternatives(shelf: Shelf, review: Review, number: int) -> list[Result]:
    """The model may be gone since the batch, and the review goes on without it."""
    item, request = review.items[number], review.request
    if review.model not in shelf.names or len(item.source) > MAX_CHARACTERS:
        return []
    engine = shelf.engine(review.model)
    options = check_options(
        engine.styles, item.target, request.alpha, request.decoder, request.keep, 0, 1 + _ALTERNATIVES
    )
    [best] = engine.transfer([item.source], options)
    return [own for own in (best, *best.alternatives) if own.text != item.rewrite][:_ALTERNATIVES]
