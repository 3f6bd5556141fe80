"""The Batch tab's controls, wired to `batch_runs`."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gradio as gr

from amsf.batch.request import Request
from amsf.errors import AMSFError
from amsf.results import Status
from amsf.tables.columns import find_column, propose_text_column
from amsf.tables.reading import FORMATS, read_tables
from amsf.tables.table import ReadOptions
from amsf.transfer.engine import Engine
from amsf.transfer.labels import read_labels
from amsf.ui import batch_page
from amsf.ui.batch_page import ALL
from amsf.ui.batch_runs import BatchRun, BatchRuns, output_name
from amsf.ui.shelf import Shelf
from amsf.ui.table_input import ReadingControls
from amsf.ui.transfer_page import OPPOSITE
from amsf.ui.wiring import PRIVATE

_FROM_COLUMN, _FROM_LABELS = OPPOSITE * 2, OPPOSITE * 3
_POLL_SECONDS = 1.0
_SAVE_TOKEN = "(token) => localStorage.setItem('amsf-batch', token)"
_LOAD_TOKEN = "() => localStorage.getItem('amsf-batch') ?? ''"
# One at a time, so that a late reply about a job never lands on a later one.
_IN_ORDER: dict[str, Any] = PRIVATE | {"concurrency_id": "batch page", "concurrency_limit": 1}


def build(shelf: Shelf, engines: Callable[[str], Engine], page_load: Any) -> gr.Dropdown:
    def targets(name: str) -> list[tuple[str, str]]:
        styles = ((style, style) for style in shelf.styles[name].targets)
        columns = [("as a column says", _FROM_COLUMN), ("away from its label", _FROM_LABELS)]
        return [("the opposite", OPPOSITE), *styles, *columns]

    with gr.Row():
        with gr.Column(scale=2, min_width=300):
            upload = gr.File(label="Your table", height=130, elem_id="upload")
            with gr.Group():
                with gr.Row():
                    column = gr.Dropdown([], label="Text column", min_width=120, interactive=True, elem_id="column")
                    model = gr.Dropdown(shelf.names, label="Batch model", min_width=120, filterable=False)
                to = gr.Radio(targets(shelf.names[0]), value=OPPOSITE, label="Rewrite each row as")
                to_column = gr.Dropdown([], label="Target column", visible=False, interactive=True)
                label_map = gr.Textbox(
                    "", label="Label map", placeholder="detected; or 1=negative, 2=positive", max_lines=1, visible=False
                )
                mapping = gr.HTML(elem_id="mapping", visible=False)
            reading = ReadingControls()
            with gr.Accordion("More options", open=False):
                kind = gr.Dropdown([("as uploaded", OPPOSITE), *FORMATS], label="Download as", filterable=False)
                raw = gr.Checkbox(label="Raw CSV", info="For programs: nothing guards against formulas")
                decoder = gr.Dropdown(["editor", "paper"], label="Batch decoder", filterable=False)
                alpha = gr.Dropdown(["auto", 0.1, 0.2, 0.3, 0.4, 0.5], label="Batch α", filterable=False)
                count = gr.Dropdown([1, 2, 3, 5], label="Rewrites of each text, at most", filterable=False)
                keep = gr.Textbox("", label="Words and phrases to keep", info="One a line", lines=2)
            with gr.Row():
                start = gr.Button("Rewrite the table", variant="primary", scale=2, min_width=160, elem_id="start")
                cancel = gr.Button("Cancel", interactive=False, min_width=90, elem_id="cancel")
        with gr.Column(scale=3, min_width=300):
            preview = gr.HTML(batch_page.invitation(), padding=False, elem_id="preview")
            progress = gr.HTML(padding=False, elem_id="progress")
            chart = gr.Plot(show_label=False, container=False, visible=False, elem_id="statuses")
            least = gr.Radio(
                batch_page.thresholds(None),
                value=0.0,
                label="Least trust of the rewrites in the download",
                visible=False,
                interactive=True,
                elem_id="least",
            )
            with gr.Row():
                download = gr.DownloadButton(
                    "Download the result", variant="primary", visible=False, elem_id="download"
                )
                review = gr.Button("Review the rewrites", visible=False, elem_id="start-review")
    with gr.Column(elem_classes="frame", visible=False) as results:
        shown = gr.Radio([ALL, *map(str, Status)], value=ALL, label="Show rows", container=False, elem_id="shown")
        rows = gr.HTML(padding=False, elem_id="rows")
    token, review_code = gr.Textbox("", visible=False), gr.Textbox("", visible=False)
    proposed = gr.State(None)
    timer = gr.Timer(_POLL_SECONDS, active=False)
    runs = BatchRuns()

    def look(path: str | None, options: ReadOptions, chosen: str | None = None) -> dict[Any, Any]:
        names, best = [], None
        try:
            html = batch_page.invitation()
            if path:
                tables = read_tables(Path(path), chosen, options)
                index = find_column(tables[0], chosen) if chosen else propose_text_column(tables[0])
                names, best, html = tables[0].columns, tables[0].columns[index], batch_page.preview(tables, index)
        except AMSFError as error:
            html = batch_page.message(str(error))
        lists = {column: gr.Dropdown(names, value=best), to_column: gr.Dropdown(names, value=None), proposed: best}
        return {preview: html} | ({} if chosen else lists)

    def uploaded(path: str | None) -> dict[Any, Any]:
        return reading.reset(path) | look(path, ReadOptions())

    def read_again(given: dict[Any, Any]) -> dict[Any, Any]:
        return look(given[upload], reading.options(given))

    def choose_column(given: dict[Any, Any]) -> dict[Any, Any]:
        return {preview: look(given[upload], reading.options(given), named_column(given))[preview]}

    def aim(given: dict[Any, Any]) -> dict[Any, Any]:
        labelled, html = given[to] == _FROM_LABELS, ""
        try:
            if labelled and given[upload] and given[to_column]:
                tables = read_tables(
                    Path(given[upload]), named_column(given) or given[to_column], reading.options(given)
                )
                cells = (row[i] for own in tables for i in [find_column(own, given[to_column])] for row in own.rows())
                html = batch_page.hint(
                    f"Labels: {read_labels(cells, shelf.styles[given[model]].names, given[label_map])}."
                )
        except AMSFError as error:
            html = batch_page.message(str(error))
        return {
            to_column: gr.Dropdown(
                label="Label column" if labelled else "Target column", visible=labelled or given[to] == _FROM_COLUMN
            ),
            label_map: gr.Textbox(visible=labelled),
            mapping: gr.HTML(html, visible=bool(html)),
        }

    def named_column(given: dict[Any, Any]) -> str | None:
        """The proposed one needs no name, which a column may lack, or share with another."""
        return None if given[column] == given[proposed] else given[column]

    def draw(key: str, status: str) -> dict[Any, Any]:
        run = runs.find(key)
        busy = bool(run and run.task.ended_at is None)  # first, so that what follows is no older
        job = run.job if run and not run.task.error else None
        written = job if run and run.notes is not None else None
        return {
            progress: _progress(run) if run else "",
            chart: gr.Plot(job and batch_page.status_chart(job.statuses), visible=bool(job)),
            results: gr.Column(visible=bool(job)),
            rows: run.samples.html(status) if run and job else "",
            least: gr.Radio(
                batch_page.thresholds(written),
                value=written.request.min_trust if written else 0.0,
                visible=bool(written),
            ),
            download: gr.DownloadButton(value=written and str(written.request.output), visible=bool(written)),
            review: gr.Button(visible=bool(written)),
            start: gr.Button(interactive=not busy),
            cancel: gr.Button(interactive=busy),
            timer: gr.Timer(active=busy),
        }

    def clear_ended(key: str, status: str) -> dict[Any, Any]:
        if (run := runs.find(key)) and run.task.ended_at:
            runs.forget(key)
        return draw(key, status)

    def begin(given: dict[Any, Any]) -> dict[Any, Any]:
        cleared = clear_ended(given[token], given[shown])
        if runs.find(given[token]):  # started in another window
            return cleared
        try:
            if not given[upload]:
                raise AMSFError("Upload a table first.")
            if given[to] in (_FROM_COLUMN, _FROM_LABELS) and given[to_column] is None:
                raise AMSFError("Choose the column that holds each row's target, or its label.")
            source = Path(given[upload])
            request = Request(
                source,
                output_name(source, given[kind].strip()),
                named_column(given),
                given[to].strip() or None,
                given[to_column] if given[to] == _FROM_COLUMN else None,
                given[alpha],
                given[decoder],
                reading.options(given),
                keep_separator=True,
                raw=given[raw],
                label_column=given[to_column] if given[to] == _FROM_LABELS else None,
                label_map=given[label_map] if given[to] == _FROM_LABELS else None,
                n=given[count],
                keep=(given[keep] or "").splitlines(),
            )
            target = next(label for label, value in targets(given[model]) if value == given[to])
            description = f"{source.name} · {given[model]} · {target} · {request.decoder} decoder · α {request.alpha}"
            key = runs.add(BatchRun(lambda: engines(given[model]), given[model], request, description))
        except (AMSFError, OSError) as error:
            return cleared | {progress: batch_page.message(str(error))}
        return {token: key} | draw(key, given[shown])

    def stop(key: str, status: str) -> dict[Any, Any]:
        if run := runs.find(key):
            run.task.cancel()
        return draw(key, status)

    def choose_least(key: str, status: str, min_trust: float) -> dict[Any, Any]:
        if run := runs.find(key):
            run.write_again(min_trust)
        return draw(key, status)

    def send_to_review(key: str) -> dict[Any, Any]:
        try:
            if not (run := runs.find(key)):
                raise AMSFError("This job has been cleared away. Rewrite the table again.")
            return {review_code: run.review()}
        except (AMSFError, OSError) as error:
            return {review_code: "", progress: batch_page.message(str(error))}

    table = {upload, column, proposed, *reading.components}
    looked = [preview, column, to_column, proposed]
    upload.change(uploaded, upload, [*looked, *reading.components], **PRIVATE)
    gr.on(reading.changes, read_again, table, looked, trigger_mode="always_last", **PRIVATE)
    column.change(choose_column, table, looked, trigger_mode="always_last", **PRIVATE)
    model.change(lambda name: gr.Radio(targets(name), value=OPPOSITE), model, to, **PRIVATE)
    aiming = {to, to_column, label_map, model}
    aimed = [to_column, label_map, mapping]
    gr.on([control.change for control in aiming], aim, table | aiming, aimed, trigger_mode="always_last", **PRIVATE)

    drawn = [progress, chart, results, rows, least, download, review, start, cancel, timer]
    settings = table | aiming | {token, shown, alpha, decoder, kind, raw, count, keep}
    start.click(begin, settings, [token, *drawn], **_IN_ORDER).then(None, token, js=_SAVE_TOKEN)
    page_load(None, None, token, js=_LOAD_TOKEN).then(draw, [token, shown], drawn, **_IN_ORDER)
    cancel.click(stop, [token, shown], drawn, **_IN_ORDER)
    least.input(choose_least, [token, shown, least], drawn, trigger_mode="always_last", **_IN_ORDER)
    sent = review.click(send_to_review, token, [review_code, progress], **_IN_ORDER)
    sent.then(None, review_code, js="(code) => { amsfReview.open(code); }")
    upload.change(clear_ended, [token, shown], drawn, **_IN_ORDER)
    gr.on([timer.tick, shown.input], draw, [token, shown], drawn, trigger_mode="always_last", **_IN_ORDER)
    return model


def _progress(run: BatchRun) -> str:
    task, job = run.task, run.job
    if task.error:
        return batch_page.message(task.error)
    if job is None or task.started_at is None:
        stage = "Cancelled" if task.cancelled else "Reading the table" if task.started_at else "Waiting for another job"
        return batch_page.meter(stage, run.description, 0)
    if run.notes is None:
        ending = "writing the file" if task.cancelled or job.done == job.total else ""
    else:
        ending = "finished" if job.done == job.total else "cancelled: the rest are marked skipped"
    return batch_page.progress(job, time.monotonic() - task.started_at, ending, [run.description, *(run.notes or ())])
