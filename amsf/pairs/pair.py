"""One sentence and its rewrite."""

from dataclasses import dataclass

from amsf.text.sentences import Sentence, split_sentences
from amsf.text.tokens import tokenize


@dataclass(frozen=True)
class Pair:
    source: Sentence
    rewrite: Sentence
    target: int

    @property
    def changed(self) -> bool:
        return [token.key for token in self.source] != [token.key for token in self.rewrite]


def sentence_pairs(text: str, rewrite: str, target: int) -> list[Pair]:
    """The editor reads a sentence at a time, so a text of several needs a rewrite of as many."""
    sources, rewrites = split_sentences(text), split_sentences(rewrite)
    if len(sources) == len(rewrites):
        return [Pair(source, written, target) for source, written in zip(sources, rewrites, strict=True)]
    return [Pair(sources[0], tuple(tokenize(rewrite)), target)] if len(sources) == 1 else []
