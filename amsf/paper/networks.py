"""The paper's networks, over one vocabulary and one backbone."""

import copy
from collections.abc import Sequence
from functools import cached_property
from typing import TypeVar

import torch
from torch import Tensor, nn

from amsf.backbones.bert import load_backbone
from amsf.paper.architecture import Architecture
from amsf.paper.discriminator import Discriminator
from amsf.paper.filler import Filler
from amsf.paper.gate import Gate
from amsf.paper.vocabulary import Vocabulary

Part = TypeVar("Part", bound=nn.Module)


class Networks(nn.Module):
    def __init__(self, architecture: Architecture, words: Sequence[str], device: torch.device) -> None:
        super().__init__()
        self.architecture = architecture
        self.device = device
        self.backbone = load_backbone(architecture.backbone, device)
        self.vocabulary = Vocabulary(words, self.backbone)
        self.discriminator = Discriminator(self.vocabulary, architecture.embedding_size, architecture.gru_size)
        self.gate = Gate(self.backbone, architecture.gate)
        self.filler = Filler(self.vocabulary, architecture.filler, architecture.word_correction_size)
        self.to(device).eval()

    @cached_property
    def leans(self) -> list[float]:
        """By word id, the trained discriminator's log-odds of the second style for that word alone."""
        with torch.no_grad(), torch.autocast("cuda" if self.device.type == "cuda" else "cpu", enabled=False):
            words = self.discriminator.word_embeddings()[:, None]
            leans = self.discriminator(words, torch.ones_like(words[..., 0], dtype=torch.bool)).diff()[:, 0]
        return [0.0, *leans[1:].tolist()]  # the unknown word leans neither way

    def lean(self, key: str) -> float:
        return self.leans[self.vocabulary.id_of(key)]

    def with_part(self, name: str, part: nn.Module) -> "Networks":
        """These networks, shared, but for the one called `name`."""
        other = copy.copy(self)
        other._modules = self._modules | {name: part}
        return other

    def copy_of(self, part: Part) -> Part:
        """A copy to train apart, over the same vocabulary and backbone."""
        shared = {id(self.vocabulary): self.vocabulary, id(self.backbone): self.backbone}
        return copy.deepcopy(part, shared | self.backbone.shared_weights)

    def own_weights(self, network: nn.Module) -> dict[str, Tensor]:
        """What training may change in `network`: everything but the backbone's shared tensors."""
        shared = self.backbone.shared_weights
        return {name: weight for name, weight in network.named_parameters() if id(weight) not in shared}
