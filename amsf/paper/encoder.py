"""One contextual vector a word, from the backbone with a network's own adapter.

Each encoder is its own tree of modules over the backbone's tensors. No adapter is ever switched,
so threads can share a model.

Shapes: B sentences, T tokens, P pieces a token, L pieces in the longest sentence, W the backbone's width.
"""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import cast

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn

from amsf.backbones.bert import PAD, Backbone
from amsf.backbones.int8 import with_update
from amsf.backbones.layers import run_layers
from amsf.cancelling import stop_if_cancelled
from amsf.paper.architecture import Tuning


@dataclass(frozen=True)
class Trunk:
    """The states after layers that no network has tuned, from which any encoder can carry on."""

    depth: int
    sentences: Sequence[Tensor]  # each [its pieces, W], [CLS] and [SEP] included


class Encoder(nn.Module):
    def __init__(self, backbone: Backbone, tuning: Tuning) -> None:
        super().__init__()
        self.backbone = backbone
        self._dropout = tuning.lora_rank is None and tuning.tuned_layers > 0
        self.bert = copy.deepcopy(backbone.encoder, memo=dict(backbone.shared_weights))
        layers = cast(nn.ModuleList, self.bert.get_submodule(backbone.family.layers))
        del layers[tuning.depth :]
        tuned = range(len(layers))[max(0, len(layers) - tuning.tuned_layers) :]
        self._depth = len(layers)
        self.untouched_layers = len(layers) - len(tuned)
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
            rank = tuning.lora_rank
            inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets), self.bert)

    def train(self, mode: bool = True) -> "Encoder":
        # Small adapters do not overfit in a few epochs, and dropout is slow on a CPU.
        super().train(mode and self._dropout)
        return self

    def merge_adapter(self) -> None:
        """Folds the adapter into the layers, which is faster. The encoder can then be neither trained nor saved."""
        for path, module in list(self.bert.named_modules()):
            if isinstance(module, LoraLayer):
                update = partial(module.get_delta_weight, "default")
                self.bert.set_submodule(path, with_update(module.get_base_layer(), update))

    def trunk(self, pieces: Tensor, depth: int) -> Trunk:
        ids, _ = self._ids(pieces)
        real = ids != PAD
        return Trunk(depth, self._run(self._embed(ids), real, range(depth)).split(real.sum(1).tolist()))

    def forward(self, pieces: Tensor, wanted: Tensor | None = None, trunk: Trunk | None = None) -> Tensor:
        """[B, T, P] piece ids → [B, T, W], each word the mean of its pieces' states; 0 where `wanted` [B, T] is not."""
        ids, inside = self._ids(pieces)
        real = ids != PAD
        counts = (pieces != PAD).sum(2).flatten()
        words = torch.repeat_interleave(counts)  # for each piece between [CLS] and [SEP], its word among B·T
        needed = inside[real]
        if wanted is not None:
            own = wanted.flatten()[words]
            needed, words = needed.masked_scatter(needed, own), words[own]

        start = trunk.depth if trunk else 0
        rows = torch.cat(list(trunk.sentences)) if trunk and start else self._embed(ids)
        rows = self._run(rows, real, range(start, self._depth), needed) if start < self._depth else rows[needed]
        pooled = rows.new_zeros(len(counts), rows.shape[1]).index_add(0, words, rows / counts[words, None])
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

    def _embed(self, ids: Tensor) -> Tensor:
        return self.bert.get_submodule("embeddings")(input_ids=ids)[ids != PAD]

    def _run(self, rows: Tensor, real: Tensor, numbers: range, needed: Tensor | None = None) -> Tensor:
        stop_if_cancelled()
        family = self.backbone.family
        layers = [self.bert.get_submodule(f"{family.layers}.{number}") for number in numbers]
        return run_layers(layers, family, self.backbone.heads, rows, real.sum(1), needed)


def merge_adapters(network: nn.Module) -> None:
    for encoder in [module for module in network.modules() if isinstance(module, Encoder)]:
        encoder.merge_adapter()
