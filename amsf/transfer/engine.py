"""The steps of a transfer, apart, so that the app can read a text once and mask it at many α."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

import torch

from amsf.checkpoint.config import read_config
from amsf.checkpoint.format1_editor import Tagger
from amsf.checkpoint.storage import Origin, load_editor, load_networks, locate, weights_hash
from amsf.checkpoint.variants import as_variant
from amsf.devices import choose_device, mixed_precision, one_thread_if_needed
from amsf.editor.decoder import EditorDecoder
from amsf.paper import decoder as paper_decoder
from amsf.paper.encoder import finish_encoders
from amsf.paper.masking import Plan, plan_text, widened
from amsf.paper.networks import Networks
from amsf.paper.reading import Reading, read_texts
from amsf.paper.rewrite import Rewrite, avoiding
from amsf.results import Result
from amsf.transfer.assembly import assemble
from amsf.transfer.options import DECODERS, Options, Styles, check_overrides

Overrides = Mapping[int, str | None] | None


# A chunk bounds memory. In a batch job it is also the unit of progress, of cancelling, and of what a kill loses.
_CHUNK_TEXTS, _CHUNK_CHARACTERS = 256, 16_000

Item = TypeVar("Item")


def chunks(items: Iterable[Item], length: Callable[[Item], int]) -> Iterator[list[Item]]:
    """As many at a time as `Engine.transfer` should be given."""
    chunk: list[Item] = []
    characters = 0
    for item in items:
        chunk.append(item)
        characters += length(item)
        if len(chunk) == _CHUNK_TEXTS or characters >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


class Engine:
    def __init__(
        self, networks: Networks, editor: EditorDecoder | Tagger | None, styles: Styles, origin: Origin | None = None
    ) -> None:
        self.networks = networks
        self.editor = editor  # without one, the paper's decoder serves for both
        self.styles = styles
        self.origin = origin  # None for a variant, and while the networks are being trained

    @classmethod
    def load(cls, name: str | os.PathLike[str], device: str | None = None, variant: str | None = None) -> "Engine":
        """A variant is of the paper's method, so it has no editor."""
        folder = locate(name).resolve()
        config = read_config(folder)
        with one_thread_if_needed(chosen := choose_device(device)):
            networks = load_networks(folder, config, chosen)
            finish_encoders(networks)
            styles = Styles(config.styles, config.only_target)
            if variant is not None:
                return cls(as_variant(folder, networks, variant), None, styles)
            return cls(networks, load_editor(folder, config, networks), styles, Origin(folder, weights_hash(folder)))

    @property
    def decoders(self) -> tuple[str, ...]:
        return DECODERS if self.editor else ("paper",)

    def transfer(self, texts: Sequence[str], options: Options) -> list[Result]:
        """Texts that repeat are done once."""
        distinct = list(dict.fromkeys(texts))
        results = dict(zip(distinct, self.rewrite(self.read(distinct), options), strict=True))
        return [results[text] for text in texts]

    def transfer_each(self, texts: Sequence[str], targets: Sequence[int | None], options: Options) -> list[Result]:
        """With a target for each text."""
        results: dict[int, Result] = {}
        for target in dict.fromkeys(targets):
            own = [index for index, wanted in enumerate(targets) if wanted == target]
            rewritten = self.transfer([texts[index] for index in own], replace(options, target=target))
            results.update(zip(own, rewritten, strict=True))
        return [results[index] for index in range(len(texts))]

    def read(self, texts: Sequence[str]) -> list[Reading]:
        with self._inference():
            return read_texts(self.networks, texts)

    def targets(self, readings: Sequence[Reading], options: Options) -> list[int]:
        """One for each text, so that all of its sentences turn the same way."""
        if options.target is not None:
            return [options.target] * len(readings)
        if editor := self._editor_for(options):
            with self._inference():
                return editor.targets(readings)
        return [int(reading.margin <= 0) for reading in readings]

    def plan(self, reading: Reading, target: int | None, options: Options, overrides: Overrides = None) -> list[Plan]:
        """Runs no network."""
        gate, word_count = self.networks.gate, sum(sentence.word_count for sentence in reading.sentences)
        plans = plan_text(gate, reading, target, options.keep, check_overrides(overrides, word_count))
        return [widened(gate, plan) for plan in plans] if self._editor_for(options) else plans

    def rewrite(self, readings: Sequence[Reading], options: Options, overrides: Overrides = None) -> list[Result]:
        targets = self.targets(readings, options)
        plans = [self.plan(r, target, options, overrides) for r, target in zip(readings, targets, strict=True)]
        found: list[list[Result]] = [[] for _ in readings]
        unfinished = list(range(len(readings)))
        for _ in range(options.n):
            decoded = self._decode([plans[index] for index in unfinished], options)
            for index, rewrites in zip(list(unfinished), decoded, strict=True):
                row, target = plans[index], targets[index]
                result = assemble(readings[index], row, rewrites, target, self.styles.names[target], options)
                plans[index] = [avoiding(plan, rewrites.get(number)) for number, plan in enumerate(row)]
                # A rewrite that brings in no new word is no alternative, and the next would be the same.
                new = any(after.avoided != before.avoided for before, after in zip(row, plans[index], strict=True))
                if new or not found[index]:
                    found[index].append(result)
                if not new:
                    unfinished.remove(index)
        return [replace(best, alternatives=tuple(sorted(rest, key=lambda r: -r.trust))) for best, *rest in found]

    def _decode(self, plans: Sequence[Sequence[Plan]], options: Options) -> list[dict[int, Rewrite]]:
        """For each text, by sentence number."""
        # The editor reads every sentence, since the gate misses some opinions, and ratings and emoji have no gate.
        reads_all = self._editor_for(options) is not None
        work = [[n for n, plan in enumerate(row) if reads_all or plan.entries or plan.overrides] for row in plans]
        flat = [row[number] for row, numbers in zip(plans, work, strict=True) for number in numbers]
        decode = self.editor.decode if self.editor and options.decoder == "editor" else paper_decoder.decode
        with self._inference():
            rewrites = iter(decode(self.networks, flat, options.alpha, options.top_k))
        return [{number: next(rewrites) for number in numbers} for numbers in work]

    def _editor_for(self, options: Options) -> EditorDecoder | None:
        """None where the decoder only fills the gate's masks: the paper's, and format 1's editor."""
        return self.editor if options.decoder == "editor" and isinstance(self.editor, EditorDecoder) else None

    @contextmanager
    def _inference(self) -> Iterator[None]:
        device = self.networks.device
        with one_thread_if_needed(device), torch.inference_mode(), mixed_precision(device, training=False):
            yield
