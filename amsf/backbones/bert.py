"""The pretrained masked language model, loaded once and shared by every gate and filler."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import torch
from torch import Tensor, nn
from torch.nn import functional

from amsf.backbones.pretrained import load_pretrained, weights_digest
from amsf.errors import AMSFError
from amsf.text.tokens import LITERAL_KEY, NUMBER_KEY

# With sentences of at most 80 tokens, this keeps every input under BERT's 512 positions.
MAX_PIECES = 6
PAD = 0
# Adapters depend on their backbone's exact weights, so the presets' backbones are loaded at these revisions.
PINNED = {
    "distilbert/distilbert-base-uncased": "12040accade4e8a0f71eabdb258fecc2e7e948be",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
}

# Numbers and links are read as bland words, so that "5" or ".../bad-food" carries no style.
_STAND_INS = {NUMBER_KEY: "3", LITERAL_KEY: "it"}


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


class Backbone:
    """Frozen weights and their tokenizer. Not a module, so that no checkpoint takes it in."""

    def __init__(self, name: str, device: torch.device) -> None:
        self._tokenizer, model = load_pretrained("MaskedLM", name, "backbone", PINNED.get(name), dtype=torch.float32)
        if model.config.model_type not in FAMILIES or getattr(model.config, "hidden_act", "gelu") != "gelu":
            raise AMSFError(f"The backbone {name!r} is a {model.config.model_type}; use a BERT or a DistilBERT.")
        model.requires_grad_(False).eval().to(device)
        if device.type == "cpu":
            model.set_attn_implementation("eager")  # the fused kernel is slow on short sentences
        self.family = FAMILIES[model.config.model_type]
        self.heads: int = model.config.num_attention_heads
        self.device = device
        self.encoder: nn.Module = model.base_model
        self.digest = weights_digest(model)
        self.output_transform = nn.Sequential(*map(model.get_submodule, self.family.output_transform))
        self.piece_embeddings: Tensor = model.get_input_embeddings().weight
        self.width: int = self.piece_embeddings.shape[1]
        self.start_id: int = self._tokenizer.cls_token_id
        self.end_id: int = self._tokenizer.sep_token_id
        self.mask_id: int = self._tokenizer.mask_token_id
        self.shared_weights = {id(weight): weight for weight in model.parameters()}
        self._pieces_of = lru_cache(maxsize=100_000)(self._split)

    def _split(self, key: str) -> tuple[int, ...]:
        text = _STAND_INS.get(key, key)[:100].encode(errors="replace").decode()  # JSON can carry half an emoji
        ids = self._tokenizer.backend_tokenizer.encode(text, add_special_tokens=False).ids
        ids = ids[:MAX_PIECES] or [self._tokenizer.unk_token_id]
        return (*ids, *[PAD] * (MAX_PIECES - len(ids)))

    def text_ids(self, text: str) -> Tensor:
        """[1, pieces], with [CLS] and [SEP]."""
        return torch.tensor([self._tokenizer.backend_tokenizer.encode(text).ids], device=self.device)

    def pieces(self, keys: Sequence[str]) -> Tensor:
        """[keys, MAX_PIECES] word-piece ids."""
        return torch.tensor([self._pieces_of(key) for key in keys], device=self.device).view(-1, MAX_PIECES)

    def embed(self, pieces: Tensor) -> Tensor:
        """A word's vector out of context, the mean of its pieces: [..., MAX_PIECES] → [..., width]."""
        flat = functional.embedding_bag(pieces.reshape(-1, MAX_PIECES), self.piece_embeddings, padding_idx=PAD)
        return flat.view(*pieces.shape[:-1], self.width)


load_backbone = cache(Backbone)
