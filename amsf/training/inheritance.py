"""Starts a new model from a trained one, whose vocabulary may be another.

Shapes: V words in the parent's vocabulary, N in the child's, W the backbone's width.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor

from amsf.bundled import bundled_folders
from amsf.checkpoint.config import Config, EditorConfig, read_config
from amsf.checkpoint.storage import EDITOR_FILE, editor_file, load_networks, locate
from amsf.checkpoint.weights import load_weights
from amsf.editor.decoder import EditorDecoder
from amsf.editor.network import Editor
from amsf.editor.trust import DEFAULT_WEIGHTS
from amsf.errors import AMSFError
from amsf.paper.architecture import Architecture
from amsf.paper.networks import Networks
from amsf.paper.train_discriminator import discriminator_accuracy
from amsf.training.corpus import Corpus
from amsf.training.settings import Settings

# The weights that have a row for each word.
_BY_WORD = ("learnt.weight", "correction.weight", "correction.bias")
_RIDGE = 0.1
# A bundled model whose discriminator is right this often, one way round or the other, has much the same styles.
_SAME_STYLES_ACCURACY = 0.7


@dataclass(frozen=True)
class Parent:
    folder: Path
    config: Config
    networks: Networks

    @classmethod
    def load(cls, name: str, device: torch.device) -> "Parent":
        config = read_config(folder := locate(name))
        return cls(folder, config, load_networks(folder, config, device))


def load_parent(settings: Settings, device: torch.device) -> Parent | None:
    if settings.parent is None:
        if settings.only:
            raise AMSFError("--only keeps a model's other networks, so it needs --from.")
        return None
    parent = Parent.load(settings.parent, device)
    editor = parent.config.editor
    other_editor = isinstance(editor, EditorConfig) and editor.shape.network != settings.editor_shape.network
    if other_editor or _sizes(parent.config.architecture) != _sizes(settings.architecture):
        raise AMSFError(f"A model that starts from {settings.parent} must keep its architecture's sizes.")
    return parent


def _sizes(architecture: Architecture) -> Architecture:
    gate = replace(architecture.gate, alpha_slope=0, cut=0, neutral_cut=0, neutral_slope=0)
    return replace(architecture, gate=gate, keeps_meaning=False, auto_margin=0)


def starting_editor(
    corpus: Corpus, settings: Settings, parent: Parent | None, device: torch.device
) -> tuple[EditorDecoder, str | None]:
    """The parent's editor, or else a bundled one for much the same styles, or else a new one; and whose it is."""
    torch.manual_seed(settings.seed)
    editor = Editor(settings.editor_shape, settings.architecture.keeps_meaning, device)
    if parent and isinstance(parent.config.editor, EditorConfig):
        load_weights(editor.stored_weights(), editor_file(parent.folder))
        return EditorDecoder(editor, parent.config.editor.trust_weights), settings.parent

    configs, accuracies, network = {}, {}, settings.editor_shape.network
    for name, folder in bundled_folders().items() if settings.bundled_start else ():
        config = read_config(folder).editor
        if isinstance(config, EditorConfig) and config.shape.network == network and not config.shared_with:
            configs[name], accuracies[name] = (
                config,
                discriminator_accuracy(Parent.load(name, device).networks, corpus.dev),
            )
    alike = [name for name, accuracy in accuracies.items() if max(accuracy, 1 - accuracy) >= _SAME_STYLES_ACCURACY]
    if not alike:
        return EditorDecoder(editor, DEFAULT_WEIGHTS), None
    name = max(alike, key=lambda name: abs(accuracies[name] - 0.5))
    load_weights(editor.stored_weights(), locate(name) / EDITOR_FILE)
    if accuracies[name] < 0.5:
        editor.swap_styles()
    return EditorDecoder(editor, configs[name].trust_weights), name


@torch.no_grad()
def inherit(child: Networks, parent: Networks, but: Collection[str]) -> None:
    """`but` names the networks that start afresh."""
    old, new = parent.vocabulary, child.vocabulary
    known = torch.tensor([word in old for word in new.words], device=child.device)
    rows = torch.tensor([old.id_of(word) for word in new.words], device=child.device)
    inherited = parent.own_weights(parent)
    for name, weight in child.own_weights(child).items():
        if name.partition(".")[0] in but:
            continue
        if name.endswith(_BY_WORD) and new.words != old.words:
            weight.copy_(_guess(inherited[name], old.embeddings, new.embeddings))
            weight[known] = inherited[name][rows[known]]
        else:
            weight.copy_(inherited[name])


def _guess(by_word: Tensor, old: Tensor, new: Tensor) -> Tensor:
    """Rows [N, ...] for the child's words, by regressing `by_word` [V, ...] on the backbone's embeddings [V, W]."""
    centre, mean = old.mean(0), by_word.mean(0)
    gram = (old - centre).T @ (old - centre) + _RIDGE * torch.eye(len(centre), device=centre.device)
    return mean + (new - centre) @ torch.linalg.solve(gram, (old - centre).T @ (by_word - mean))
