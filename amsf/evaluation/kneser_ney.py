"""Estimates an interpolated modified Kneser-Ney model and writes it as ARPA, as KenLM's `lmplz` does.

The kenlm package scores such files but has nothing to build them with.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

Gram = tuple[str, ...]

START, END, UNKNOWN = "<s>", "</s>", "<unk>"
# For a corpus too small or too regular to estimate them from; `lmplz --discount_fallback` uses the same.
_FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)


def arpa_lines(sentences: Iterable[Sequence[str]], order: int) -> Iterator[str]:
    counts = _adjusted_counts(sentences, order)
    counts[0][(UNKNOWN,)] += 0
    yield "\\data\\\n"
    for size, grams in enumerate(counts, 1):
        yield f"ngram {size}={len(grams) + (size == 1)}\n"

    lower: dict[Gram, float] = {(): 1 / len(counts[0])}
    shares, backoffs = _discounted(counts[0])
    for size in range(1, order + 1):
        probabilities = {gram: share + backoffs[gram[:-1]] * lower[gram[1:]] for gram, share in shares.items()}
        shares, backoffs = _discounted(counts[size]) if size < order else ({}, {})
        yield f"\n\\{size}-grams:\n"
        if size == 1:
            yield f"0\t{START}\t{math.log10(backoffs.get((START,), 1)):.6f}\n"
        for gram, probability in probabilities.items():
            backoff = f"\t{math.log10(backoffs.get(gram, 1)):.6f}" if size < order else ""
            yield f"{math.log10(probability):.6f}\t{' '.join(gram)}{backoff}\n"
        lower = probabilities
    yield "\n\\end\\\n"


def _adjusted_counts(sentences: Iterable[Sequence[str]], order: int) -> list[Counter[Gram]]:
    """By size. The longest n-grams, and those that open a sentence, count their uses; the rest, their contexts."""
    counts: list[Counter[Gram]] = [Counter() for _ in range(order)]
    for sentence in sentences:
        words = (START, *sentence, END)
        for end in range(2, len(words) + 1):
            gram = words[max(0, end - order) : end]
            counts[len(gram) - 1][gram] += 1
    for size in range(order - 1, 0, -1):
        counts[size - 1].update(gram[1:] for gram in counts[size])
    return counts


def _discounted(counts: Counter[Gram]) -> tuple[dict[Gram, float], dict[Gram, float]]:
    """Each n-gram's discounted share of its context, and what each context has left for shorter ones."""
    discounts = _discounts(Counter(counts.values()))
    totals: dict[Gram, int] = {}
    spare: dict[Gram, float] = {}
    for gram, count in counts.items():
        context = gram[:-1]
        totals[context] = totals.get(context, 0) + count
        spare[context] = spare.get(context, 0.0) + discounts[min(count, 3)]
    shares = {gram: (count - discounts[min(count, 3)]) / totals[gram[:-1]] for gram, count in counts.items()}
    return shares, {context: mass / totals[context] for context, mass in spare.items()}


def _discounts(seen: Counter[int]) -> tuple[float, ...]:
    """For counts of 0, 1, 2 and more, from how many n-grams have each count (Chen and Goodman 1998)."""
    if not all(seen[count] for count in (1, 2, 3)):
        return _FALLBACK_DISCOUNTS
    y = seen[1] / (seen[1] + 2 * seen[2])
    discounts = [count - (count + 1) * y * seen[count + 1] / seen[count] for count in (1, 2, 3)]
    return (0.0, *discounts) if min(discounts) > 0 else _FALLBACK_DISCOUNTS
