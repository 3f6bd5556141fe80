"""The controls that change how an uploaded table is read."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import gradio as gr

from amsf.errors import AMSFError
from amsf.tables.reading import format_of
from amsf.tables.table import SEPARATORS, ReadOptions
from amsf.tables.workbook import sheet_names

_DETECTED = "detected"
_HEADER_ROWS = [(_DETECTED, _DETECTED), ("no header", 0), *((str(number), number) for number in range(1, 21))]


class ReadingControls:
    def __init__(self) -> None:
        with gr.Accordion("How the file is read", open=False, elem_id="reading"):
            self._sheets = gr.CheckboxGroup(
                [], label="Sheets", info="With none ticked, those that hold the texts", visible=False, interactive=True
            )
            with gr.Row():
                self._header = gr.Dropdown(_HEADER_ROWS, label="Header row", filterable=False, min_width=110)
                self._separator = gr.Dropdown(
                    [_DETECTED, *SEPARATORS], label="Separator", filterable=False, min_width=110
                )
            self._encoding = gr.Textbox("", label="Encoding", placeholder="detected; or name one, such as cp1251")
            self._replace = gr.Checkbox(label="Replace bad bytes")
        self.components = [self._sheets, self._header, self._separator, self._encoding, self._replace]
        chosen = (self._sheets, self._header, self._separator, self._replace)
        self.changes = [*(control.change for control in chosen), self._encoding.submit, self._encoding.blur]

    def options(self, given: dict[Any, Any]) -> ReadOptions:
        header, separator = (None if given[c] == _DETECTED else given[c] for c in (self._header, self._separator))
        encoding = (given[self._encoding] or "").strip() or None
        return ReadOptions(tuple(given[self._sheets] or ()), header, separator, encoding, given[self._replace])

    def reset(self, path: str | None) -> dict[Any, Any]:
        """For a new upload."""
        sheets = []
        with suppress(AMSFError):  # the preview shows it
            sheets = sheet_names(Path(path)) if path and format_of(Path(path)) == ".xlsx" else []
        return {
            self._sheets: gr.CheckboxGroup(sheets, value=[], visible=len(sheets) > 1),
            self._header: _DETECTED,
            self._separator: _DETECTED,
            self._encoding: "",
            self._replace: False,
        }
