"""The steps of a transfer, apart, so that the app can read a text once and mask it at many α."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

import torch

from amsf.checkpoint import Origin, load_checkpoint, locate, weights_hash
from amsf.devices import choose_device, mixed_precision
from amsf.models.encoder import merge_adapters
from amsf.models.networks import Networks
from amsf.transfer import paper_decoder, search_decoder
from amsf.transfer.assembly import assemble
from amsf.transfer.masking import Plan, plan_text
from amsf.transfer.options import Options, Styles, check_overrides
from amsf.transfer.reading import Reading, read_texts
from amsf.transfer.results import Result

Overrides = Mapping[int, str | None] | None

_DECODERS = {"paper": paper_decoder.decode, "search": search_decoder.decode}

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
    def __init__(self, networks: Networks, styles: Styles, origin: Origin | None = None) -> None:
        self.networks = networks
        self.styles = styles
        self.origin = origin  # None while the networks are being trained

    @classmethod
    def load(cls, name: str | os.PathLike[str], device: str | None = None) -> "Engine":
        folder = locate(name).resolve()
        config, networks = load_checkpoint(folder, choose_device(device))
        merge_adapters(networks)
        return cls(networks, Styles(config.styles, config.only_target), Origin(folder, weights_hash(folder)))

    def transfer(self, texts: Sequence[str], options: Options) -> list[Result]:
        """Texts that repeat are done once."""
        distinct = list(dict.fromkeys(texts))
        results = dict(zip(distinct, self.rewrite(self.read(distinct), options), strict=True))
        return [results[text] for text in texts]

    def read(self, texts: Sequence[str]) -> list[Reading]:
        with torch.inference_mode(), mixed_precision(self.networks.device, training=False):
            return read_texts(self.networks, texts)

    def target(self, reading: Reading, options: Options) -> int:
        return 1 - reading.style if options.target is None else options.target

    def plan(self, reading: Reading, target: int | None, options: Options, overrides: Overrides = None) -> list[Plan]:
        """Runs no network."""
        word_count = sum(sentence.word_count for sentence in reading.sentences)
        return plan_text(self.networks.gate, reading, target, options, check_overrides(overrides, word_count))

    def rewrite(self, readings: Sequence[Reading], options: Options, overrides: Overrides = None) -> list[Result]:
        targets = [self.target(reading, options) for reading in readings]
        plans = [self.plan(r, target, options, overrides) for r, target in zip(readings, targets, strict=True)]
        work = [[number for number, plan in enumerate(own) if plan.entries or plan.overrides] for own in plans]
        flat = [own[number] for own, numbers in zip(plans, work, strict=True) for number in numbers]
        with torch.inference_mode(), mixed_precision(self.networks.device, training=False):
            rewrites = iter(_DECODERS[options.decoder](self.networks, flat, options.alpha, options.top_k))
        return [
            assemble(reading, own, {n: next(rewrites) for n in numbers}, target, self.styles.names[target], options)
            for reading, own, numbers, target in zip(readings, plans, work, targets, strict=True)
        ]
