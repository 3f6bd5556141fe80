"""What the diversity loss does to the filler's vocabulary (the paper's Table 5 and Figure 3)."""

import math
import warnings
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor

from amsf.checkpoint.config import read_config
from amsf.checkpoint.variants import DIVERSITY_WEIGHTS
from amsf.errors import AMSFError
from amsf.progress import Report
from amsf.studies.fills import FILLER_TERMS, OURS, PRINTED, rewrites_by
from amsf.studies.material import PAPER_ALPHA, Material, fills_of
from amsf.studies.study import Row, Study, percent, verdict
from amsf.studies.subject import Subject

LOOK_AT = "Compare the fillers from left to right: a heavier diversity loss should spread the fills over more words."
TERMS = FILLER_TERMS
# UMAP spends a minute or more compiling, and has little to show for few words.
FEWEST_FOR_UMAP = 200


def run(subject: Subject, material: Material, report: Report) -> Study:
    own_weight = read_config(subject.folder).training["settings"]["styled"]["diversity_weight"]
    fillers: dict[tuple[str, float], str | None] = {}
    for losses, stem, own in ((OURS, "filler", None), (PRINTED, "filler-printed", "filler-printed")):
        named = {weight: f"{stem}-diversity-{weight:g}" for weight in DIVERSITY_WEIGHTS} | {own_weight: own}
        fillers |= {(losses, weight): named[weight] for weight in sorted(named)}

    tables: dict[str, list[Row]] = {"rows": [], "printed": [], "words": []}
    rewrites = rewrites_by(subject, list(fillers.values()), material, report)
    for (losses, weight), results in zip(fillers, rewrites, strict=True):
        counts = Counter(fill for result in results for _, fill in fills_of(result))
        if not counts:
            raise AMSFError("No word of these sentences is stylistic, so there are no fills to compare.")
        tables["rows" if losses == OURS else "printed"].append(
            {
                "weight": weight,
                "trace": round(covariance_trace(_embeddings(subject, list(counts)), list(counts.values())), 3),
                "entropy": round(entropy(list(counts.values())), 2),
                "distinct_words": len(counts),
                "accuracy": percent(sum(material.on_target([result.text for result in results])), len(results)),
            }
        )
        tables["words"] += [
            {"losses": losses, "weight": weight, "word": w, "count": n} for w, n in counts.most_common()
        ]
    words = sorted({row["word"] for row in tables["words"]})
    tables["map"] = _map(words, _embeddings(subject, words))
    method = (
        f"{material.description}, by the paper decoder at α {PAPER_ALPHA}. Entropy is in nats. The trace is over the "
        f"backbone's word embeddings, whose scale is not the paper's. {material.judges}"
    )
    return Study("diversity", subject.weights, method, tables)


def finding(study: Study) -> str:
    def course(rows: Sequence[Row]) -> str:
        rises = all(a[key] < b[key] for a, b in pairwise(rows) for key in ("trace", "entropy"))
        figures = (f"{key} {' → '.join(str(row[key]) for row in rows)}" for key in ("entropy", "trace"))
        return f"{verdict(rises)} ({', '.join(figures)})"

    return (
        f"The paper's finding, that trace and entropy rise with the weight, {course(study.rows)} with our losses, "
        f"and {course(study.tables['printed'])} with the printed ones."
    )


def entropy(counts: Sequence[int]) -> float:
    total = sum(counts)
    return sum(count / total * math.log(total / count) for count in counts)


def covariance_trace(embeddings: Tensor, counts: Sequence[int]) -> float:
    """embeddings: [words, width], each of which was written `counts` times."""
    shares = embeddings.new_tensor(counts) / sum(counts)
    return float(shares @ (embeddings - shares @ embeddings).square().sum(1))


def _embeddings(subject: Subject, words: Sequence[str]) -> Tensor:
    backbone = subject.engine.networks.backbone
    return backbone.embed(backbone.pieces(words)).cpu()


def _map(words: Sequence[str], embeddings: Tensor) -> list[Row]:
    """One projection of every filler's words, so that their maps compare."""
    centred = embeddings - embeddings.mean(0)
    if len(words) < FEWEST_FOR_UMAP:
        points = (centred @ torch.linalg.svd(centred).Vh[:2].T).tolist()
    else:
        with warnings.catch_warnings(action="ignore"):
            from umap import UMAP

            projection = UMAP(n_neighbors=min(15, len(words) - 1), metric="cosine", init="pca", random_state=0)
            points = projection.fit_transform(centred.numpy()).tolist()
    return [{"word": word, "x": round(x, 2), "y": round(y, 2)} for word, (x, y) in zip(words, points, strict=True)]
