"""Writes a transformer's layers as an ONNX graph, with their linear layers in 8-bit integers.

ONNX Runtime's own quantiser gives a whole batch one scale, so a sentence's rewrite would depend on its neighbours.
Here each piece has its own.

Shapes: B sentences, L pieces, W the width.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from amsf.backbones.adapters import merged_weight

# AVX2 adds two products in 16 bits, which weights of 7 bits cannot overflow.
_WEIGHT_LEVELS = 63
_INPUT_LEVELS, _INPUT_ZERO = 127, 128
# How much of the inputs' unevenness the weights take on. Under half, since they have fewer bits.
_DAMPING = 0.35
_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPERATORS = {"BiasGelu", "MatMulIntegerToFloat", "MultiHeadAttention"}

# Passed through a network, this shows which input channels run large.
SAMPLE_TEXT = (
    "We waited 20 minutes, but nobody came, so I won't be going back. What a lovely surprise this was! "
    "Her second film (a comedy) is slower and less funny than the first, isn't it?"
)


class Graph:
    """Each method adds nodes, and returns the names of their results."""

    def __init__(self, network: nn.Module, run_sample: Callable[[], object]) -> None:
        """`run_sample` passes SAMPLE_TEXT through `network` in torch."""
        self._sizes = _input_sizes(network, run_sample)
        self._nodes: list[dict[str, Any]] = []
        self._constants: dict[str, np.ndarray] = {}
        self._inputs: list[str] = []

    def input(self) -> str:
        self._inputs.append(f"input{len(self._inputs)}")
        return self._inputs[-1]

    def linear(self, states: str, *layers: Any) -> list[str]:
        """[B, L, in] → [B, L, out] for each of `layers`."""
        products = self.products(states, layers[0], [merged_weight(layer) for layer in layers])
        return [self.node("Add", product, layer.bias) for product, layer in zip(products, layers, strict=True)]

    def products(self, states: str, layer: nn.Module, weights: list[Tensor]) -> list[str]:
        """The input of `layer`, rounded once, times each of `weights` [out, in]."""
        # A few input channels run tens of times larger than the rest, and would leave them no precision.
        # So the inputs are damped, and the weights make up for it.
        sizes = self._sizes[layer]
        damping = _channel_sizes(torch.cat(weights)) ** (1 - _DAMPING) / sizes.clamp(min=sizes.median()) ** _DAMPING
        damped = self.node("Mul", states, damping)
        highest, lowest = (self.node(reduce, damped, np.array([-1])) for reduce in ("ReduceMax", "ReduceMin"))
        scale = self.node("Max", highest, self.node("Neg", lowest), np.float32(1e-20))
        step, zero = np.float32(1 / _INPUT_LEVELS), np.uint8(_INPUT_ZERO)
        rounded = self.node("QuantizeLinear", self.node("Div", damped, scale), step, zero)
        results = []
        for weight in weights:
            weight = weight / damping
            steps = weight.abs().amax(1).clamp(min=1e-12) / _WEIGHT_LEVELS
            integers = (weight / steps[:, None]).round().to(torch.int8).T
            product = self.node("MatMulIntegerToFloat", rounded, integers, step, steps, zero)
            results.append(self.node("Mul", product, scale))
        return results

    def attend(self, query: str, keys: str, values: str, bias: str, heads: int, past: Sequence[str] = ()) -> list[str]:
        """The result [B, L, W]; then, given the `past` keys and values [B, heads, pieces, W / heads], all of each.

        bias: [B or 1, 1, L, keys], added to the scores.
        """
        inputs = (query, keys, values, "", "", bias, *past)
        return self.nodes("MultiHeadAttention", inputs, 1 + len(past), num_heads=heads)

    def attend_stepwise(self, query: str, *others: Any) -> list[str]:
        """Likewise, for as little as one query. `bias` needs a spare row.

        A lone query takes a kernel that rounds its last bit otherwise, and int8 would magnify that into another
        rewrite. So one more goes along.
        """
        attended, *so_far = self.attend(self.node("Pad", query, np.array([0, 0, 0, 0, 1, 0])), *others)
        return [self.node("Slice", attended, np.array([0]), np.array([-1]), np.array([1])), *so_far]

    def add_and_norm(self, states: str, update: str, layer: Any, norm: Any) -> str:
        """norm(states + layer(update))"""
        added = self.node("Add", *self.linear(update, layer), states)
        return self.node("LayerNormalization", added, norm.weight, norm.bias, epsilon=norm.eps)

    def feed_forward(self, states: str, widen: Any, narrow: nn.Module, norm: nn.Module) -> str:
        wide = self.node("BiasGelu", *self.products(states, widen, [merged_weight(widen)]), widen.bias)
        return self.add_and_norm(states, wide, narrow, norm)

    def encoder_layer(self, states: str, bias: str, heads: int, parts: Sequence[nn.Module]) -> str:
        """`parts`: query, key, value, attention's output and norm; then the widening, the narrowing, and their norm."""
        query, keys, values = self.linear(states, *parts[:3])
        [attended] = self.attend(query, keys, values, bias, heads)
        return self.feed_forward(self.add_and_norm(states, attended, *parts[3:5]), *parts[5:])

    def node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        return self.nodes(operator, inputs, 1, **attributes)[0]

    def nodes(self, operator: str, inputs: Sequence[Any], count: int, **attributes: Any) -> list[str]:
        """An input is a result's name, or else a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        results = [f"{operator}{len(self._nodes)}.{number}" for number in range(count)]
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else ""
        self._nodes.append({"op_type": operator, "inputs": names, "outputs": results, "domain": domain} | attributes)
        return results

    def finish(self, *results: str) -> bytes:
        from onnx import TensorProto, helper, numpy_helper  # slow to import, and only conversion needs it

        inputs, outputs = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]
            for names in (self._inputs, results)
        )
        constants = [numpy_helper.from_array(array, name) for name, array in self._constants.items()]
        graph = helper.make_graph(
            [helper.make_node(**node) for node in self._nodes], "amsf", inputs, outputs, constants
        )
        operator_sets = [helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        return helper.make_model(graph, opset_imports=operator_sets, ir_version=9).SerializeToString()

    def _constant(self, value: Any) -> str:
        array = value.detach().contiguous().numpy() if isinstance(value, Tensor) else np.asarray(value)
        self._constants[name := f"constant{len(self._constants)}"] = array
        return name


def _channel_sizes(rows: Tensor) -> Tensor:
    """[N, in] → [in], the root mean square. A peak would follow one odd row, such as a sentence's first piece."""
    return rows.square().mean(0).sqrt().clamp(min=1e-6)


def _input_sizes(network: nn.Module, run_sample: Callable[[], object]) -> dict[nn.Module, Tensor]:
    """For each linear layer, adapted or not, how large each input channel [in] runs beside a piece's largest."""
    sizes = {}

    def note(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        pieces = inputs[0].flatten(0, -2)
        sizes[layer] = _channel_sizes(functional.normalize(pieces, p=math.inf))

    hooks = [layer.register_forward_pre_hook(note) for layer in network.modules() if hasattr(layer, "in_features")]
    try:
        run_sample()
    finally:
        for hook in hooks:
            hook.remove()
    return sizes
