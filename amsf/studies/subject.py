"""The model that is studied, with its ablated variants."""

from pathlib import Path

from torch import nn

from amsf.checkpoint.variants import has_variants, kind_of, load_variant
from amsf.errors import AMSFError
from amsf.tables.corpus import read_lines
from amsf.transfer.engine import Engine


class Subject:
    def __init__(self, engine: Engine) -> None:
        assert engine.origin
        self.engine = engine
        self.folder, self.weights = engine.origin.folder, engine.origin.weights
        self._variants: dict[str, nn.Module] = {}

    def variant(self, name: str) -> nn.Module:
        if name not in self._variants:
            self._variants[name] = load_variant(self.folder, self.engine.networks, name)
        return self._variants[name]

    def engine_with(self, name: str | None) -> Engine:
        """With that filler or gate in place of its own. None is the model as it is."""
        if name is None:
            return self.engine
        networks = self.engine.networks.with_part(kind_of(name), self.variant(name))
        return Engine(networks, self.engine.editor, self.engine.styles)


def check_variants(folder: Path, study: str) -> None:
    if not has_variants(folder, study):
        raise AMSFError(
            f"This model lacks the variants that the {study} study compares. To get them, train it with "
            "`amsf train --ablations`, or with “Also train the ablations” ticked in the Train tab."
        )


def sample_texts(folder: Path) -> list[str]:
    """Sentences that come with a model, to try it on. It may have none."""
    path = folder / "samples.txt"
    return [line for line in read_lines(path) if line.strip()] if path.is_file() else []
