"""The models that the app offers. A visitor names one of these, and never a path."""

import threading
from collections.abc import Sequence
from pathlib import Path

from amsf.bundled import bundled_folders
from amsf.checkpoint import locate, read_config
from amsf.errors import AMSFError
from amsf.transfer.engine import Engine


class Shelf:
    def __init__(self, models: Sequence[str], device: str | None) -> None:
        self._folders: dict[str, Path] = {}
        for model in (*models, *bundled_folders()):
            folder, name = locate(model).resolve(), Path(model).resolve().name
            if folder not in self._folders.values():
                self._folders[f"{name} (bundled)" if name in self._folders else name] = folder
        self.styles = {name: read_config(folder).styles for name, folder in self._folders.items()}
        self.names = list(self._folders)
        self._device = device
        self._engines: dict[str, Engine] = {}
        self._loading = threading.Lock()
        self.engine(self.names[0])  # a model that cannot load stops the app before it opens

    def engine(self, name: str) -> Engine:
        if name not in self._folders:
            raise AMSFError(f"There is no model {name!r} here. Choose one of: {', '.join(self.names)}.")
        if name not in self._engines:
            with self._loading:
                if name not in self._engines:
                    self._engines[name] = Engine.load(self._folders[name], self._device)
        return self._engines[name]
