"""Batches on ZeroGPU, which lends a GPU for the length of one call, in another process."""

from collections.abc import Callable, Sequence
from functools import cache

import gradio as gr

from amsf.devices import choose_device
from amsf.results import Result
from amsf.transfer.engine import Engine
from amsf.transfer.options import Options
from amsf.ui.shelf import Shelf

Transfer = Callable[[str, Sequence[str], Options], list[Result]]
Decorator = Callable[[Transfer], Transfer]

# Fewer texts are done sooner on the CPU than a GPU is borrowed.
_WORTH_BORROWING = 100


def batch_engines(shelf: Shelf, on_gpu: Decorator | None) -> Callable[[str], Engine]:
    if on_gpu is None:
        return shelf.engine
    remote = on_gpu(_transfer)  # now, because ZeroGPU looks for such a function at start-up
    return lambda name: _Borrower(shelf.engine(name), remote)


class _Borrower(Engine):
    """One job's engine. Once the visitor's quota is spent, the rest of the job runs on the CPU."""

    def __init__(self, local: Engine, remote: Transfer) -> None:
        super().__init__(local.networks, local.editor, local.styles, local.origin)
        self._remote: Transfer | None = remote

    def transfer(self, texts: Sequence[str], options: Options) -> list[Result]:
        if self._remote and self.origin and len(texts) >= _WORTH_BORROWING:
            try:
                return self._remote(str(self.origin.folder), texts, options)
            except gr.Error:
                self._remote = None
        return super().transfer(texts, options)


def _transfer(folder: str, texts: Sequence[str], options: Options) -> list[Result]:
    return _engine(folder).transfer(texts, options)


@cache
def _engine(folder: str) -> Engine:
    return Engine.load(folder, str(choose_device()))
