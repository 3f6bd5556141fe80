"""What the four study tabs share: the model, the finding, and a live run on the visitor's own sentences."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import gradio as gr

from amsf.cancelling import stop_if_cancelled
from amsf.errors import AMSFError
from amsf.studies.catalogue import run_study
from amsf.studies.material import MAX_TEXTS, MAX_TYPED_CHARACTERS, from_unlabelled
from amsf.studies.quoted import quoted
from amsf.studies.study import Row, Study
from amsf.studies.subject import check_variants, sample_texts
from amsf.tables.cells import holds_text
from amsf.tables.columns import propose_text_column
from amsf.tables.reading import read_table
from amsf.ui import study_html
from amsf.ui.batch_page import message, meter
from amsf.ui.shelf import Shelf
from amsf.ui.tasks import MAX_TASKS, Task
from amsf.ui.wiring import PRIVATE

# From a study, the paper's table and the tab's own controls, a value for each of its outputs.
Draw = Callable[..., Sequence[Any]]

_POLL_SECONDS = 0.4


@dataclass
class Visit:
    """What one visitor's tab holds between events."""

    live: tuple[str, Study] | None = None  # the model's name, and its run on the visitor's sentences
    task: Task | None = None


class Frame:
    """Make it, build the tab's own components inside `with frame.body`, then call `wire`."""

    def __init__(self, shelf: Shelf, name: str, opened: Sequence[Any]) -> None:
        """`opened` are the events that bring the tab into view. Its study is first read and drawn then."""
        self._shelf, self._name, self._opened = shelf, name, opened
        first = shelf.first_studied
        with gr.Row():
            with gr.Column(scale=0, min_width=170):
                self.model = gr.Dropdown(
                    shelf.names, value=first, label="Model", filterable=False, elem_id=f"{name}-model"
                )
            with gr.Column(min_width=300):
                self._findings = gr.HTML(padding=False, elem_id=f"{name}-finding")
        with gr.Accordion("Run it on your own sentences", open=False, elem_id=f"{name}-own"):
            with gr.Row():
                self._typed = gr.Textbox(
                    self._samples(first),
                    label=f"Sentences, one a line (up to {MAX_TEXTS:,})",
                    lines=6,
                    max_lines=6,
                    autoscroll=False,
                    scale=2,
                )
                self._upload = gr.File(label=f"Or a table: its first {MAX_TEXTS:,} texts", height=170)
            with gr.Row():
                self._start = gr.Button(_start_label(None), variant="primary", elem_id=f"{name}-run")
                self._cancel = gr.Button("Cancel", interactive=False, elem_id=f"{name}-cancel")
                self._restore = gr.Button("Show the stored study")
            self._progress = gr.HTML(padding=False, elem_id=f"{name}-progress")
        self.body = gr.Column(elem_id=f"{name}-body", visible=False)
        self.visit = gr.State(Visit())

    def study(self, visit: Visit, model: str) -> Study:
        return visit.live[1] if visit.live and visit.live[0] == model else self._shelf.study(model, self._name)

    def wire(self, draw: Draw, controls: Sequence[Any], outputs: Sequence[Any]) -> None:
        def show(visit: Visit, model: str, *values: Any) -> list[Any]:
            try:
                study = self.study(visit, model)
            except AMSFError as error:
                return [message(str(error)), gr.Column(visible=False), *[gr.skip()] * len(outputs)]
            return [study_html.findings(study), gr.Column(visible=True), *draw(study, self._quoted(model), *values)]

        def run(visit: Visit, model: str, typed: str, path: str | None) -> Iterator[tuple[str, gr.Button]]:
            try:
                for state in self._run(visit, model, _texts(typed, path)):
                    yield state, gr.Button(interactive=True)
                source = Path(path).name if path else "your sentences"
                ending = meter("Finished", f"The tab now shows {source}.", 1)
                if visit.task and visit.task.cancelled:
                    ending = meter("Cancelled", "", 0)
            except AMSFError as error:
                ending = message(str(error))
            yield ending, gr.Button(interactive=False)

        def cancel(visit: Visit) -> None:
            if visit.task:
                visit.task.cancel()

        def restore(visit: Visit) -> str:
            cancel(visit)
            visit.live = None
            return ""

        def swap_samples(model: str, typed: str) -> Any:
            untouched = typed in map(self._samples, self._shelf.names)
            return self._samples(model) if untouched else gr.skip()

        inputs, shown = [self.visit, self.model, *controls], [self._findings, self.body, *outputs]
        changes = [*self._opened, *(control.change for control in controls)]
        gr.on(changes, show, inputs, shown, trigger_mode="always_last", **PRIVATE)
        self.model.change(swap_samples, [self.model, self._typed], self._typed, **PRIVATE)
        self._upload.change(_start_label, self._upload, self._start, **PRIVATE)
        sentences = [self.visit, self.model, self._typed, self._upload]
        # One more than can wait, so that the last is told so at once.
        ran = self._start.click(
            run,
            sentences,
            [self._progress, self._cancel],
            concurrency_id="study",
            concurrency_limit=MAX_TASKS + 1,
            **PRIVATE,
        )
        restored = gr.on(
            [self._restore.click, self.model.change],
            restore,
            self.visit,
            self._progress,
            trigger_mode="always_last",
            **PRIVATE,
        )
        for event in (ran, restored):
            event.then(show, inputs, shown, **PRIVATE)
        self._cancel.click(cancel, self.visit, **PRIVATE)

    def _run(self, visit: Visit, model: str, texts: Sequence[str]) -> Iterator[str]:
        """Yields the progress until the study has ended or is cancelled."""
        check_variants(self._shelf.folder(model), self._name)
        reached, studies = [0, max(1, len(texts))], []

        def report(_: str, done: int, total: int, losses: Mapping[str, float]) -> None:
            stop_if_cancelled()
            reached[:] = done, total

        def work() -> None:
            subject = self._shelf.subject(model)
            studies.append(run_study(self._name, subject, from_unlabelled(subject.engine, texts), report))

        task = visit.task = Task(work)
        try:
            while not task.wait(_POLL_SECONDS) and not task.cancelled:
                done, total = reached
                title = f"{done:,} of {total:,} sentences" if task.started_at else "Waiting for another job"
                yield meter(title, "drawing" if done == total else "", done / total)
        except GeneratorExit:  # the visitor has left
            task.cancel()
            raise
        if task.error:
            raise AMSFError(task.error)
        if not task.cancelled:
            visit.live = model, studies[0]

    def _samples(self, model: str) -> str:
        return "\n".join(sample_texts(self._shelf.folder(model)))

    def _quoted(self, model: str) -> list[Row]:
        return quoted(self._name, self._shelf.folder(model).name)


def _start_label(path: str | None) -> str:
    return f"Run the study on {Path(path).name[:40] if path else 'the typed sentences'}"


def _texts(typed: str, path: str | None) -> list[str]:
    if not path:
        if len(typed or "") > MAX_TYPED_CHARACTERS:
            raise AMSFError(f"These are {len(typed):,} characters, and a study takes up to {MAX_TYPED_CHARACTERS:,}.")
        return (typed or "").splitlines()
    table = read_table(Path(path))
    column = propose_text_column(table)
    texts: list[str] = []
    characters = 0
    for text in islice(filter(holds_text, (row[column] for row in table.rows())), MAX_TEXTS):
        characters += len(text)
        if characters > MAX_TYPED_CHARACTERS and texts:
            break
        texts.append(text)
    return texts
