"""The Batch tab's controls and the `/batch` route, wired to `amsf.batch`."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gradio as gr

from amsf.batch.job import Job, Request
from amsf.errors import AMSFError
from amsf.results import Status
from amsf.tables.columns import find_column, propose_text_column
from amsf.tables.reading import FORMATS, format_of, read_table
from amsf.transfer.engine import Engine
from amsf.ui import batch_page
from amsf.ui.batch_page import ALL, Samples
from amsf.ui.shelf import Shelf
from amsf.ui.transfer_page import OPPOSITE
from amsf.ui.wiring import ONE_AT_A_TIME, PRIVATE

Engines = Callable[[str], Engine]  # by the model's name

_FROM_COLUMN = OPPOSITE * 2
_SAME_FORMAT = "as uploaded"
_REDRAW_SECONDS = 1.0


@dataclass
class Visit:
    """What one visitor's tab holds between events."""

    samples: Samples = field(default_factory=Samples)
    shown: str = ALL
    cancelled: bool = False


def build(shelf: Shelf, engines: Engines) -> gr.Dropdown:
    def targets(name: str) -> list[tuple[str, str]]:
        return [
            ("the opposite", OPPOSITE),
            *((s, s) for s in shelf.styles[name].targets),
            ("as a column says", _FROM_COLUMN),
        ]

    with gr.Row():
        with gr.Column(scale=2, min_width=300):
            upload = gr.File(label="Your table", height=130, elem_id="upload")
            with gr.Group():
                with gr.Row():
                    column = gr.Dropdown([], label="Text column", min_width=120, interactive=True, elem_id="column")
                    model = gr.Dropdown(shelf.names, label="Batch model", min_width=120, filterable=False)
                to = gr.Radio(targets(shelf.names[0]), value=OPPOSITE, label="Rewrite each row as")
                to_column = gr.Dropdown([], label="Target column", visible=False, interactive=True)
            with gr.Accordion("More options", open=False):
                kind = gr.Dropdown([_SAME_FORMAT, *FORMATS], label="Download as", filterable=False)
                decoder = gr.Dropdown(["editor", "paper"], label="Batch decoder", filterable=False)
                alpha = gr.Dropdown(["auto", 0.1, 0.2, 0.3, 0.4, 0.5], label="Batch α", filterable=False)
                encoding = gr.Textbox("", label="Encoding", placeholder="detected; or name one, such as cp1251")
            with gr.Row():
                start = gr.Button("Rewrite the table", variant="primary", scale=2, min_width=160, elem_id="start")
                cancel = gr.Button("Cancel", interactive=False, min_width=90, elem_id="cancel")
        with gr.Column(scale=3, min_width=300):
            preview = gr.HTML(batch_page.invitation(), padding=False, elem_id="preview")
            progress = gr.HTML(padding=False, elem_id="progress")
            chart = gr.Plot(show_label=False, container=False, visible=False, elem_id="statuses")
            download = gr.DownloadButton("Download the result", variant="primary", visible=False, elem_id="download")
    with gr.Column(elem_classes="frame", visible=False) as results:
        shown = gr.Radio([ALL, *map(str, Status)], value=ALL, label="Show rows", container=False, elem_id="shown")
        rows = gr.HTML(padding=False, elem_id="rows")
    visit = gr.State(Visit())

    def look(path: str | None, encoding: str, chosen: str | None = None) -> tuple[Any, ...]:
        try:
            if path:
                table = read_table(Path(path), encoding=encoding.strip() or None)
                index = find_column(table, chosen) if chosen else propose_text_column(table)
                choices = gr.Dropdown(table.columns, value=table.columns[index])
                return (
                    batch_page.preview(table, index),
                    choices,
                    gr.skip() if chosen else gr.Dropdown(table.columns, value=None),
                )
            shown = batch_page.invitation()
        except AMSFError as error:
            shown = batch_page.message(str(error))
        return shown, *(gr.skip() if chosen else gr.Dropdown([], value=None) for _ in range(2))

    def run(
        own: Visit, path: str | None, name: str | None, target: str, target_column: str | None, *rest: Any
    ) -> Iterator[dict[Any, Any]]:
        own.samples, own.cancelled = Samples(), False
        hidden = {part: gr.update(visible=False) for part in (chart, download, results)}
        try:
            if not path or (target == _FROM_COLUMN and target_column is None):
                raise AMSFError("Choose the column that holds each row's target." if path else "Upload a table first.")
            style, style_column = (None, target_column) if target == _FROM_COLUMN else (target.strip() or None, None)
            # A lone column may be a text file's lines, which have no header to find a name in.
            name = name if len(read_table(Path(path), encoding=rest[-1].strip() or None).columns) > 1 else None
            with _job(engines, path, name, style, style_column, *rest) as (job, output):
                started = drawn = time.monotonic()

                def state(ending: str = "") -> dict[Any, Any]:
                    return {
                        progress: batch_page.progress(job, time.monotonic() - started, ending),
                        chart: gr.Plot(batch_page.status_chart(job.statuses), visible=True),
                        results: gr.Column(visible=True),
                        rows: own.samples.html(own.shown),
                    }

                yield hidden | {progress: batch_page.progress(job, 0), cancel: gr.Button(interactive=True)}
                for chunk in job.run():
                    own.samples.add(chunk)
                    if own.cancelled:
                        break
                    if time.monotonic() - drawn >= _REDRAW_SECONDS:
                        drawn = time.monotonic()
                        yield state()
                last = state("finished" if job.done == job.total else "cancelled: the rest are marked skipped")
                job.finish()
                yield last | {
                    download: gr.DownloadButton(value=output, visible=True),
                    cancel: gr.Button(interactive=False),
                }
        except AMSFError as error:
            yield hidden | {progress: batch_page.message(str(error)), cancel: gr.Button(interactive=False)}

    def stop(own: Visit) -> None:
        own.cancelled = True

    def show(own: Visit, status: str) -> str:
        own.shown = status
        return own.samples.html(status)

    gr.on([upload.change, encoding.submit], look, [upload, encoding], [preview, column, to_column], **PRIVATE)
    column.input(look, [upload, encoding, column], [preview, column, to_column], **PRIVATE)
    model.input(lambda name: gr.Radio(targets(name), value=OPPOSITE), model, to, **PRIVATE)
    to.change(lambda target: gr.Dropdown(visible=target == _FROM_COLUMN), to, to_column, **PRIVATE)
    settings = [visit, upload, column, to, to_column, alpha, decoder, model, kind, encoding]
    start.click(run, settings, [progress, chart, download, results, rows, cancel], **PRIVATE, **ONE_AT_A_TIME)
    cancel.click(stop, visit, **PRIVATE)
    shown.input(show, [visit, shown], rows, **PRIVATE)
    _add_route(engines, shelf.names[0])
    return model


def _add_route(engines: Engines, first_model: str) -> None:
    def batch(
        file: str,
        column: str,
        to: str,
        to_column: str,
        alpha: str,
        decoder: str,
        model: str,
        format: str,
        encoding: str,
    ) -> Iterator[str]:
        """Rewrites a column of a table, and returns the table with the amsf_* columns added."""
        try:
            if not file:
                raise AMSFError("Send a file.")
            number = float(alpha) if alpha.replace(".", "", 1).isdecimal() else alpha
            with _job(engines, file, column, to, to_column, number, decoder, model, format, encoding) as (job, output):
                for _ in job.run():
                    pass
                job.finish()
                yield output
        except AMSFError as error:
            raise gr.Error(escape(str(error), quote=False), print_exception=False) from error

    defaults = ("", "", "", "auto", "editor", first_model, "", "")
    inputs = [gr.File(visible=False), *(gr.Textbox(default, visible=False) for default in defaults)]
    gr.Button(visible=False).click(batch, inputs, gr.File(visible=False), api_name="batch", **ONE_AT_A_TIME)


@contextmanager
def _job(
    engines: Engines,
    path: str,
    column: str | None,
    to: str | None,
    to_column: str | None,
    alpha: float | str,
    decoder: str,
    model: str,
    kind: str,
    encoding: str,
) -> Iterator[tuple[Job, str]]:
    """The output lasts as long as the block; Gradio copies it when it is yielded."""
    source = Path(path)
    if kind in ("", _SAME_FORMAT):
        # Plain text has nowhere to put a status.
        kind = format_of(source) if format_of(source) in set(FORMATS) - {".txt"} else ".csv"
    if (suffix := f".{kind.lower().removeprefix('.')}") not in FORMATS:
        raise AMSFError(f"There is no format {kind!r}. Use one of {', '.join(FORMATS)}.")
    with TemporaryDirectory() as folder:
        output = Path(folder) / f"{source.stem[:100]}-amsf{suffix}"
        request = Request(
            source, output, column or None, to or None, to_column or None, alpha, decoder, encoding.strip() or None
        )
        yield Job(engines(model), request), str(output)
