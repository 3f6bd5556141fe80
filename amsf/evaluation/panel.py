"""The judges that are fitted on a corpus, and know nothing of any model."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

import regex

from amsf.evaluation.fluency import NgramModel
from amsf.evaluation.judge import Judge
from amsf.evaluation.metrics import plain

STYLISTIC_RATIO = 3.0
# More text makes the judge and the n-gram model slower and little better.
_MAX_CHARACTERS_A_STYLE = 10_000_000
_SENTENCE_END = regex.compile(r"(?<= [.!?]) ")


class Panel:
    """Each judge is fitted when it is first asked for."""

    def __init__(self, corpus: Mapping[str, Sequence[str]]) -> None:
        first, second = corpus
        self.styles = (first, second)
        self._corpus = corpus

    @cached_property
    def _texts(self) -> list[list[str]]:
        samples = (own[:: 1 + sum(map(len, own)) // _MAX_CHARACTERS_A_STYLE] for own in self._corpus.values())
        return [list(map(plain, own)) for own in samples]

    @cached_property
    def judge(self) -> Judge:
        return Judge(self._texts)

    @cached_property
    def ngrams(self) -> NgramModel | None:
        """None without kenlm."""
        try:
            return NgramModel([s for own in self._texts for text in own for s in _SENTENCE_END.split(text) if s])
        except ImportError:
            return None

    @cached_property
    def stylistic_words(self) -> frozenset[str]:
        """Those that are STYLISTIC_RATIO times as frequent in one style as in the other."""
        first, second = (Counter(word for text in own for word in text.split()) for own in self._texts)
        scale = second.total() / first.total()
        ratios = ((word, scale * (first[word] + 1) / (second[word] + 1)) for word in first.keys() | second.keys())
        return frozenset(word for word, ratio in ratios if max(ratio, 1 / ratio) >= STYLISTIC_RATIO)
