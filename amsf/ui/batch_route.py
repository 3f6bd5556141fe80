"""The `/batch` route."""

from collections.abc import Callable, Iterator
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

import gradio as gr

from amsf.batch.job import open_job
from amsf.batch.request import Request
from amsf.errors import AMSFError
from amsf.tables.table import ReadOptions
from amsf.transfer.engine import Engine
from amsf.ui.batch_runs import output_name
from amsf.ui.tasks import turn


def add_route(engines: Callable[[str], Engine], first_model: str) -> None:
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
        sheet: str,
        header_row: str,
        separator: str,
        replace_bad_bytes: bool,
        keep_separator: bool,
        raw: bool,
    ) -> Iterator[str]:
        """Rewrites a column of a table, and returns the table with the amsf_* columns added."""
        try:
            if not file:
                raise AMSFError("Send a file.")
            if header_row and not header_row.isdecimal():
                raise AMSFError(f"header_row must be a row's number, or 0 for none, not {header_row!r}.")
            reading = ReadOptions(
                (sheet,) if sheet else (),
                int(header_row) if header_row else None,
                separator or None,
                (encoding or "").strip() or None,
                replace_bad_bytes,
            )
            with TemporaryDirectory() as folder:  # Gradio copies the output when it is yielded
                request = Request(
                    Path(file),
                    folder / output_name(Path(file), "" if format == "as uploaded" else format),
                    column or None,
                    to or None,
                    to_column or None,
                    float(alpha) if alpha.replace(".", "", 1).isdecimal() else alpha,
                    decoder,
                    reading,
                    keep_separator,
                    raw,
                )
                with turn(), open_job(engines(model), request) as job:
                    for _ in job.run():
                        pass
                    job.finish()
                yield str(request.output)
        except AMSFError as error:
            raise gr.Error(escape(str(error), quote=False), print_exception=False) from error

    texts = ("", "", "", "auto", "editor", first_model, "", "", "", "", "")
    inputs = [
        gr.File(visible=False),
        *(gr.Textbox(default, visible=False) for default in texts),
        *(gr.Checkbox(False, visible=False) for _ in range(3)),
    ]
    gr.Button(visible=False).click(batch, inputs, gr.File(visible=False), api_name="batch", concurrency_limit=1)
