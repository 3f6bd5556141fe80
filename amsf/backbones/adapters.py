"""LoRA adapters: adding them to linear layers, and folding them in."""

from typing import Any

from torch import Tensor, nn


def add_adapters(network: nn.Module, rank: int, layers: list[str]) -> None:
    from peft import LoraConfig, inject_adapter_in_model  # takes seconds, and the app opens without it

    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=layers), network)


def merged_weight(layer: Any) -> Tensor:
    """[out, in], of a linear layer with or without an adapter."""
    return layer.weight + layer.get_delta_weight("default") if _is_adapted(layer) else layer.weight


def merge_adapters(network: nn.Module) -> None:
    """The backbone's tensors, which other networks share, stay as they are."""
    layer: Any
    for path, layer in list(network.named_modules()):
        if _is_adapted(layer):
            merged = nn.Linear(layer.in_features, layer.out_features, device="meta")
            merged.weight, merged.bias = nn.Parameter(merged_weight(layer), requires_grad=False), layer.bias
            network.set_submodule(path, merged)


def _is_adapted(layer: nn.Module) -> bool:
    return hasattr(layer, "get_delta_weight")
