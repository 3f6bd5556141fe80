"""Changes a text's style by changing as few words as possible."""

from importlib import import_module
from typing import TYPE_CHECKING

from amsf.errors import AMSFError
from amsf.results import Candidate, Result, Status, Word

if TYPE_CHECKING:
    from amsf.evaluation.probing import probe
    from amsf.evaluation.run import evaluate
    from amsf.model import AMSF
    from amsf.training.run import train

__all__ = ["AMSF", "AMSFError", "Candidate", "Result", "Status", "Word", "evaluate", "probe", "train"]
__version__ = "0.1.0.dev0"

# Imported on first use, so that `amsf --help` does not wait for torch.
_MODULES = {
    "AMSF": "amsf.model",
    "evaluate": "amsf.evaluation.run",
    "probe": "amsf.evaluation.probing",
    "train": "amsf.training.run",
}


def __getattr__(name: str) -> object:
    if name in _MODULES:
        return getattr(import_module(_MODULES[name]), name)
    raise AttributeError(f"module 'amsf' has no attribute {name!r}")
