"""Frozen linear layers in 8-bit integers, which an x86 processor multiplies two to four times faster.

Each row of the input is scaled by its own largest value, so a sentence's result does not depend on its batch.
"""

import os
import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

# AVX2 adds two products in 16 bits, which weights of 7 bits cannot overflow.
_WEIGHT_LEVELS = 63
_INPUT_LEVELS, _INPUT_ZERO = 127, 128

SAMPLE_TEXTS = (
    "We waited 20 minutes, but nobody came, so I won't be going back.",
    "What a lovely surprise this was!",
    "Her second film (a comedy) is slower and less funny than the first, isn't it?",
)


def int8_available(device: torch.device) -> bool:
    return (
        device.type == "cpu"
        and os.environ.get("AMSF_INT8") != "0"
        and torch.backends.quantized.engine in ("x86", "fbgemm")
        and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
        and hasattr(torch, "quantize_per_channel")  # torch means to remove it
    )


class _Matrix:
    """A weight [out, in], packed on first use and shared by every copy of its layer.

    A few input channels run tens of times larger than the rest, and would leave them no precision. So inputs are
    multiplied by `damping` [in], and the weight is divided by it.
    """

    def __init__(self, weight: Callable[[], Tensor], damping: Tensor) -> None:
        self._weight = weight
        self._damping = damping

    def __deepcopy__(self, memo: dict[int, Any]) -> "_Matrix":
        return self

    @cached_property
    def transposed(self) -> "_Matrix":
        return _Matrix(lambda: self._weight().T, torch.ones(()))

    def plus(self, update: Callable[[], Tensor]) -> "_Matrix":
        return _Matrix(lambda: self._weight() + update(), self._damping)

    @cached_property
    def _packed(self) -> Any:
        weight = (self._weight().detach() / self._damping).contiguous()
        scales = weight.abs().amax(1).clamp(min=1e-12) / _WEIGHT_LEVELS
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            rounded = torch.quantize_per_channel(
                weight, scales, torch.zeros(len(scales), dtype=torch.long), 0, torch.qint8
            )
        return torch.ops.quantized.linear_prepack(rounded, None)

    def times(self, rows: Tensor, bias: Tensor | None) -> Tensor:
        rows = rows * self._damping
        peaks = rows.amax(-1, keepdim=True).maximum(-rows.amin(-1, keepdim=True))  # `abs` would copy the rows
        scales = peaks.clamp_(min=1e-20).div_(_INPUT_LEVELS)
        product = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32(
            rows.div_(scales), 1.0, _INPUT_ZERO, self._packed
        )
        return product.mul_(scales) if bias is None else torch.addcmul(bias, product, scales, out=product)


class _Product(torch.autograd.Function):
    """Gradients pass through to the adapters below, in int8 too."""

    @staticmethod
    def forward(context: Any, rows: Tensor, matrix: _Matrix, bias: Tensor | None) -> Tensor:
        context.matrix = matrix
        return matrix.times(rows, bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.matrix.transposed.times(gradient.contiguous(), None), None, None


class Int8Linear(nn.Linear):
    def __init__(self, layer: nn.Linear, input_peaks: Tensor) -> None:
        super().__init__(layer.in_features, layer.out_features, device="meta")
        self.weight, self.bias = layer.weight, layer.bias
        peaks = input_peaks.clamp(min=float(input_peaks.median()))
        self.matrix = _Matrix(lambda: layer.weight, (layer.weight.abs().amax(0).clamp(min=1e-6) / peaks).sqrt())
        self._frozen_weight = id(layer.weight)

    def forward(self, rows: Tensor) -> Tensor:
        # A copy that is trained whole has a weight of its own, and bf16 is as fast where training uses it.
        if id(self.weight) != self._frozen_weight or torch.is_autocast_enabled("cpu"):
            return super().forward(rows)
        if rows.requires_grad:
            return _Product.apply(rows, self.matrix, self.bias)
        return self.matrix.times(rows, self.bias)


class _Updated(nn.Module):
    def __init__(self, layer: Int8Linear, update: Callable[[], Tensor]) -> None:
        super().__init__()
        self._matrix, self.bias = layer.matrix.plus(update), layer.bias

    def forward(self, rows: Tensor) -> Tensor:
        return self._matrix.times(rows, self.bias)


def with_update(layer: nn.Linear, update: Callable[[], Tensor]) -> nn.Module:
    """A new frozen layer, in int8 if `layer` is, whose weight is the sum of `layer`'s and `update()`."""
    if isinstance(layer, Int8Linear):
        return _Updated(layer, update)
    updated = nn.Linear(layer.in_features, layer.out_features, device="meta")
    updated.weight, updated.bias = nn.Parameter(layer.weight + update(), requires_grad=False), layer.bias
    return updated


@torch.no_grad()
def use_int8(network: nn.Module, run_sample: Callable[[], object], except_names: tuple[str, ...] = ()) -> None:
    """Replaces the linear layers of `network`, whose weights must not change afterwards.

    `run_sample` passes SAMPLE_TEXTS through it, which shows the input channels that run large.
    """
    layers = {
        path: layer
        for path, layer in network.named_modules()
        if type(layer) is nn.Linear and not path.endswith(except_names)
    }
    peaks: dict[nn.Module, Tensor] = {}

    def note(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        peaks[layer] = inputs[0].flatten(0, -2).abs().amax(0).maximum(peaks.get(layer, torch.zeros(())))

    hooks = [layer.register_forward_pre_hook(note) for layer in layers.values()]
    run_sample()
    for hook in hooks:
        hook.remove()
    for path, layer in layers.items():
        if layer in peaks:
            network.set_submodule(path, Int8Linear(layer, peaks[layer]))
