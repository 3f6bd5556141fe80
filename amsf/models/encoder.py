"""One contextual vector a word, from the backbone with a network's own adapter.

Each encoder is its own tree of modules over the backbone's tensors. No adapter is ever switched,
so threads can share a model.
"""

import copy
from typing import cast

import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor, nn

from amsf.models.architecture import Tuning
from amsf.models.backbone import PAD, Backbone


class Encoder(nn.Module):
    def __init__(self, backbone: Backbone, tuning: Tuning) -> None:
        super().__init__()
        self.backbone = backbone
        self.frozen = tuning.tuned_layers == 0
        self._dropout = tuning.lora_rank is None and not self.frozen
        self.bert = copy.deepcopy(backbone.encoder, memo=dict(backbone.shared_weights))
        layers = cast(nn.ModuleList, self.bert.get_submodule(backbone.layers_path))
        del layers[tuning.depth :]
        tuned = range(len(layers))[max(0, len(layers) - tuning.tuned_layers) :]
        if tuning.lora_rank is None:
            for index in tuned:
                layers[index] = copy.deepcopy(layers[index]).requires_grad_(True)
            if len(tuned) == len(layers):
                self.bert.embeddings = copy.deepcopy(self.bert.get_submodule("embeddings")).requires_grad_(True)
        elif tuned:
            targets = [
                f"{backbone.layers_path}.{index}.{name}"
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

    def forward(self, pieces: Tensor) -> Tensor:
        """[B, T, P] piece ids → [B, T, width], each word the mean of its pieces' states."""
        real = pieces != PAD
        lengths = real.sum((1, 2))
        positions = torch.arange(int(lengths.max()) + 2, device=pieces.device)
        inside = (positions > 0) & (positions <= lengths[:, None])  # [B, L], between [CLS] and [SEP]
        ids = torch.where(positions == lengths[:, None] + 1, self.backbone.end_id, PAD)
        ids[:, 0] = self.backbone.start_id
        ids[inside] = pieces[real]
        states = self.bert(input_ids=ids, attention_mask=ids != PAD).last_hidden_state

        counts = real.sum(2, keepdim=True)  # [B, T, 1]
        ends = counts.cumsum(1)
        pooling = ((positions > ends - counts) & (positions <= ends)) / counts.clamp(min=1)  # [B, T, L]
        return torch.bmm(pooling.to(states.dtype), states)
