"""What the consistency loss does to the pairs of source word and fill (the paper's Table 6)."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from torch.nn import functional

from amsf.errors import AMSFError
from amsf.evaluation.metrics import estimate, resamples
from amsf.progress import Report
from amsf.studies.fills import FILLER_TERMS, rewrites_by
from amsf.studies.material import ANTONYMS_FILE, PAPER_ALPHA, Material, fills_of
from amsf.studies.study import Row, Study, percent
from amsf.studies.subject import Subject
from amsf.text.tokens import spelling_key

WITH, WITHOUT, PRINTED = "with", "without", "with, as printed"
FILLERS = {WITH: None, WITHOUT: "filler-no-consistency", PRINTED: "filler-printed"}
LOOK_AT = "Compare each source word's fills: the consistency loss should favour its true opposite."
TERMS = f"“With” is our form of Eq. 14, “as printed” the paper’s, and “without” has none. {FILLER_TERMS}"
_MEASURES = {"mean_cosine": "the mean cosine", "antonyms": "the percentage of antonyms"}
_FEWEST_SENTENCES = 30  # under which a bootstrap's intervals are too narrow to trust


def run(subject: Subject, material: Material, report: Report) -> Study:
    antonyms, draws = material.read_antonyms(), resamples(len(material.texts))
    tables: dict[str, list[Row]] = {"rows": [], "gains": [], "pairs": [], "occurrences": []}
    resampled = {}
    for loss, results in zip(FILLERS, rewrites_by(subject, list(FILLERS.values()), material, report), strict=True):
        # A mask that takes its own word back is no pair.
        found = [(n, *pair) for n, result in enumerate(results) for pair in fills_of(result) if pair[0] != pair[1]]
        if not found:
            raise AMSFError("No word of these sentences is stylistic, so there are no pairs to compare.")
        pairs, weights = [(source, fill) for _, source, fill in found], draws[:, [number for number, *_ in found]]
        resampled[loss] = {
            "mean_cosine": _means(_cosines(subject, pairs), weights),
            "antonyms": antonym_shares(pairs, antonyms, weights),
        }
        tables["rows"].append(
            {
                "consistency_loss": loss,
                "pairs": len(pairs),
                "mean_cosine": round(float(resampled[loss]["mean_cosine"][0]), 3),
                "antonyms": round(float(resampled[loss]["antonyms"][0]), 1) if antonyms else None,
                "accuracy": percent(sum(material.on_target([result.text for result in results])), len(results)),
            }
        )
        tables["pairs"] += [
            {"consistency_loss": loss, "source": source, "fill": fill, "count": count}
            for (source, fill), count in Counter(pairs).most_common()
        ]
        tables["occurrences"] += [
            {
                "consistency_loss": loss,
                "source": source,
                "fill": fill,
                "text": results[n].source,
                "rewrite": results[n].text,
            }
            for n, source, fill in found
        ]
    for loss in (WITH, PRINTED) if len(material.texts) >= _FEWEST_SENTENCES else ():
        for measure, digits in {"mean_cosine": 3, **({"antonyms": 1} if antonyms else {})}.items():
            gain = estimate(resampled[loss][measure] - resampled[WITHOUT][measure], digits=digits)
            row = {"consistency_loss": loss, "measure": measure, "gain": gain.value, "low": gain.low, "high": gain.high}
            tables["gains"].append(row)
    share = (
        f"Antonyms is the percentage that {material.antonyms_name} lists, of the pairs whose source word it has."
        if antonyms
        else f"The share of antonyms needs a corpus folder with {ANTONYMS_FILE}."
    )
    method = (
        f"{material.description}, by the paper decoder at α {PAPER_ALPHA}. The cosine is between centred backbone "
        f"embeddings, which is what the loss raises. {share} Intervals are 95%, by a paired bootstrap. "
        f"{material.judges}"
    )
    return Study("consistency", subject.weights, method, tables)


def finding(study: Study) -> str:
    if "gains" not in study.tables:
        return "This study was stored with no intervals. Run it anew for a verdict."
    if not study.tables["gains"]:
        return (
            f"There are too few sentences to tell whether the paper's finding held: give {_FEWEST_SENTENCES} or more."
        )

    def course(loss: str) -> str:
        return ", and ".join(
            f"{_verdict(row)} for {_MEASURES[row['measure']]} "
            f"({row['gain']:+g}, from {row['low']:+g} to {row['high']:+g})"
            for row in study.tables["gains"]
            if row["consistency_loss"] == loss
        )

    return f"With our loss, the paper's finding {course(WITH)}. With the loss as printed, it {course(PRINTED)}."


def _verdict(gain: Row) -> str:
    if gain["low"] <= 0 <= gain["high"]:
        return "has too few sentences to tell"
    return "held" if gain["low"] > 0 else "was reversed"


def antonym_shares(
    pairs: Sequence[tuple[str, str]], antonyms: Mapping[str, set[str]], weights: np.ndarray
) -> np.ndarray:
    """Among the pairs whose source word has an antonym; for each row of `weights` [resamples, pairs]."""
    opposed = np.array([fill in antonyms.get(source, ()) for source, fill in pairs])
    return 100 * _means(opposed, weights * np.array([source in antonyms for source, _ in pairs]))


def _means(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights @ values / np.maximum(weights.sum(1), 1)


def pair_counts(study: Study, first: Sequence[str] = (), search: str = "") -> list[Row]:
    """A row for each pair, with a count for each filler: the `first` source words, then the commonest."""
    counts: dict[tuple[str, str], dict[str, int]] = {}
    totals: Counter[str] = Counter()
    for row in study.tables["pairs"]:
        if row["source"].startswith(spelling_key(search.strip())):
            by_filler = counts.setdefault((row["source"], row["fill"]), dict.fromkeys(FILLERS, 0))
            by_filler[row["consistency_loss"]] = row["count"]
            totals[row["source"]] += row["count"]

    def rank(pair: tuple[str, str]) -> tuple[int, int, str, int, int]:
        place = first.index(pair[0]) if pair[0] in first else len(first)
        return place, -totals[pair[0]], pair[0], -counts[pair][WITH], -counts[pair][WITHOUT]

    return [{"source": pair[0], "fill": pair[1]} | counts[pair] for pair in sorted(counts, key=rank)]


def _cosines(subject: Subject, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    networks = subject.engine.networks
    centre, backbone = networks.vocabulary.embeddings.mean(0), networks.backbone
    sources, written = (backbone.embed(backbone.pieces(words)) - centre for words in zip(*pairs, strict=True))
    return functional.cosine_similarity(sources, written).cpu().numpy()
