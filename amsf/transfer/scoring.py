"""The two small networks' verdicts on many short sequences of token keys."""

from collections.abc import Callable, Sequence, Sized
from typing import TypeVar

import torch
from torch import Tensor

from amsf.models.networks import Networks
from amsf.models.vocabulary import UNKNOWN
from amsf.text.negation import negated_predicates

Keys = tuple[str, ...]
Value = TypeVar("Value")

TELLING_LEAN = 1.5  # a word that leans this far, alone, speaks for a style
_BATCH_TOKENS = 1024
_SURE_COUNTERPART = 0.4
# The language model scores "some unknown word"; any one of them is far less likely than that.
_UNKNOWN_WORD_LOG_SHARE = -6.0


def toward(target: int, margin: float) -> float:
    """The log-odds of `target`, from a margin."""
    return margin if target else -margin


def in_batches(sequences: Sequence[Sized], run: Callable[[list[int]], Sequence[Value]]) -> list[Value]:
    """Calls `run` on the indices of sequences of like length, and returns its values in the order given."""
    values: dict[int, Value] = {}
    waiting = sorted(range(len(sequences)), key=lambda index: len(sequences[index]))
    while waiting:
        size = max(1, _BATCH_TOKENS // max(4, len(sequences[waiting[-1]])))
        indices = waiting[-size:]
        del waiting[-size:]
        values.update(zip(indices, run(indices), strict=True))
    return [values[index] for index in range(len(sequences))]


def margins(networks: Networks, sequences: Sequence[Keys]) -> list[float]:
    """The discriminator's log-odds of the second style over the first; 0 for an empty sequence."""
    plain = {keys: _without_litotes(networks, keys) for keys in dict.fromkeys(sequences) if keys}
    distinct = list(dict.fromkeys(plain.values()))
    rows = {key: row for row, key in enumerate(dict.fromkeys(key for keys in distinct for key in keys))}
    embeddings = networks.discriminator.embed_keys(list(rows)) if rows else torch.empty(0)

    def run(indices: list[int]) -> list[float]:
        ids, present = _padded([[rows[key] for key in distinct[index]] for index in indices], networks.device)
        return networks.discriminator(embeddings[ids], present).float().diff()[:, 0].tolist()

    margin_of = dict(zip(distinct, in_batches(distinct, run), strict=True))
    return [margin_of[plain[keys]] if keys else 0.0 for keys in sequences]


def _without_litotes(networks: Networks, keys: Keys) -> Keys:
    """Reads "not bad" as "good". The discriminator adds up the two words, where a reader cancels them."""
    for start, end, verb in reversed(list(negated_predicates(keys))):
        if opposite := sure_opposite(networks, keys[end - 1]):
            keys = (*keys[:start], *verb, opposite, *keys[end:])
    return keys


def sure_opposite(networks: Networks, word: str) -> str | None:
    vocabulary = networks.vocabulary
    # A verb is left out, since "do not waste your time" is no praise.
    if networks.architecture.keeps_meaning or vocabulary.forms.get(word) == "base":
        return None
    lean = networks.lean(word)
    opposite, probability = next(iter(networks.counterparts.of(int(lean < 0), vocabulary.id_of(word)).items()))
    return (
        vocabulary.words[opposite] if probability > _SURE_COUNTERPART and lean * networks.leans[opposite] < 0 else None
    )


def fluencies(networks: Networks, sentences: Sequence[Keys], styles: Sequence[int]) -> list[float]:
    """Each sentence's log-probability in its style."""
    id_of = networks.vocabulary.id_of

    def run(indices: list[int]) -> list[float]:
        words, present = _padded([[id_of(key) for key in sentences[index]] for index in indices], networks.device)
        scores = networks.language_model(words, present, words.new_tensor([styles[index] for index in indices]))
        return (scores.sum(1) + _UNKNOWN_WORD_LOG_SHARE * (present & (words == UNKNOWN)).sum(1)).tolist()

    return in_batches(sentences, run)


def _padded(rows: list[list[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    length = max(map(len, rows))
    ids = torch.tensor([row + [-1] * (length - len(row)) for row in rows], dtype=torch.long, device=device)
    return ids.clamp(min=0), ids >= 0
