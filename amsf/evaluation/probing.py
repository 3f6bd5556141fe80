"""Tests a classifier on trusted flips: each should change its answer."""

import math
import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import pandas as pd
from transformers import pipeline

from amsf.backbones.pretrained import load_pretrained
from amsf.bundled import DEFAULT_MODEL
from amsf.devices import choose_device
from amsf.editor.trust import TRUSTED
from amsf.errors import AMSFError
from amsf.model import AMSF
from amsf.tables.cells import cell_text
from amsf.tables.columns import find_column, propose_text_column
from amsf.tables.reading import read_table
from amsf.text.changes import changes
from amsf.transfer.frames import column_cells
from amsf.transfer.labels import LabelMap

Classifier = Callable[[list[str]], Iterable[Any]]

_CALL_TEXTS, _MAX_PIECES = 32, 512
_Z = 1.96
_SHOWN = 10


@dataclass(frozen=True)
class ProbeReport:
    texts: int
    flips: int  # the trusted ones, on which the classifier was run
    failures: pd.DataFrame  # text, rewrite, target, trust, and the answer that it gave to both
    edits: pd.DataFrame  # edit, flips, failures and failure_rate; those that fool it most come first
    labels: str = ""  # how the label column was read

    @property
    def failure_rate(self) -> float:
        return len(self.failures) / self.flips

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(len(self.failures), self.flips)

    def __str__(self) -> str:
        low, high = self.interval
        lines = [f"Labels: {self.labels}."] * bool(self.labels) + [
            f"{self.flips:,} of {self.texts:,} texts have a trusted flip. The classifier kept its answer on "
            f"{len(self.failures):,} of them: {self.failure_rate:.1%} (95% interval {low:.1%} to {high:.1%})."
        ]
        if len(self.failures):
            lines += ["", "The edits that fool it most:"]
            lines += [f"  {row.failures} of {row.flips}  {row.edit}" for row in self.edits[:_SHOWN].itertuples()]
            lines += ["", "The most trusted flips that it missed. Read them: a flip can be wrong too."]
            lines += [
                f"  [{row.answer}] {row.text}\n    → {row.rewrite}" for row in self.failures[:_SHOWN].itertuples()
            ]
        return "\n".join(lines)


def probe(
    data: pd.DataFrame | Iterable[str] | str | os.PathLike[str],
    classifier: Classifier | str | os.PathLike[str],
    *,
    model: AMSF | str | os.PathLike[str] = DEFAULT_MODEL,
    column: Hashable | None = None,
    label_column: Hashable | None = None,
    label_map: LabelMap | None = None,
    min_trust: float = TRUSTED,
    device: str | None = None,
) -> ProbeReport:
    """Does what `amsf probe` does.

    data: texts, a DataFrame with `column`, or a table's file.
    classifier: a transformers model's Hub id or folder, or any function from a list of texts to their labels.
    """
    frame = _texts_and_labels(data, column, label_column)
    classify = classifier if callable(classifier) else _load_classifier(os.fspath(classifier), device)
    rewriter = model if isinstance(model, AMSF) else AMSF.from_pretrained(model, device)
    _answers(classify, [cell_text(text) for text in frame.text.dropna()[:2]])  # a wrong function fails before the work
    labelled = None if label_column is None else "label"
    table = rewriter.transfer_table(frame, "text", label_column=labelled, label_map=label_map, min_trust=min_trust)
    flips = table[table.amsf_trust.notna() & table.amsf_text.notna() & (table.amsf_text != table.text)]
    flips = flips.rename(columns={"amsf_text": "rewrite", "amsf_target": "target", "amsf_trust": "trust"})
    flips = flips[["text", "rewrite", "target", "trust"]].drop_duplicates(["text", "rewrite"])
    if flips.empty:
        raise AMSFError(f"None of the {len(frame):,} texts has a flip with a trust of {min_trust:g} or more.")
    before, after = (_answers(classify, list(flips[side])) for side in ("text", "rewrite"))
    failed = [old == new for old, new in zip(before, after, strict=True)]
    failures = flips.assign(answer=before)[failed].sort_values("trust", ascending=False, kind="stable")
    return ProbeReport(len(frame), len(flips), failures, _edits(flips, failed), table.attrs.get("amsf_labels", ""))


def wilson_interval(count: int, total: int) -> tuple[float, float]:
    centre, spread = count + _Z**2 / 2, _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4)
    return max(0.0, (centre - spread) / (total + _Z**2)), min(1.0, (centre + spread) / (total + _Z**2))


def _texts_and_labels(data: Any, column: Any, label_column: Any) -> pd.DataFrame:
    if isinstance(data, str | os.PathLike):
        table = read_table(Path(data), column or label_column)
        label_column = find_column(table, label_column) if label_column else None
        column = find_column(table, column) if column else propose_text_column(table, unless=[label_column])
        data = pd.DataFrame(table.rows(), columns=range(len(table.columns)), dtype=object)
    elif not isinstance(data, pd.DataFrame):
        data = pd.DataFrame({"text": list(data)})
    labels = None if label_column is None else column_cells(data, label_column)
    texts = column_cells(data, "text" if column is None else column)
    return pd.DataFrame({"text": texts, "label": labels}, index=data.index, dtype=object)


def _load_classifier(name: str, device: str | None) -> Classifier:
    tokenizer, network = load_pretrained("SequenceClassification", name, "classifier")
    # transformers would give any other model a random head.
    if not any(kind.endswith("ForSequenceClassification") for kind in network.config.architectures or ()):
        raise AMSFError(f"{name!r} is not a text classifier: it is a {network.config.architectures}.")
    run = pipeline("text-classification", network, tokenizer=tokenizer, device=choose_device(device))
    longest = min(tokenizer.model_max_length, _MAX_PIECES)
    return lambda texts: run(texts, truncation=True, max_length=longest, batch_size=8 if tokenizer.pad_token else 1)


def _answers(classify: Classifier, texts: Sequence[str]) -> list[Any]:
    answers: list[Any] = []
    for start in range(0, len(texts), _CALL_TEXTS):
        asked = list(texts[start : start + _CALL_TEXTS])
        given = classify(asked)
        if isinstance(given, str) or not isinstance(given, Iterable) or len(given := list(given)) != len(asked):
            raise AMSFError("The classifier must take a list of texts, and return a label for each.")
        answers += map(_label, given)
    return answers


def _label(answer: Any) -> Any:
    """From a label, a pipeline's dict or dicts, or each class's score."""
    answer = answer.tolist() if hasattr(answer, "tolist") else answer
    if isinstance(answer, Mapping):
        return answer["label"] if "label" in answer else max(answer, key=answer.__getitem__)
    if isinstance(answer, list | tuple) and answer:
        if isinstance(answer[0], Mapping):
            return max(answer, key=lambda entry: entry["score"])["label"]
        if len(answer) > 1 and all(isinstance(score, Real) for score in answer):
            return answer.index(max(answer))
        return _label(answer[0])
    if isinstance(answer, Real) and not isinstance(answer, Integral) and not float(answer).is_integer():
        raise AMSFError("The classifier returned a score, which any edit would change. Return a label: score > 0.5.")
    return answer


def _edits(flips: pd.DataFrame, failed: Sequence[bool]) -> pd.DataFrame:
    """Ranked by the low end of each rate's interval, so that one failure in one does not come first."""
    seen: Counter[str] = Counter()
    fooled: Counter[str] = Counter()
    for text, rewrite, fails in zip(flips.text, flips.rewrite, failed, strict=True):
        own = sorted({f"{text[i:j] or '∅'} → {new or '∅'}".lower() for i, j, new in changes(text, rewrite)})
        seen.update(own)
        fooled.update(own if fails else ())
    ranked = sorted(fooled, key=lambda edit: -wilson_interval(fooled[edit], seen[edit])[0])
    rows = [(edit, seen[edit], fooled[edit], fooled[edit] / seen[edit]) for edit in ranked]
    return pd.DataFrame(rows, columns=["edit", "flips", "failures", "failure_rate"])
