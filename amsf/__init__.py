"""Changes a text's style by changing as few words as possible."""

from typing import TYPE_CHECKING

from amsf.errors import AMSFError
from amsf.results import Candidate, Result, Status, Word

if TYPE_CHECKING:
    from amsf.model import AMSF

__all__ = ["AMSF", "AMSFError", "Candidate", "Result", "Status", "Word"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `amsf --help` does not wait for torch.
    if name == "AMSF":
        from amsf.model import AMSF

        return AMSF
    raise AttributeError(f"module 'amsf' has no attribute {name!r}")
