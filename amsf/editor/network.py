"""The editor's network: a frozen BART with LoRA adapters, which reads a sentence and writes it again in a style.

The target style is a learnt vector that is added to every input embedding.

Shapes: B sentences, S source pieces, T written pieces, W the width, V pieces in the vocabulary.
"""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from amsf.backbones.adapters import add_adapters, merge_adapters
from amsf.backbones.pretrained import load_pretrained, weights_digest
from amsf.cancelling import stop_if_cancelled
from amsf.editor.output import OutputLayer
from amsf.editor.spelling import Capitals, Spelling, spell
from amsf.errors import AMSFError
from amsf.runtime.bart import CompiledBart, compile_head
from amsf.runtime.graph import SAMPLE_TEXT
from amsf.runtime.program import runtime_serves
from amsf.text.sentences import Sentence

Pieces = Sequence[int]

_ADAPTED_LAYERS = ["q_proj", "v_proj", "out_proj", "fc1", "fc2"]


@dataclass(frozen=True)
class EditorShape:
    backbone: str  # a BART, by Hub id or folder
    revision: str | None  # the adapters depend on its exact weights
    lora_rank: int
    edits_case: bool = False  # otherwise every word keeps the case in which the user typed it

    @property
    def network(self) -> tuple[str, str | None, int]:
        """Editors that agree on this can start from each other's weights."""
        return self.backbone, self.revision, self.lora_rank


@dataclass(frozen=True)
class Encoded:
    states: Tensor  # [B, S, W]
    present: Tensor  # [B, S] false on padding
    targets: Tensor  # [B]

    def __getitem__(self, rows: Any) -> "Encoded":
        return Encoded(self.states[rows], self.present[rows], self.targets[rows])


@cache
def _load_backbone(name: str, revision: str | None, device: torch.device) -> tuple[Any, Any, bytes]:
    tokenizer, model = load_pretrained("Seq2SeqLM", name, "editor's backbone", revision, dtype=torch.float32)
    if model.config.model_type != "bart" or model.config.activation_function != "gelu":
        raise AMSFError(f"The editor's backbone {name!r} is a {model.config.model_type}; use a BART.")
    model.requires_grad_(False).eval().to(device)
    if device.type == "cpu":
        model.set_attn_implementation("eager")  # the fused kernel's backward pass takes a quarter of a bf16 step
    return tokenizer, model, weights_digest(model)


def load_editor_backbone(shape: EditorShape, device: torch.device) -> tuple[Any, Any, bytes]:
    """The tokenizer, the frozen model and its hash, loaded once."""
    return _load_backbone(shape.backbone, shape.revision, device)


class Editor(nn.Module):
    """Each editor is its own tree of modules over the backbone's tensors, so threads and models can share them."""

    def __init__(self, shape: EditorShape, cased: bool, device: torch.device) -> None:
        super().__init__()
        self._shape, self.device = shape, device
        self._capitals = Capitals.ALL if shape.edits_case else Capitals.INITIALS if cased else Capitals.NAMES
        tokenizer, backbone, _ = load_editor_backbone(shape, device)
        self._tokenizer = tokenizer.backend_tokenizer
        self.start_id: int = tokenizer.bos_token_id
        self.end_id: int = tokenizer.eos_token_id
        self._shared = {id(weight): weight for weight in backbone.parameters()}
        self.bart = copy.deepcopy(backbone.model, memo=dict(self._shared))
        self.head = backbone.lm_head
        self._compiled: CompiledBart | None = None
        add_adapters(self.bart, shape.lora_rank, _ADAPTED_LAYERS)
        self.encoder_styles = nn.Parameter(0.01 * torch.randn(2, backbone.config.d_model))
        self.decoder_styles = nn.Parameter(0.01 * torch.randn(2, backbone.config.d_model))
        # The pieces that training met as words, more often than as the start of one. Candidates come from these.
        self.whole_words = torch.zeros(len(self.head.weight), dtype=torch.bool, device=device)
        self.learnt_pieces = torch.zeros_like(self.whole_words)  # those that it wrote in an edit
        # Always in eval mode: adapters this small do not overfit in a few epochs, and dropout is slow on a CPU.
        self.to(device).eval().requires_grad_(False)

    def trained_weights(self) -> dict[str, Tensor]:
        return {name: weight for name, weight in self.named_parameters() if id(weight) not in self._shared}

    def stored_weights(self) -> dict[str, Tensor]:
        return self.trained_weights() | {"whole_words": self.whole_words, "learnt_pieces": self.learnt_pieces}

    @torch.no_grad()
    def swap_styles(self) -> None:
        for styles in (self.encoder_styles, self.decoder_styles):
            styles.copy_(styles.flip(0))

    @cached_property
    def output(self) -> OutputLayer:
        return OutputLayer(self.head.weight, self.learnt_pieces)

    def learn_pieces(self, pieces: Iterable[int]) -> None:
        self.learnt_pieces[list(pieces)] = True
        vars(self).pop("output", None)

    def finish(self) -> None:
        """Makes the editor fast. It can then be neither trained nor saved."""
        if not runtime_serves(self.device):
            merge_adapters(self.bart)
            return
        _, backbone, digest = load_editor_backbone(self._shape, self.device)
        sample = self.padded([[self.start_id, *self.pieces(SAMPLE_TEXT), self.end_id]])
        adapters = [weight for weight in self.bart.parameters() if id(weight) not in self._shared]
        self._compiled = CompiledBart(self.bart, digest, adapters, sample)
        self.output.shortlist_logits = compile_head(self.head, self.output.shortlist, digest, lambda: backbone(sample))

    def spell(self, sentence: Sentence) -> Spelling:
        return spell(sentence, self._capitals)

    def copyable(self, source: Pieces) -> Pieces:
        """The pieces of the source's words, in each case that the editor may give them."""
        if not self._shape.edits_case:
            return source
        text = self.text(source)
        return [*source, *self.pieces(text.lower()), *self.pieces(text.title())]

    def pieces(self, text: str) -> list[int]:
        # JSON can carry half an emoji, which the tokenizer refuses.
        return self._tokenizer.encode(text.encode(errors="replace").decode(), add_special_tokens=False).ids

    def text(self, pieces: Pieces) -> str:
        return self._tokenizer.decode(list(pieces), skip_special_tokens=True)

    def padded(self, rows: Sequence[Pieces], value: int = 0) -> Tensor:
        tensors = [torch.tensor(row, dtype=torch.long) for row in rows]
        return pad_sequence(tensors, batch_first=True, padding_value=value).to(self.device)

    def encode(self, sources: Sequence[Pieces], targets: Sequence[int]) -> Encoded:
        ids = self.padded([[self.start_id, *source, self.end_id] for source in sources], -1)
        present, styles = ids >= 0, ids.new_tensor(targets)
        embeddings = self.bart.encoder.embed_tokens(ids.clamp(min=0)) + self.encoder_styles[styles, None]
        if self._compiled:
            return Encoded(self._compiled.encode(embeddings, present), present, styles)
        states = self.bart.encoder(inputs_embeds=embeddings, attention_mask=present).last_hidden_state
        return Encoded(states, present, styles)

    def decode(self, encoded: Encoded, written: Tensor, cache: Any = None) -> tuple[Tensor, Any]:
        """The states [B, T, W] from which `output` scores the piece after each of `written` [B, T], and the cache.

        A sentence is written after `opening`. Given a cache, `written` holds only the pieces that it lacks.
        """
        embeddings = self.bart.decoder.embed_tokens(written) + self.decoder_styles[encoded.targets, None]
        if self._compiled:
            return self._compiled.decode(embeddings, encoded.states, encoded.present, cache)
        stop_if_cancelled()
        output = self.bart.decoder(
            inputs_embeds=embeddings,
            encoder_hidden_states=encoded.states,
            encoder_attention_mask=encoded.present,
            cache=cache,
            use_cache=not torch.is_grad_enabled(),
        )
        return output.last_hidden_state, output.cache

    @property
    def opening(self) -> list[int]:
        """What BART's decoder was given before each text in pretraining."""
        return [self.end_id, self.start_id]
