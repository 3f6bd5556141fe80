"""A model's own rewrites, shown again beside a few new pairs so that their habit does not spread to everything."""

from collections.abc import Sequence

from amsf.pairs.pair import Pair, sentence_pairs
from amsf.results import Status
from amsf.transfer.engine import Engine
from amsf.transfer.options import Options


def rehearsal_pairs(engine: Engine, texts: Sequence[str], taught: Sequence[Pair]) -> list[Pair]:
    """Less those that edit a word which the `taught` pairs edit too, since they might contradict them."""
    results = engine.transfer(texts, Options(engine.styles.target(None), None, "editor", (), top_k=0))
    trusted = (result for result in results if result.status is Status.TRANSFERRED)
    pairs = (p for r in trusted for p in sentence_pairs(r.source, r.text, engine.styles.names.index(r.target)))
    theirs = {word for pair in taught for word in _removed(pair)}
    return [pair for pair in pairs if theirs.isdisjoint(_removed(pair))]


def _removed(pair: Pair) -> set[str]:
    return {token.key for token in pair.source if token.is_word} - {token.key for token in pair.rewrite}
