"""One contextual vector a word, from the backbone with a network's own adapter.

Each encoder is its own tree of modules over the backbone's tensors. No adapter is ever switched,
so threads can share a model.

Shapes: B sentences, T tokens, P pieces a token, L pieces in the longest sentence, W the backbone's width.
"""

import copy
from collections.abc import Callable
from typing import cast

import torch
from torch import Tensor, nn

from amsf.backbones.adapters import add_adapters, merge_adapters
from amsf.backbones.bert import PAD, Backbone
from amsf.cancelling import stop_if_cancelled
from amsf.paper.architecture import Tuning
from amsf.runtime.bert import compile_layers
from amsf.runtime.program import runtime_serves


class Encoder(nn.Module):
    def __init__(self, backbone: Backbone, tuning: Tuning) -> None:
        super().__init__()
        self.backbone = backbone
        self._dropout = tuning.lora_rank is None and tuning.tuned_layers > 0
        self.bert = copy.deepcopy(backbone.encoder, memo=dict(backbone.shared_weights))
        layers = cast(nn.ModuleList, self.bert.get_submodule(backbone.family.layers))
        del layers[tuning.depth :]
        tuned = range(len(layers))[max(0, len(layers) - tuning.tuned_layers) :]
        self._untouched, self._tuned = range(len(layers) - len(tuned)), tuned
        self._compiled: dict[range, Callable[[Tensor, Tensor], Tensor]] = {}
        if tuning.lora_rank is None:
            for index in tuned:
                layers[index] = copy.deepcopy(layers[index]).requires_grad_(True)
            if len(tuned) == len(layers):
                self.bert.embeddings = copy.deepcopy(self.bert.get_submodule("embeddings")).requires_grad_(True)
        elif tuned:
            targets = [
                f"{backbone.family.layers}.{index}.{name}"
                for index in tuned
                for name, module in layers[index].named_modules()
                if isinstance(module, nn.Linear)
            ]
            add_adapters(self.bert, tuning.lora_rank, targets)

    def train(self, mode: bool = True) -> "Encoder":
        # Small adapters do not overfit in a few epochs, and dropout is slow on a CPU.
        super().train(mode and self._dropout)
        return self

    def finish(self) -> None:
        """Makes the encoder fast. It can then be neither trained nor saved."""
        if not runtime_serves(self.backbone.device):
            merge_adapters(self.bert)
            return
        for numbers in filter(None, (self._untouched, self._tuned)):
            self._compiled[numbers] = compile_layers(self.backbone, self.bert, numbers)

    def trunk(self, pieces: Tensor) -> Tensor:
        """[B, L, W] after the layers that are not tuned, from which any encoder of this shape can carry on."""
        ids, _ = self._ids(pieces)
        return self._run(self.bert.get_submodule("embeddings")(input_ids=ids), ids != PAD, self._untouched)

    def forward(self, pieces: Tensor, trunk: Tensor | None = None) -> Tensor:
        """[B, T, P] piece ids → [B, T, W], each word the mean of its pieces' states."""
        ids, inside = self._ids(pieces)
        states = self._run(self.trunk(pieces) if trunk is None else trunk, ids != PAD, self._tuned)[inside]
        counts = (pieces != PAD).sum(2).flatten()
        words = torch.repeat_interleave(counts)  # for each piece between [CLS] and [SEP], its word among B·T
        pooled = states.new_zeros(len(counts), states.shape[1]).index_add(0, words, states / counts[words, None])
        return pooled.view(*pieces.shape[:2], -1)

    def _ids(self, pieces: Tensor) -> tuple[Tensor, Tensor]:
        """Each sentence's pieces in a row [B, L], and which of them lie between [CLS] and [SEP]."""
        real = pieces != PAD
        lengths = real.sum((1, 2))
        positions = torch.arange(int(lengths.max()) + 2, device=pieces.device)
        inside = (positions > 0) & (positions <= lengths[:, None])
        ids = torch.where(positions == lengths[:, None] + 1, self.backbone.end_id, PAD)
        ids[:, 0] = self.backbone.start_id
        ids[inside] = pieces[real]
        return ids, inside

    def _run(self, states: Tensor, real: Tensor, numbers: range) -> Tensor:
        if numbers in self._compiled:
            return self._compiled[numbers](states, real)
        stop_if_cancelled()
        bias = states.new_zeros(real.shape).masked_fill(~real, -1e4)[:, None, None]
        for number in numbers:
            states = self.bert.get_submodule(f"{self.backbone.family.layers}.{number}")(states, attention_mask=bias)
        return states


def finish_encoders(network: nn.Module) -> None:
    for encoder in [module for module in network.modules() if isinstance(module, Encoder)]:
        encoder.finish()
