"""The models that the app offers. A visitor names one of these, and never a path."""

import threading
from collections.abc import Sequence
from pathlib import Path

from amsf.bundled import DEFAULT_MODEL, STUDIED_MODEL, bundled_folders
from amsf.checkpoint.config import read_config
from amsf.checkpoint.storage import locate, weights_hash
from amsf.checkpoint.variants import loadable_variants
from amsf.errors import AMSFError
from amsf.studies.study import Study, stored
from amsf.studies.subject import Subject, check_variants
from amsf.transfer.engine import Engine
from amsf.transfer.options import DECODERS, Styles


class Shelf:
    def __init__(self, models: Sequence[str], device: str | None) -> None:
        self.folders: dict[str, Path] = {}
        self.styles: dict[str, Styles] = {}
        self.decoders: dict[str, tuple[str, ...]] = {}
        self._variants: dict[str, tuple[str, str]] = {}  # by label: the model, and its variant
        self._variant_engines: dict[str, Engine] = {}
        self._device = device
        self._subjects: dict[str, Subject] = {}
        self._studies: dict[tuple[str, str], Study | None] = {}
        self._lock = threading.Lock()
        for model in (*models, *bundled_folders()):
            self.add(Path(model).resolve().name, locate(model))
        # A model of the user's that cannot load stops the app before it opens. The others wait for their first use.
        if self.address(self.names[0]) not in bundled_folders():
            self.engine(self.names[0])

    @property
    def names(self) -> list[str]:
        return list(self.folders)

    @property
    def names_and_variants(self) -> list[str]:
        return [*self.folders, *self._variants]

    @property
    def first_studied(self) -> str:
        """The model that the study tabs open with."""
        return STUDIED_MODEL if self.names[0] == DEFAULT_MODEL and STUDIED_MODEL in self.folders else self.names[0]

    def add(self, name: str, folder: Path) -> None:
        with self._lock:
            if folder.resolve() not in self.folders.values():
                name = f"{name} ({len(self.folders) + 1})" if name in self.folders else name
                config = read_config(folder)
                self.styles[name] = Styles(config.styles, config.only_target)
                self.decoders[name] = DECODERS if config.editor else ("paper",)
                self.folders[name] = folder.resolve()
                for variant in loadable_variants(folder):
                    label = f"{name}: {variant}"
                    self.styles[label], self.decoders[label] = self.styles[name], ("paper",)
                    self._variants[label] = name, variant

    def folder(self, name: str) -> Path:
        if isinstance(name, str) and name in self._variants:
            name = self._variants[name][0]
        if not isinstance(name, str) or name not in self.folders:
            raise AMSFError(f"There is no model {name!r:.60} here. Choose one of: {', '.join(self.names)}.")
        return self.folders[name]

    def address(self, name: str) -> str:
        """As `--from` takes it: a bundled name, which a model card can repeat, or else the folder."""
        return name if bundled_folders().get(name) == self.folder(name) else str(self.folder(name))

    def subject(self, name: str) -> Subject:
        folder = self.folder(name)
        if name not in self._subjects:
            with self._lock:
                if name not in self._subjects:
                    self._subjects[name] = Subject(Engine.load(folder, self._device))
        return self._subjects[name]

    def engine(self, name: str) -> Engine:
        if not isinstance(name, str) or name not in self._variants:
            return self.subject(name).engine
        with self._lock:
            if name not in self._variant_engines:
                self._variant_engines[name] = Engine.load(self.folder(name), self._device, self._variants[name][1])
        return self._variant_engines[name]

    def study(self, name: str, study: str) -> Study:
        """The stored one. Loads no model."""
        folder = self.folder(name)
        check_variants(folder, study)
        if (name, study) not in self._studies:
            self._studies[name, study] = stored(folder, study, weights_hash(folder))
        if not (found := self._studies[name, study]):
            raise AMSFError("This model has no such stored study. Run it on some sentences.")
        return found
