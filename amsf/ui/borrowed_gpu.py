"""Batches on ZeroGPU, which lends a GPU for the length of one call, in another process."""

from collections.abc import Callable, Sequence

import gradio as gr

from amsf.results import Result
from amsf.transfer.engine import Engine
from amsf.transfer.options import Options
from amsf.ui.shelf import Shelf

Transfer = Callable[[str, Sequence[str], Options], list[Result]]
Decorator = Callable[[Transfer], Transfer]

# Less text is done sooner on the CPU than a GPU is borrowed.
_CHARACTERS_WORTH_BORROWING = 2_000


def batch_engines(shelf: Shelf, on_gpu: Decorator | None, device: str = "cuda") -> Callable[[str], Engine]:
    if on_gpu is None:
        return shelf.engine
    # Both now: ZeroGPU looks for such a function at start-up, and packs the weights that are on `cuda` by then.
    placed = {name: Engine.load(folder, device) for name, folder in shelf.folders.items()}

    def transfer(name: str, texts: Sequence[str], options: Options) -> list[Result]:
        return placed[name].transfer(texts, options)

    remote = on_gpu(transfer)
    return lambda name: _Borrower(shelf.engine(name), name, remote if name in placed else None)


class _Borrower(Engine):
    """One job's engine. Once the visitor's quota is spent, the rest of the job runs on the CPU."""

    def __init__(self, local: Engine, name: str, remote: Transfer | None) -> None:
        super().__init__(local.networks, local.editor, local.styles, local.origin)
        self._name, self._remote = name, remote

    def transfer(self, texts: Sequence[str], options: Options) -> list[Result]:
        if self._remote and sum(map(len, texts)) >= _CHARACTERS_WORTH_BORROWING:
            try:
                return self._remote(self._name, texts, options)
            except gr.Error:
                self._remote = None
        return super().transfer(texts, options)
