"""What the consistency loss does to the pairs of source word and fill (the paper's Table 6)."""

from collections import Counter
from collections.abc import Mapping, Sequence

from torch.nn import functional

from amsf.errors import AMSFError
from amsf.progress import Report
from amsf.studies.fills import rewrites_by
from amsf.studies.material import ANTONYMS_FILE, PAPER_ALPHA, Material, fills_of
from amsf.studies.study import Row, Study, percent, verdict
from amsf.studies.subject import Subject
from amsf.text.tokens import spelling_key

WITH, WITHOUT, PRINTED = "with", "without", "with, as printed"
FILLERS = {WITH: None, WITHOUT: "filler-no-consistency", PRINTED: "filler-printed"}
LOOK_AT = "Compare each source word's fills: the consistency loss should favour its true opposite."
_CLEAR_GAIN = 1.2


def run(subject: Subject, material: Material, report: Report) -> Study:
    antonyms = material.read_antonyms()
    tables: dict[str, list[Row]] = {"rows": [], "pairs": [], "occurrences": []}
    for loss, results in zip(FILLERS, rewrites_by(subject, list(FILLERS.values()), material, report), strict=True):
        # A mask that takes its own word back is no pair.
        found = [(source, fill, result) for result in results for source, fill in fills_of(result) if source != fill]
        if not found:
            raise AMSFError("No word of these sentences is stylistic, so there are no pairs to compare.")
        pairs = [(source, fill) for source, fill, _ in found]
        tables["rows"].append(
            {
                "consistency_loss": loss,
                "pairs": len(pairs),
                "mean_cosine": round(_mean_cosine(subject, pairs), 3),
                "antonyms": antonym_share(pairs, antonyms),
                "accuracy": percent(sum(material.on_target([result.text for result in results])), len(results)),
            }
        )
        tables["pairs"] += [
            {"consistency_loss": loss, "source": source, "fill": fill, "count": count}
            for (source, fill), count in Counter(pairs).most_common()
        ]
        tables["occurrences"] += [
            {"consistency_loss": loss, "source": source, "fill": fill, "text": result.source, "rewrite": result.text}
            for source, fill, result in found
        ]
    share = (
        f"Antonyms is the percentage that {ANTONYMS_FILE} lists as such, of the pairs whose source word it has."
        if antonyms
        else f"The share of antonyms needs a corpus folder with {ANTONYMS_FILE}."
    )
    method = (
        f"{material.description}, by the paper decoder at α {PAPER_ALPHA}. The cosine is between centred backbone "
        f"embeddings, which is what the loss raises. {share} {material.judges}"
    )
    return Study("consistency", subject.weights, method, tables)


def finding(study: Study) -> str:
    rows = {row["consistency_loss"]: row for row in study.rows}
    measures = {"mean_cosine": "the mean cosine", "antonyms": "the percentage of antonyms"}
    known = [key for key in measures if None not in (rows[WITH][key], rows[WITHOUT][key])]
    held = all(rows[WITH][key] > rows[WITHOUT][key] for key in known)
    figures = " and ".join(f"{measures[key]} from {rows[WITHOUT][key]} to {rows[WITH][key]}" for key in known)
    narrowly = held and any(rows[WITH][key] < _CLEAR_GAIN * rows[WITHOUT][key] for key in known)
    return f"The paper's finding {verdict(held)}{', but only just' * narrowly}: the loss takes {figures}."


def antonym_share(pairs: Sequence[tuple[str, str]], antonyms: Mapping[str, set[str]]) -> float | None:
    known = [fill in antonyms[source] for source, fill in pairs if source in antonyms]
    return percent(sum(known), len(known))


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


def _mean_cosine(subject: Subject, pairs: Sequence[tuple[str, str]]) -> float:
    networks = subject.engine.networks
    centre, backbone = networks.vocabulary.embeddings.mean(0), networks.backbone
    sources, fills = (backbone.embed(backbone.pieces(words)) - centre for words in zip(*pairs, strict=True))
    return float(functional.cosine_similarity(sources, fills).mean())
