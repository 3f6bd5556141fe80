"""Keeps the sentences of labelled documents that carry the label themselves.

Most of a review is plot or circumstance. A discriminator that is taught every sentence under its
document's label, briefly enough not to learn them by heart, is sure only of the ones with an opinion.
"""

from dataclasses import replace

import torch

from amsf.devices import mixed_precision
from amsf.paper.networks import Networks
from amsf.paper.scoring import margins, toward
from amsf.paper.train_discriminator import train_discriminator
from amsf.paper.vocabulary import frequent_words
from amsf.text.sentences import Sentence
from amsf.training.corpus import MIN_SENTENCES, Corpus
from amsf.training.loop import Phase
from amsf.training.settings import Settings

_KEPT_SHARE = 0.33
# Too few words are known for the discriminator to go by the names of films or shops.
_MAX_WORDS = 5000


def sieve(phase: Phase, corpus: Corpus, settings: Settings) -> Corpus:
    torch.manual_seed(settings.seed)
    words = frequent_words((s for own in corpus.train for s in own), settings.min_word_count, _MAX_WORDS)
    networks = Networks(settings.architecture, words, phase.device).requires_grad_(False)
    train_discriminator(phase, networks, corpus.train, replace(settings.discriminator, epochs=1))

    @torch.no_grad()
    def surest(sentences: list[Sentence], style: int) -> list[Sentence]:
        with mixed_precision(phase.device, training=True):
            own = margins(networks, [tuple(token.key for token in sentence) for sentence in sentences])
        ranked = sorted(range(len(sentences)), key=lambda index: -toward(style, own[index]))
        return [sentences[index] for index in sorted(ranked[: max(MIN_SENTENCES, round(_KEPT_SHARE * len(ranked)))])]

    dev = corpus.dev if corpus.dev_was_given else (surest(corpus.dev[0], 0), surest(corpus.dev[1], 1))
    return replace(corpus, train=(surest(corpus.train[0], 0), surest(corpus.train[1], 1)), dev=dev)
