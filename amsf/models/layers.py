"""Runs a BERT's layers on short sentences: with no padding but in attention, and only on the rows that are wanted.

Shapes: B sentences, L pieces in the longest, N pieces in all, W the backbone's width.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

_DROPOUT = 0.1


@dataclass(frozen=True)
class Family:
    """Where one kind of BERT keeps its modules."""

    layers: str
    # In a layer: query, key, value, attention's output and norm; then the widening, the narrowing, and their norm.
    parts: tuple[str, ...]
    output_transform: tuple[str, ...]


FAMILIES = {
    "bert": Family(
        "encoder.layer",
        ("attention.self.query", "attention.self.key", "attention.self.value")
        + ("attention.output.dense", "attention.output.LayerNorm")
        + ("intermediate.dense", "output.dense", "output.LayerNorm"),
        ("cls.predictions.transform",),
    ),
    "distilbert": Family(
        "transformer.layer",
        ("attention.q_lin", "attention.k_lin", "attention.v_lin")
        + ("attention.out_lin", "sa_layer_norm")
        + ("ffn.lin1", "ffn.lin2", "output_layer_norm"),
        ("vocab_transform", "activation", "vocab_layer_norm"),
    ),
}


def run_layer(
    layer: nn.Module, family: Family, heads: int, rows: Tensor, real: Tensor, wanted: Tensor | None = None
) -> Tensor:
    """[N, W] → [N, W], or only the rows where `wanted` [N] is true. `real` [B, L] is false on padding."""
    query, key, value, mix, first_norm, widen, narrow, second_norm = map(layer.get_submodule, family.parts)
    attended = _attend(query(rows), key(rows), value(rows), heads, real)
    if wanted is not None:
        rows, attended = rows[wanted], attended[wanted]
    rows = first_norm(rows + functional.dropout(mix(attended), _DROPOUT, layer.training))
    return second_norm(rows + functional.dropout(narrow(functional.gelu(widen(rows))), _DROPOUT, layer.training))


def _attend(queries: Tensor, keys: Tensor, values: Tensor, heads: int, real: Tensor) -> Tensor:
    # Padding changes a sum's last bit, and rounding to int8 would magnify that into another rewrite.
    exact = queries.device.type == "cpu" and torch.is_inference_mode_enabled()
    row_at = real.flatten().cumsum(0) - 1

    def padded(rows: Tensor) -> Tensor:
        rows = rows.index_select(0, row_at).view(*real.shape, heads, -1).transpose(1, 2)  # [B, heads, L, W / heads]
        return rows.to(torch.float64 if exact else rows.dtype, memory_format=torch.contiguous_format)

    scores = padded(queries) @ padded(keys).transpose(2, 3) * (queries.shape[1] // heads) ** -0.5
    attended = scores.masked_fill(~real[:, None, None], -torch.inf).softmax(-1) @ padded(values)
    return attended.to(queries.dtype).transpose(1, 2)[real].flatten(1)
