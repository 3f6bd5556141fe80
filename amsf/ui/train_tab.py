"""The Train tab's controls, wired to `trainer`."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gradio as gr

from amsf.errors import AMSFError
from amsf.tables.columns import find_column, propose_text_column
from amsf.tables.corpus import label_column_of, label_of, training_texts
from amsf.tables.reading import read_table
from amsf.tables.table import Table
from amsf.training.corpus import holds_pairs, pair_targets
from amsf.training.logbook import read_losses, read_position, read_samples
from amsf.training.presets import PRESETS
from amsf.ui import batch_page, train_page
from amsf.ui.shelf import Shelf
from amsf.ui.trainer import Stage, Trainer
from amsf.ui.transfer_page import OPPOSITE as NOTHING
from amsf.ui.wiring import PRIVATE, plot

_POLL_SECONDS = 2
_DELETE, _CONFIRM = "Delete", "Really delete?"


def build(shelf: Shelf, trainer: Trainer, tab: gr.Tab) -> None:
    def parents() -> list[tuple[str, str]]:
        return [("the backbone", NOTHING), *((name, name) for name in shelf.names)]

    with gr.Row():
        with gr.Column(scale=2, min_width=300):
            upload = gr.File(label="Your labelled table, or your pairs", height=130, elem_id="train-upload")
            with gr.Group():
                with gr.Row():
                    column = gr.Dropdown([], label="Texts", min_width=120, interactive=True, elem_id="train-column")
                    labels = gr.Dropdown([], label="Labels", min_width=120, interactive=True, elem_id="train-labels")
                name = gr.Textbox("my-model", label="Name", max_lines=1, elem_id="train-name")
                keeps = gr.Checkbox(
                    label="Keep the meaning", info="For styles that are not opposites, such as rude and polite"
                )
                parent = gr.Dropdown(parents(), label="Start from", filterable=False)
            with gr.Accordion("More options", open=False, elem_id="train-options"):
                to = gr.Dropdown([("both styles", NOTHING)], label="Learn to write", filterable=False)
                preset = gr.Radio(list(PRESETS), value="cpu", label="Preset", elem_id="train-preset")
                ablations = gr.Checkbox(label="Also train the ablations", info="For three of the studies; slower")
            start = gr.Button("Train", variant="primary", elem_id="train-start")
        with gr.Column(scale=3, min_width=300):
            preview = gr.HTML(train_page.invitation(), padding=False, elem_id="train-preview")
            with gr.Row():
                run = gr.Dropdown([], label="Run", container=False, filterable=False, interactive=True, min_width=120)
                stop = gr.Button("Stop", interactive=False, min_width=80, elem_id="train-stop")
                resume = gr.Button("Resume", interactive=False, min_width=80, elem_id="train-resume")
                delete = gr.Button(_DELETE, interactive=False, min_width=80, elem_id="train-delete")
                pack = gr.Button("Make a zip", interactive=False, min_width=110, elem_id="train-pack")
            archive = gr.DownloadButton(
                "Download the model", variant="primary", visible=False, elem_id="train-download"
            )
            progress = gr.HTML(padding=False, elem_id="train-progress")
            with gr.Column(elem_id="train-curves"):
                curves = plot(visible=False)
            samples = gr.HTML(padding=False, elem_id="train-samples")
    timer = gr.Timer(_POLL_SECONDS, active=False)

    def look(path: str | None, text_name: str | None = None, label_name: str | None = None) -> dict[Any, Any]:
        shown: dict[Any, Any] = {part: gr.Dropdown([], value=None, visible=True) for part in (column, labels)}
        if not path:
            return shown | {preview: train_page.invitation()}
        try:
            table = read_table(Path(path), text_name)
            if holds_pairs(table):
                return look_at_pairs(Path(path), table)
            label_name = label_name or label_column_of(table)
            unless = find_column(table, label_name) if label_name else None
            index = find_column(table, text_name) if text_name else propose_text_column(table, [unless])
            shown[column] = gr.Dropdown(table.columns, value=table.columns[index], visible=True)
            shown[labels] = gr.Dropdown(table.columns, value=label_name, visible=True)
            shown[preview] = batch_page.preview([table], index, "The shaded column holds the texts.")
            if not label_name:
                raise AMSFError("Choose the column that holds the labels.")
            styles = training_texts(Path(path), table.columns[index], label_name)
            shown[to] = gr.Dropdown([("both styles", NOTHING), *((f"only {s}", s) for s in styles)], value=NOTHING)
            shown[preview] += train_page.counts({style: len(own) for style, own in styles.items()}, "Rows")
        except AMSFError as error:
            shown[preview] = shown.get(preview, "") + batch_page.message(str(error))
        return shown

    def look_at_pairs(path: Path, table: Table) -> dict[Any, Any]:
        """Pairs in the styles of a model here are most likely corrections of it."""
        targets = pair_targets(path)
        alike = (own for own in shelf.names if targets.keys() <= set(map(label_of, shelf.styles[own].targets)))
        html = batch_page.preview([table], find_column(table, "rewrite"), "These are example pairs.")
        return {
            preview: html + train_page.counts(targets, "Pairs, by target"),
            parent: gr.Dropdown(parents(), value=next(alike, NOTHING)),
            to: gr.Dropdown([("as the pairs go", NOTHING)], value=NOTHING),
        } | {part: gr.Dropdown([], value=None, visible=False) for part in (column, labels)}

    def begin(given: dict[Any, Any]) -> dict[Any, Any]:
        options = [f"--preset={given[preset]}"]
        options += ["--keep-meaning"] * given[keeps] + ["--ablations"] * given[ablations]
        options += [] if given[to] == NOTHING else [f"--to={given[to]}"]
        try:
            # Each is read whole, so that a bad table starts no run.
            if paired := bool(given[upload]) and holds_pairs(read_table(Path(given[upload]))):
                pair_targets(Path(given[upload]))
            elif given[upload] and given[column] and given[labels]:
                training_texts(Path(given[upload]), given[column], given[labels])
                options += [f"--column={given[column]}", f"--label-column={given[labels]}"]
            else:
                raise AMSFError("Upload a table, and choose its columns of texts and of labels.")
            if given[parent] != NOTHING:
                options.append(f"--from={shelf.address(given[parent])}")
            trainer.start(given[name].strip(), Path(given[upload]), options, paired)
        except AMSFError as error:
            return {progress: batch_page.message(str(error))}
        return choose(given[name].strip())

    def choose(chosen: str | None) -> dict[Any, Any]:
        runs = trainer.runs()
        chosen = chosen if chosen in runs else next(iter(runs), None)
        lists = {run: gr.Dropdown(runs, value=chosen), parent: gr.Dropdown(parents())}
        return lists | {archive: gr.DownloadButton(visible=False)} | (poll(chosen) if chosen else no_run())

    def no_run() -> dict[Any, Any]:
        buttons = {button: gr.Button(interactive=False) for button in (stop, resume, pack)}
        return buttons | {
            progress: "",
            curves: gr.Plot(visible=False),
            samples: "",
            delete: gr.Button(_DELETE, interactive=False),
        }

    def poll(chosen: str) -> dict[Any, Any]:
        status, folder = trainer.status(chosen), trainer.folder(chosen)
        points, rows = read_losses(folder), read_samples(folder)
        return {
            progress: train_page.progress(chosen, status, read_position(folder)),
            curves: gr.Plot(chart := train_page.loss_curves(points), visible=chart is not None),
            samples: train_page.samples(rows),
            stop: gr.Button(interactive=status.stage is Stage.RUNNING),
            resume: gr.Button(interactive=status.stage in (Stage.STOPPED, Stage.FAILED)),
            delete: gr.Button(_DELETE, interactive=status.stage in (Stage.STOPPED, Stage.FAILED)),
            pack: gr.Button(interactive=status.stage is Stage.FINISHED),
            timer: gr.Timer(active=status.stage is Stage.RUNNING),
        }

    def halt(chosen: str) -> dict[Any, Any]:
        trainer.stop()
        return poll(chosen)

    def carry_on(chosen: str) -> dict[Any, Any]:
        try:
            trainer.resume(chosen)
        except AMSFError as error:
            return {progress: batch_page.message(str(error))}
        return poll(chosen)

    def remove(chosen: str, label: str) -> dict[Any, Any]:
        if label != _CONFIRM:
            return {delete: _CONFIRM}
        try:
            trainer.delete(chosen)
        except AMSFError as error:
            return {progress: batch_page.message(str(error))}
        return choose(None)

    def zipped(chosen: str) -> Iterator[gr.DownloadButton]:
        folder = trainer.folder(chosen)
        with TemporaryDirectory() as scratch:  # Gradio copies the file when it is yielded
            path = shutil.make_archive(str(Path(scratch, chosen)), "zip", folder.parent, folder.name)
            yield gr.DownloadButton(value=path, visible=True)

    looked = [preview, column, labels, to, parent]
    upload.change(look, upload, looked, **PRIVATE)
    gr.on([column.input, labels.input], look, [upload, column, labels], looked, **PRIVATE)
    shown = [run, parent, archive, progress, curves, samples, stop, resume, delete, pack, timer]
    start.click(begin, {upload, column, labels, name, keeps, to, parent, preset, ablations}, shown, **PRIVATE)
    gr.on([tab.select, run.input], choose, run, shown, **PRIVATE)
    timer.tick(poll, run, shown, **PRIVATE)
    stop.click(halt, run, shown, **PRIVATE)
    resume.click(carry_on, run, shown, **PRIVATE)
    delete.click(remove, [run, delete], shown, **PRIVATE)
    pack.click(zipped, run, archive, **PRIVATE)
