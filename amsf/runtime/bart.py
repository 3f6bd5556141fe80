"""A BART's encoder, decoder and output layer.

Shapes: B sentences, S source pieces, T written pieces, W the width.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from amsf.runtime.graph import Graph
from amsf.runtime.padding import attention_bias, padding_bias, run_encoder
from amsf.runtime.program import Program

_ATTENTION = ("q_proj", "k_proj", "v_proj", "out_proj")


@dataclass
class Cache:
    """Each layer's keys and values [B, heads, pieces, W / heads]. The methods are those of transformers' caches."""

    source: list[np.ndarray]
    written: list[np.ndarray]

    def crop(self, end: int) -> None:
        self.written = [np.ascontiguousarray(array[:, :, :end]) for array in self.written]

    def batch_select_indices(self, rows: Tensor) -> None:
        self.source, self.written = ([array[rows.numpy()] for array in own] for own in (self.source, self.written))


class CompiledBart:
    def __init__(self, bart: Any, backbone: bytes, weights: Sequence[Tensor], sample: Tensor) -> None:
        """`sample` [1, pieces] is SAMPLE_TEXT."""
        self._bart, self._run_sample = bart, lambda: bart(sample)
        self._encoder = Program("the editor's encoder", backbone, weights, self._convert_encoder)
        self._memory = Program("the editor's cross-attention", backbone, weights, self._convert_memory)
        self._decoder = Program("the editor's decoder", backbone, weights, self._convert_decoder)

    def encode(self, embeddings: Tensor, present: Tensor) -> Tensor:
        """[B, S, W] → [B, S, W]. `present` [B, S] is false on padding."""
        return run_encoder(self._encoder, _placed(self._bart.encoder, embeddings, 0), present.numpy())

    def decode(self, embeddings: Tensor, encoded: Tensor, present: Tensor, cache: Cache | None) -> tuple[Tensor, Cache]:
        """[B, T, W] → [B, T, W], for the pieces that follow those in `cache`."""
        if cache is None:
            source = self._memory(encoded.numpy())
            cache = Cache(source, [array[:, :, :0] for array in source])
        past, count = cache.written[0].shape[2], embeddings.shape[1]
        states, *written = self._decoder(
            _placed(self._bart.decoder, embeddings, past),
            attention_bias(np.tri(count + 1, past + count, past, dtype=bool)[None]),
            padding_bias(present.numpy(), count + 1),
            *cache.source,
            *cache.written,
        )
        return torch.from_numpy(states), Cache(cache.source, written)

    def _convert_encoder(self) -> bytes:
        graph = Graph(self._bart, self._run_sample)
        states, bias = graph.input(), graph.input()
        for layer in self._bart.encoder.layers:
            parts = [*map(layer.self_attn.get_submodule, _ATTENTION), layer.self_attn_layer_norm]
            parts += [layer.fc1, layer.fc2, layer.final_layer_norm]
            states = graph.encoder_layer(states, bias, layer.self_attn.num_heads, parts)
        return graph.finish(states)

    def _convert_memory(self) -> bytes:
        graph, attentions = Graph(self._bart, self._run_sample), [own.encoder_attn for own in self._bart.decoder.layers]
        projected = graph.linear(graph.input(), *(part for own in attentions for part in (own.k_proj, own.v_proj)))
        by_head = np.array([0, 0, attentions[0].num_heads, -1])  # 0 keeps a size
        return graph.finish(
            *(graph.node("Transpose", graph.node("Reshape", own, by_head), perm=[0, 2, 1, 3]) for own in projected)
        )

    def _convert_decoder(self) -> bytes:
        graph, layers = Graph(self._bart, self._run_sample), self._bart.decoder.layers
        states, written_bias, source_bias = graph.input(), graph.input(), graph.input()
        sources, pasts = ([(graph.input(), graph.input()) for _ in layers] for _ in range(2))
        written = []
        for layer, source, past in zip(layers, sources, pasts, strict=True):
            own, cross = layer.self_attn, layer.encoder_attn
            query, keys, values = graph.linear(states, own.q_proj, own.k_proj, own.v_proj)
            attended, *so_far = graph.attend_stepwise(query, keys, values, written_bias, own.num_heads, past)
            written += so_far
            states = graph.add_and_norm(states, attended, own.out_proj, layer.self_attn_layer_norm)
            [query] = graph.linear(states, cross.q_proj)
            [attended] = graph.attend_stepwise(query, *source, source_bias, cross.num_heads)
            states = graph.add_and_norm(states, attended, cross.out_proj, layer.encoder_attn_layer_norm)
            states = graph.feed_forward(states, layer.fc1, layer.fc2, layer.final_layer_norm)
        return graph.finish(states, *written)


def compile_head(
    head: Any, pieces: Tensor, backbone: bytes, run_sample: Callable[[], object]
) -> Callable[[Tensor], Tensor]:
    """A function from states [..., W] to the logits of `pieces`."""

    def convert() -> bytes:
        graph = Graph(head, run_sample)
        return graph.finish(*graph.products(graph.input(), head, [head.weight[pieces]]))

    program = Program("the editor's output layer", backbone, [pieces], convert)
    return lambda states: torch.from_numpy(*program(states.contiguous().numpy()))


def _placed(stack: Any, embeddings: Tensor, start: int) -> np.ndarray:
    positions = stack.embed_positions.weight[stack.embed_positions.offset + start :][: embeddings.shape[1]]
    return stack.layernorm_embedding(embeddings + positions).numpy()
