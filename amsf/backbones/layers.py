"""Runs a BERT's layers on short sentences: with no padding, and only on the rows that are wanted.

Shapes: B sentences, N pieces in all, W the backbone's width.
"""

from collections.abc import Sequence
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


def run_layers(
    layers: Sequence[nn.Module], family: Family, heads: int, rows: Tensor, lengths: Tensor, wanted: Tensor | None = None
) -> Tensor:
    """[N, W] → [N, W], or only the rows where `wanted` [N] is true. `lengths` [B] counts each sentence's rows."""
    # Sentences of one length attend together. Padding would change a sum's last bit, and rounding to int8
    # would magnify that into another rewrite.
    order = lengths.repeat_interleave(lengths).argsort(stable=True)
    groups = list(zip(*(own.tolist() for own in lengths.unique(return_counts=True)), strict=True))
    rows = rows[order]
    for layer in layers:
        query, key, value, mix, first_norm, widen, narrow, second_norm = map(layer.get_submodule, family.parts)
        attended = _attend(query(rows), key(rows), value(rows), heads, groups)
        if wanted is not None and layer is layers[-1]:
            own = wanted[order]
            rows, attended, order = rows[own], attended[own], order[own]
        rows = first_norm(rows + functional.dropout(mix(attended), _DROPOUT, layer.training))
        rows = second_norm(rows + functional.dropout(narrow(functional.gelu(widen(rows))), _DROPOUT, layer.training))
    return rows[order.argsort()]


def _attend(queries: Tensor, keys: Tensor, values: Tensor, heads: int, groups: Sequence[tuple[int, int]]) -> Tensor:
    """Each group is a length, and how many sentences in a row have it."""
    sizes = [length * count for length, count in groups]
    attended = []
    for (length, count), *parts in zip(
        groups, queries.split(sizes), keys.split(sizes), values.split(sizes), strict=True
    ):
        query, key, value = (part.view(count, length, heads, -1).transpose(1, 2) for part in parts)
        attended.append(functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(0, 1))
    return torch.cat(attended).flatten(1)
