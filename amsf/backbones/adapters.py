"""Folds LoRA adapters into the layers that they adapt."""

from typing import Any

from peft.tuners.lora import LoraLayer
from torch import Tensor, nn


def merged_weight(layer: Any) -> Tensor:
    """[out, in], of a linear layer with or without an adapter."""
    return layer.weight + layer.get_delta_weight("default") if isinstance(layer, LoraLayer) else layer.weight


def merge_adapters(network: nn.Module) -> None:
    """The backbone's tensors, which other networks share, stay as they are."""
    for path, layer in list(network.named_modules()):
        if isinstance(layer, LoraLayer):
            merged = nn.Linear(layer.in_features, layer.out_features, device="meta")
            merged.weight, merged.bias = nn.Parameter(merged_weight(layer), requires_grad=False), layer.bias
            network.set_submodule(path, merged)
