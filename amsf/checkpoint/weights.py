"""One network's weights as a safetensors file, in fp16."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from amsf.errors import AMSFError
from amsf.files import write_whole


def save_weights(weights: Mapping[str, Tensor], path: Path) -> None:
    halved = {name: weight.half() if weight.is_floating_point() else weight for name, weight in weights.items()}
    write_whole(path, save({name: weight.detach().cpu().contiguous() for name, weight in halved.items()}))


def load_weights(weights: Mapping[str, Tensor], path: Path) -> None:
    cure = "Download or copy the model again."
    try:
        stored = load_file(path)
    except (OSError, SafetensorError) as error:
        raise AMSFError(f"{path} is missing, cut off or damaged. {cure}") from error
    if {name: w.shape for name, w in stored.items()} != {name: w.shape for name, w in weights.items()}:
        raise AMSFError(f"{path} does not fit the config.json and vocabulary.txt beside it. {cure}")
    if not all(weight.isfinite().all() for weight in stored.values()):
        raise AMSFError(f"{path} is damaged: some of its weights are not numbers. {cure}")
    with torch.no_grad():
        for name, weight in weights.items():
            weight.copy_(stored[name])
