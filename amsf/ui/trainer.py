"""Runs `amsf train` for the Train tab, in a process of its own and one at a time. Knows nothing of Gradio.

A run's table, arguments and log lie in `.runs/NAME` beside the models, so it can be resumed after a restart.
"""

import atexit
import json
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import regex

import amsf
from amsf.errors import AMSFError
from amsf.files import exclusive, is_vacant
from amsf.training.logbook import PROGRESS_FOLDER

_NAME = regex.compile(r"\w[\w.-]{0,59}")


class Stage(StrEnum):
    RUNNING = "running"
    STOPPED = "stopped"
    FAILED = "failed"
    FINISHED = "finished"


@dataclass(frozen=True)
class Status:
    stage: Stage
    messages: list[str]  # the command's warnings, errors and scores


class Trainer:
    def __init__(self, device: str | None) -> None:
        self._home = Path(os.environ.get("AMSF_MODELS") or Path.home() / "amsf-models").resolve()
        self._device = device
        self._running: tuple[str, subprocess.Popen[bytes]] | None = None
        self._lock = threading.Lock()
        atexit.register(self.stop)

    def folder(self, name: str) -> Path:
        if not _NAME.fullmatch(name or ""):
            raise AMSFError("Name the model with up to 60 letters, digits, dots and hyphens, and no spaces.")
        return self._home / name

    def runs(self) -> list[str]:
        """The latest first."""
        logs = sorted(self._home.glob(".runs/*/log.txt"), key=lambda path: -path.stat().st_mtime)
        return [path.parent.name for path in logs]

    def finished(self) -> list[Path]:
        folders = (path.parent for path in sorted(self._home.glob("*/config.json")))
        return [folder for folder in folders if not (folder / PROGRESS_FOLDER).exists()]

    def start(self, name: str, table: Path, options: Sequence[str], holds_pairs: bool = False) -> None:
        with self._lock:
            self._check_idle()
            if not is_vacant(self.folder(name)):
                raise AMSFError(f"There is already a model or a run named {name!r}. Choose another name.")
            run = self._run_folder(name)
            shutil.rmtree(run, ignore_errors=True)
            (run / "data").mkdir(parents=True)
            copy = Path(shutil.copy(table, run / "data"))
            data = f"{'--pairs=' * holds_pairs}data/{copy.name}"
            (run / "arguments.json").write_text(json.dumps([data, *options]), "utf-8")
            self._spawn(name)

    def resume(self, name: str) -> None:
        with self._lock:
            self._check_idle()
            if name not in self.runs() or self.status(name).stage is Stage.FINISHED:
                raise AMSFError("There is no unfinished run to resume.")
            with exclusive(self.folder(name), f"Another process is training {name!r}."):
                pass  # before its log is overwritten
            self._spawn(name)

    def delete(self, name: str) -> None:
        """Only a run that is unfinished: a finished model is the user's to delete."""
        with self._lock, exclusive(self.folder(name), f"{name!r} is being trained. Stop it first."):
            if name not in self.runs() or self.status(name).stage not in (Stage.STOPPED, Stage.FAILED):
                raise AMSFError("Only a stopped or failed run can be deleted.")
            for folder in (self.folder(name), self._run_folder(name)):
                shutil.rmtree(folder, ignore_errors=True)

    def stop(self) -> None:
        """At most the last half minute of work is lost."""
        if self._running:
            self._running[1].terminate()
            self._running[1].wait()

    def status(self, name: str) -> Status:
        running = self._running_name() == name  # before the log is read, so that an ended run's log is whole
        run = self._run_folder(name)
        lines = (run / "log.txt").read_text("utf-8", "replace").splitlines()
        errors = [line.removeprefix("amsf: ") for line in lines if line.startswith("amsf: ")]
        if any(line.startswith("Traceback") for line in lines):
            errors.append(f"Training crashed: {lines[-1]}")
        messages = [line for line in lines if line.startswith(("Warning: ", "On dev: ", "Downloading "))] + errors
        if running:
            return Status(Stage.RUNNING, messages)
        if self.folder(name) in self.finished():
            shutil.rmtree(run / "data", ignore_errors=True)
            return Status(Stage.FINISHED, messages)
        return Status(Stage.FAILED if errors else Stage.STOPPED, messages)

    def _run_folder(self, name: str) -> Path:
        return self._home / ".runs" / self.folder(name).name

    def _running_name(self) -> str | None:
        return self._running[0] if self._running and self._running[1].poll() is None else None

    def _check_idle(self) -> None:
        if name := self._running_name():
            raise AMSFError(f"{name!r} is being trained. Wait for it, or stop it.")

    def _spawn(self, name: str) -> None:
        run = self._run_folder(name)
        command = [sys.executable, "-m", "amsf.tethered", str(os.getpid()), "train"]
        command += json.loads((run / "arguments.json").read_bytes())
        command += ["-o", str(self.folder(name)), "--resume", *(["--device", self._device] if self._device else [])]
        # The app may be running from a folder, with the package not installed.
        paths = [str(Path(amsf.__file__).parent.parent), os.environ.get("PYTHONPATH", "")]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths)), "PYTHONUTF8": "1"}
        with (run / "log.txt").open("wb") as log:
            process = subprocess.Popen(
                command, cwd=run, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        if sys.platform != "win32":  # the page comes first
            os.setpriority(os.PRIO_PROCESS, process.pid, min(19, os.getpriority(os.PRIO_PROCESS, 0) + 10))
        self._running = name, process
