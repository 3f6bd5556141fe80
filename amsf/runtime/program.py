"""A graph that is converted when it is first run, and kept on disk by the hash of its weights."""

import hashlib
import os
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np
import onnxruntime
import torch
from filelock import FileLock
from torch import Tensor

from amsf.cache import cache_folder
from amsf.cancelling import stop_if_cancelled
from amsf.files import digest, write_whole

# The graphs used longest ago go first. An editor's take 100 MB.
_CACHE_BYTES = 1_500_000_000

_sessions: WeakValueDictionary[str, onnxruntime.InferenceSession] = WeakValueDictionary()
_opening = threading.Lock()

onnxruntime.disable_telemetry_events()


def runtime_serves(device: torch.device) -> bool:
    return device.type == "cpu" and os.environ.get("AMSF_INT8") != "0"


class Program:
    def __init__(self, name: str, backbone: bytes, weights: Iterable[Tensor], convert: Callable[[], bytes]) -> None:
        """`name`, the `backbone`'s hash and the `weights` that training changed must settle what `convert` makes."""
        self._name, self._convert = name, convert
        key = hashlib.sha256(name.encode() + backbone)
        for source in sorted(Path(__file__).parent.glob("*.py")):  # another version may convert differently
            key.update(digest(source))
        for weight in weights:
            key.update(weight.detach().contiguous().numpy().data)
        self._key = key.hexdigest()

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        stop_if_cancelled()
        return self._session.run(None, {f"input{number}": value for number, value in enumerate(inputs)})

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        with _opening:
            if (session := _sessions.get(self._key)) is None:
                session = _sessions[self._key] = self._open()
        return session

    def _open(self) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # its fusions are slower
        options.log_severity_level = 3
        options.enable_cpu_mem_arena = False  # each of many sessions would keep its largest batch's memory
        options.add_session_config_entry("session.force_spinning_stop", "1")  # torch needs the cores between runs
        path = cache_folder() / "runtime" / f"{self._key}.onnx"
        path.parent.mkdir(exist_ok=True)
        with FileLock(path.with_name("lock")):
            with suppress(Exception):  # missing or damaged; the runtime's errors share no base class
                os.utime(path)
                return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
            print(f"Converting {self._name} for this processor. This happens once.", file=sys.stderr)
            with torch.inference_mode():
                write_whole(path, self._convert())
            _make_room(path.parent)
            return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


def _make_room(folder: Path) -> None:
    newest, *others = sorted(folder.glob("*.onnx"), key=lambda path: -path.stat().st_mtime)
    used = newest.stat().st_size
    for path in others:
        used += path.stat().st_size
        if used > _CACHE_BYTES:
            path.unlink()
