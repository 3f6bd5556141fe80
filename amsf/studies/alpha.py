"""How α trades content for style (the paper's Table 3 and Figure 2)."""

import math
from collections.abc import Sequence
from dataclasses import replace

from sacrebleu.metrics import BLEU

from amsf.evaluation.metrics import plain
from amsf.paper.reading import Reading
from amsf.progress import Report
from amsf.results import Result
from amsf.studies.material import Material
from amsf.studies.study import Row, Study, percent, verdict
from amsf.studies.subject import Subject, sample_texts
from amsf.transfer.engine import Engine
from amsf.transfer.options import DECODERS, Options

ALPHAS = tuple(step / 20 for step in range(1, 11))
DEFAULT = "AMSF default (editor, α auto)"
PAPER_DEFAULT = "AMSF default (paper, α auto)"
LOOK_AT = "Follow each curve as α grows: more masks should buy accuracy (ACC) and cost content (BLEU)."
TERMS = (
    "The paper decoder writes one word into every mask. The editor is our addition: it rewrites within the masks, "
    "and may leave one as it was."
)
# Those of the paper's Tables 7 and 8.
EXAMPLE_ALPHAS = (0.1, 0.2, 0.3)
_SHOWN = 5
_FLAT_POINTS = 1.0

Setting = tuple[str, float]  # the decoder, and α


def run(subject: Subject, material: Material, report: Report) -> Study:
    engine = subject.engine
    results: dict[Setting, list[Result]] = {}
    default: list[Result] = []
    for target, readings in material.chunks(report):
        default += engine.rewrite(readings, Options(target, None, "editor", (), top_k=0))
        for setting, own in _at_every_alpha(engine, readings, target).items():
            results.setdefault(setting, []).extend(own)

    scorer = _Scorer(material)
    rows = [
        {"decoder": decoder, "alpha": alpha} | scorer.scores([r.text for r in own]) | _mask_shares(material, own)
        for (decoder, alpha), own in results.items()
    ]
    systems = {DEFAULT if engine.editor else PAPER_DEFAULT: [result.text for result in default]} | material.peers
    shown = engine.read((material.shown or sample_texts(subject.folder))[:_SHOWN])
    samples = [
        {"decoder": decoder, "alpha": alpha, "source": result.source, "rewrite": result.text}
        for (decoder, alpha), own in _at_every_alpha(engine, shown, engine.styles.target(None)).items()
        for result in own
    ]
    tables = {
        "rows": rows,
        "systems": [{"system": name} | scorer.scores(texts) for name, texts in systems.items()],
        "samples": samples,
    }
    fluency = (
        "Perplexity is by a 5-gram model of that text."
        if scorer.ngrams
        else "Perplexity needs training text and kenlm."
    )
    return Study("alpha", subject.weights, f"{material.description}. {material.judges} {fluency}", tables)


def finding(study: Study) -> str:
    first, *_, last = (row for row in study.rows if row["decoder"] == "paper")
    trade = last["accuracy"] > first["accuracy"] and last["bleu"] < first["bleu"]
    text = (
        f"The paper's trade-off {verdict(trade)}: from α {first['alpha']:g} to {last['alpha']:g} its decoder goes from "
        f"ACC {first['accuracy']} and BLEU {first['bleu']} to {last['accuracy']} and {last['bleu']}"
    )
    if last["texts_masked"] - first["texts_masked"] < _FLAT_POINTS:
        masked = (
            f"In its Fig. 2(a) more texts get a mask as α grows. Here {last['texts_masked']}% do at every α, "
            "since a sentence with any stylistic word always gets one."
        )
    else:
        masked = (
            f"As in its Fig. 2(a), more texts get a mask: from {first['texts_masked']}% to {last['texts_masked']}%."
        )
    peers = study.tables["systems"][1:]
    if not peers:
        return f"{text}. {masked}"
    above = [peer["system"] for peer in peers if not any(_is_under(peer, study.rows, decoder) for decoder in DECODERS)]
    exceptions = f" ({', '.join(above)} not)" if above else ""
    return (
        f"{text}; its claim that other systems lie under the curve {verdict(not above)}, "
        f"with {len(peers) - len(above)} of {len(peers)} under one of ours{exceptions}. {masked}"
    )


def examples(study: Study) -> list[Row]:
    """The sample sentences as the paper decoder writes them at a few α, each source's together."""
    rows = (row for row in study.tables["samples"] if row["decoder"] == "paper" and row["alpha"] in EXAMPLE_ALPHAS)
    return sorted(rows, key=lambda row: row["source"])


def _is_under(peer: Row, rows: Sequence[Row], decoder: str) -> bool:
    """Whether some point on the decoder's curve has at least the peer's BLEU and ACC."""
    curve = [(row["bleu"], row["accuracy"]) for row in rows if row["decoder"] == decoder]
    between = [
        (a[0] + (b[0] - a[0]) * step / 20, a[1] + (b[1] - a[1]) * step / 20)
        for a, b in zip(curve, curve[1:], strict=False)
        for step in range(21)
    ]
    return any(bleu >= peer["bleu"] and accuracy >= peer["accuracy"] for bleu, accuracy in between)


def _at_every_alpha(engine: Engine, readings: Sequence[Reading], target: int | None) -> dict[Setting, list[Result]]:
    """A text is rewritten again only where a greater α gives it more masks."""
    found: dict[Setting, list[Result]] = {}
    for decoder in engine.decoders:
        options = Options(target, None, decoder, (), top_k=0)
        targets = engine.targets(readings, options)
        plans = [engine.plan(reading, to, options) for reading, to in zip(readings, targets, strict=True)]
        latest: dict[int, tuple[list[list[int]], Result]] = {}
        for alpha in ALPHAS:
            masks = [[plan.masks(alpha) for plan in own] for own in plans]
            grown = [index for index, own in enumerate(masks) if index not in latest or latest[index][0] != own]
            rewritten = engine.rewrite([readings[i] for i in grown], replace(options, alpha=alpha))
            latest |= {index: (masks[index], result) for index, result in zip(grown, rewritten, strict=True)}
            found[decoder, alpha] = [latest[index][1] for index in range(len(readings))]
    return found


def _mask_shares(material: Material, results: Sequence[Result]) -> Row:
    masks = [[word.text for word in result.words if word.masked] for result in results]
    words = [word for own in masks for word in own]
    return {
        "texts_masked": percent(sum(map(bool, masks)), len(masks)),
        "words_masked": percent(len(words), sum(len(result.words) for result in results)),
        "masks_stylistic": percent(sum(map(material.is_stylistic, words)), len(words)),
    }


class _Scorer:
    def __init__(self, material: Material) -> None:
        self._material = material
        self._bleu = BLEU(force=True, references=[list(map(plain, material.texts))])
        self.ngrams = material.panel.ngrams if material.panel else None

    def scores(self, texts: Sequence[str]) -> Row:
        spelt = list(map(plain, texts))
        accuracy = 100 * sum(self._material.on_target(texts)) / len(texts)
        bleu = self._bleu.corpus_score(spelt, None).score
        return {
            "accuracy": round(accuracy, 1),
            "bleu": round(bleu, 1),
            "g_mean": round(math.sqrt(accuracy * bleu), 1),
            "perplexity": self.ngrams and round(math.exp(sum(map(self.ngrams.loss, spelt)) / len(spelt)), 1),
        }
