"""The scores of one system's outputs, each with a bootstrap interval."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex
from sacrebleu.metrics import BLEU, CHRF

from amsf.evaluation.fluency import NgramModel
from amsf.evaluation.judge import Judge
from amsf.text.tokens import Kind, tokenize

# An output passes `joint` if it has the target style, and meets both of these.
MIN_CHRF = 50.0
MAX_LOSS_RISE = 0.5
RESAMPLES = 1000

_LOOSE_CLITIC = regex.compile(r"(?<=\w)(?: ?(n) ?(') ?(t)| ?(') ?(s|m|re|ve|ll|d))\b")


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float  # the 95% interval
    high: float
    p: float | None = None  # two-sided, of a paired bootstrap test against the first system


@dataclass(frozen=True)
class TestSet:
    """Both directions together; every text is in the form that `plain` gives."""

    styles: tuple[str, str]
    sources: list[str]
    targets: list[int]
    references: list[list[str]]  # each lines up with the sources


def plain(text: str) -> str:
    """One spelling for every system's habits of case, spacing and numbers, which no score should reward."""
    text = regex.sub(r"_ ?num ?_", "0", text.lower().replace("’", "'").replace("<br />", " "))
    text = _LOOSE_CLITIC.sub(lambda match: "".join(filter(None, match.groups())), text)
    spelt = {Kind.NUMBER: "0", Kind.LITERAL: None}
    return " ".join(spelt.get(token.kind, token.key) or token.text.replace(" ", "") for token in tokenize(text))


def score(test: TestSet, outputs: Sequence[str], judge: Judge, ngrams: NgramModel | None) -> dict[str, np.ndarray]:
    """Each score on the test set, and then on resamples that are the same for every system.

    Percentages, but for perplexity. A score that cannot be had is left out.
    """
    count = len(outputs)
    draws = resamples(count)

    def percent(flags: np.ndarray, among: np.ndarray | None = None) -> np.ndarray:
        weights = draws if among is None else draws * among
        return 100 * (weights @ flags) / np.maximum(weights.sum(1), 1)

    targets = np.array(test.targets)
    on_target = np.array(judge.styles(outputs)) == targets
    chrf = CHRF()
    pairs = list(zip(outputs, test.sources, strict=True))
    passes = on_target & np.array([chrf.sentence_score(output, [source]).score >= MIN_CHRF for output, source in pairs])
    values = {"accuracy": percent(on_target)}
    values |= {
        f"accuracy_to_{name}": percent(on_target, targets == style)
        for style, name in enumerate(test.styles)
        if style in test.targets
    }
    values["bleu"] = _bleu(outputs, [test.sources], draws)
    if test.references:
        values["reference_bleu"] = _bleu(outputs, test.references, draws)
    values["g_mean"] = np.sqrt(values["accuracy"] * values["bleu"])
    if ngrams:
        losses = np.array([ngrams.loss(output) for output in outputs])
        passes &= losses - np.array([ngrams.loss(source) for source in test.sources]) <= MAX_LOSS_RISE
        values["perplexity"] = np.exp(draws @ losses / count)
    values["joint"] = percent(passes)
    values["unchanged"] = percent(np.array([output == source for output, source in pairs]))
    return values


def estimate(values: np.ndarray, rival: np.ndarray | None = None, digits: int = 2) -> Estimate:
    """`values` holds a measure and then its resamples, and `rival` another system's on the same resamples."""
    value, low, high = (round(float(number), digits) for number in (values[0], *np.percentile(values[1:], [2.5, 97.5])))
    if rival is None:
        return Estimate(value, low, high)
    gains = (values - rival)[1:]
    rarer_side = min((gains <= 0).sum(), (gains >= 0).sum())
    return Estimate(value, low, high, round(min(1.0, 2 * float(rarer_side + 1) / (len(gains) + 1)), 3))


def resamples(count: int) -> np.ndarray:
    """[1 + RESAMPLES, count]. Row 0 is the sample itself; each other row says how often a resample drew each item."""
    return np.vstack([np.ones(count), np.random.default_rng(0).multinomial(count, np.ones(count) / count, RESAMPLES)])


def bleu_signature(reference_count: int) -> str:
    bleu = BLEU(force=True)
    bleu.corpus_score(["a"], [["a"]] * reference_count)
    return str(bleu.get_signature())


def _bleu(outputs: Sequence[str], references: Sequence[Sequence[str]], draws: np.ndarray) -> np.ndarray:
    """Corpus BLEU of each resample, from the sentences' n-gram counts."""
    bleu = BLEU(effective_order=True)
    sentences = (bleu.sentence_score(output, own) for output, *own in zip(outputs, *references, strict=True))
    totals = (draws @ np.array([[*s.counts, *s.totals, s.sys_len, s.ref_len] for s in sentences])).astype(int).tolist()
    return np.array([BLEU.compute_bleu(t[:4], t[4:8], t[8], t[9], smooth_method="exp").score for t in totals])
