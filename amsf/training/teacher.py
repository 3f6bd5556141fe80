"""A pretrained language model that training consults. It is not part of a checkpoint, nor of transfer."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from transformers import AutoModelForCausalLM

from amsf.devices import half_precision
from amsf.models.int8 import SAMPLE_TEXTS, int8_available, use_int8
from amsf.models.pretrained import load_pretrained

_TREE_NODES = 128
_TREES_AT_ONCE = 6


class Teacher:
    def __init__(self, name: str, device: torch.device) -> None:
        dtype = half_precision(device, training=True) or torch.float32
        self._tokenizer, self._model = load_pretrained(
            AutoModelForCausalLM, name, "teacher", dtype=dtype, attn_implementation="eager"
        )
        self._model.to(device).eval()
        self._device = device
        if dtype == torch.float32 and int8_available(device):
            # In int8 this layer would add half again to the error of a sentence's log-probability.
            use_int8(self._model, lambda: self.log_probabilities(SAMPLE_TEXTS), except_names=("down_proj",))

    def pieces(self, texts: Sequence[str]) -> list[list[int]]:
        return self._tokenizer(list(texts), add_special_tokens=False).input_ids

    def log_probabilities(self, texts: Sequence[str]) -> list[tuple[float, int]]:
        """Each text's log-probability, and its length in pieces. Neighbours that start alike share the work."""
        sequences = self.pieces(texts)
        totals: list[float] = []
        for states, paths in self._packs([pieces[:-1] for pieces in sequences]):
            table = self._predict(states)
            for path in paths:
                totals.append(table[path, sequences[len(totals)]].sum().item())
        return list(zip(totals, map(len, sequences), strict=True))

    def next_pieces(self, prompts: Sequence[str]) -> Iterator[Tensor]:
        """Log-probabilities of the piece after each prompt, some prompts at a time: [prompts, pieces]."""
        for states, paths in self._packs(self.pieces(prompts)):
            yield self._predict(states[[path[-1] for path in paths]])

    @torch.no_grad()
    def _predict(self, states: Tensor) -> Tensor:
        return self._model.get_output_embeddings()(states).log_softmax(-1, dtype=torch.float32)

    def _packs(self, sequences: Sequence[list[int]]) -> Iterator[tuple[Tensor, list[list[int]]]]:
        """Runs sequences as prefix trees. Yields a tree's states, and each sequence's nodes from the root."""
        size = max(_TREE_NODES, 1 + max(map(len, sequences), default=0))
        trees: list[_Tree] = []
        for sequence in sequences:
            if not trees or len(trees[-1].nodes) + len(sequence) >= size:
                trees.append(_Tree())
            trees[-1].add(sequence)
        for start in range(0, len(trees), _TREES_AT_ONCE):
            some = trees[start : start + _TREES_AT_ONCE]
            for tree, states in zip(some, self._run(some, size), strict=True):
                yield states, tree.paths

    @torch.no_grad()
    def _run(self, trees: Sequence["_Tree"], size: int) -> Tensor:
        """[trees, size, width]. A node sees its ancestors and no other branch."""
        ids = torch.full((len(trees), size), self._tokenizer.bos_token_id)
        sees = torch.eye(size, dtype=torch.bool).repeat(len(trees), 1, 1).numpy()
        for row, tree in enumerate(trees):
            ids[row, 1 : len(tree.nodes) + 1] = torch.tensor([piece for _, piece in tree.nodes], dtype=torch.long)
            for (parent, _), node in tree.nodes.items():
                sees[row, node] |= sees[row, parent]
        visible = torch.from_numpy(sees).to(self._device)
        mask = torch.zeros_like(visible, dtype=self._model.dtype).masked_fill(~visible, -torch.inf)
        with torch.autocast(self._device.type, enabled=False):
            output = self._model.base_model(
                ids.to(self._device), attention_mask=mask[:, None], position_ids=visible.sum(2) - 1, use_cache=False
            )
        return output.last_hidden_state


class _Tree:
    def __init__(self) -> None:
        self.nodes: dict[tuple[int, int], int] = {}  # (parent, piece) → node; node 0 opens the text
        self.paths: list[list[int]] = []

    def add(self, pieces: list[int]) -> None:
        path = [0]
        for piece in pieces:
            path.append(self.nodes.setdefault((path[-1], piece), len(self.nodes) + 1))
        self.paths.append(path)
