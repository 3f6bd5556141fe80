"""Every network of one model, over one vocabulary and one backbone."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from amsf.models.architecture import Architecture
from amsf.models.backbone import load_backbone
from amsf.models.counterparts import Counterparts
from amsf.models.discriminator import Discriminator
from amsf.models.editor import Editor
from amsf.models.encoder import Encoder
from amsf.models.filler import Filler
from amsf.models.gate import Gate
from amsf.models.language import LanguageModel
from amsf.models.vocabulary import Vocabulary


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
        self.language_model = LanguageModel(
            len(words), architecture.language_embedding_size, architecture.language_hidden_size
        )
        self.counterparts = Counterparts(len(words))
        self.editor = Editor(self.vocabulary, architecture)
        self.trunk_depth = min(self.gate.encoder.untouched_layers, self.editor.encoder.untouched_layers)
        self.to(device).eval()

    def merge_adapters(self) -> None:
        for encoder in [module for module in self.modules() if isinstance(module, Encoder)]:
            encoder.merge_adapter()

    def own_weights(self, network: nn.Module) -> dict[str, Tensor]:
        """What training may change in `network`: everything but the backbone's shared tensors."""
        shared = self.backbone.shared_weights
        return {name: weight for name, weight in network.named_parameters() if id(weight) not in shared}
