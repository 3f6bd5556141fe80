"""How well the gate finds opinion words, beside two earlier maskers (the paper's Table 4)."""

from collections.abc import Sequence
from itertools import accumulate
from typing import cast

import torch

from amsf.checkpoint.variants import kind_of
from amsf.paper.maskers import MIN_RATIO, AttentionMasker, FrequencyMasker
from amsf.paper.scoring import in_batches
from amsf.progress import Report
from amsf.studies.material import MARKS_FILE, PAPER_ALPHA, Marked, Material, paper_options
from amsf.studies.study import Row, Study, percent, verdict
from amsf.studies.subject import Subject
from amsf.text.sentences import Sentence, split_sentences
from amsf.text.tokens import Token, tokenize

GATE, ATTENTION = "gate, fixed discriminator", "attention"
MASKERS = {
    GATE: None,
    "gate, learnable discriminator": "gate-learnable",
    "gate, losses as printed": "gate-printed",
    ATTENTION: "attention",
    "frequency ratio": "frequency",
}
LOOK_AT = "Compare precision and recall: a good masker hides the opinion words, and nothing else."
TERMS = (
    "The gate is the paper’s mask predictor, trained against a discriminator that is fixed or learns too. "
    "“As printed” uses Eq. 2 and 6 as they stand; the other gates use our repairs."
)
_CHUNK = 64

Masks = list[Token]  # of one text


def run(subject: Subject, material: Material, report: Report) -> Study:
    marked = material.read_marks()
    texts = [*material.texts, *(" ".join(own.words) for own in marked)]
    found: dict[str, list[Masks]] = {name: [] for name in MASKERS}
    for start in range(0, len(texts), _CHUNK):
        report("sentences", start, len(texts), {})
        for name, masks in masks_by_each(subject, texts[start : start + _CHUNK]).items():
            found[name] += masks
    report("sentences", len(texts), len(texts), {})

    count = len(material.texts)
    words = sum(token.is_word for text in material.texts for token in tokenize(text))
    rows = []
    for name, masks in found.items():
        hidden = material.on_target(list(map(_without, material.texts, masks)))
        rows.append(
            {"masker": name}
            | agreement(marked, masks[count:])
            | {
                "words_masked": percent(sum(map(len, masks[:count])), words),
                "style_left": percent(count - sum(hidden), count),
            }
        )
    marks = (
        f"Precision, recall and F1 are against people's marks in {len(marked):,} sentences of {material.marks_name}."
        if marked
        else f"Precision, recall and F1 need a corpus folder with {MARKS_FILE}."
    )
    method = (
        f"{marks} The rest is on {material.description}; style left is how often the judge still sees their style "
        f"with the masked words gone, where 50 is chance. Gates mask at α {PAPER_ALPHA}, attention above its average, "
        f"and frequency from a ratio of {MIN_RATIO:g}. {material.judges}"
    )
    return Study("masks", subject.weights, method, {"rows": rows})


def finding(study: Study) -> str:
    rows = {row["masker"]: row for row in study.rows}
    gate, attention = rows[GATE], rows[ATTENTION]
    if gate["f1"] is None:
        return (
            "The paper's finding cannot be checked with no marked words, but the gate masks "
            f"{gate['words_masked']}% of these words and attention {attention['words_masked']}%."
        )
    parts = (
        f"{verdict((gate[key] or 0) > (attention[key] or 0))} for {name} ({gate[key]} against {attention[key]})"
        for key, name in {"precision": "precision", "recall": "recall", "f1": "F1"}.items()
    )
    return f"The paper's finding, that the gate beats attention, {', '.join(parts)}."


def masks_by_each(subject: Subject, texts: Sequence[str]) -> dict[str, list[Masks]]:
    return {
        name: (_by_gate if variant is None or kind_of(variant) == "gate" else _by_baseline)(subject, variant, texts)
        for name, variant in MASKERS.items()
    }


def agreement(marked: Sequence[Marked], masks: Sequence[Masks]) -> Row:
    """`masks` are of the marked words joined by spaces. "did n't" is one mask, and two of those words."""
    right = masked = 0
    for own, tokens in zip(marked, masks, strict=True):
        starts = accumulate((len(word) + 1 for word in own.words), initial=0)
        hidden = {index for index, start in enumerate(starts) if any(t.start <= start < t.end for t in tokens)}
        right += len(hidden & own.opinions)
        masked += len(hidden)
    opinions = sum(len(own.opinions) for own in marked)
    return {
        "precision": percent(right, masked),
        "recall": percent(right, opinions),
        "f1": percent(2 * right, masked + opinions),
    }


def _by_gate(subject: Subject, variant: str | None, texts: Sequence[str]) -> list[Masks]:
    engine = subject.engine_with(variant)
    plans = (engine.plan(reading, None, paper_options(None)) for reading in engine.read(texts))
    return [[plan.reading.tokens[position] for plan in own for position in plan.masks(PAPER_ALPHA)] for own in plans]


@torch.inference_mode()
def _by_baseline(subject: Subject, variant: str | None, texts: Sequence[str]) -> list[Masks]:
    masker = cast(AttentionMasker | FrequencyMasker, subject.variant(str(variant)))
    split = list(map(split_sentences, texts))
    sentences: list[Sentence] = [sentence for own in split for sentence in own]

    def run(indices: list[int]) -> list[list[bool]]:
        return masker.masks(subject.engine.networks.vocabulary.batch([sentences[i] for i in indices])).tolist()

    flags = iter(in_batches(sentences, run))
    return [[token for s in own for token, masked in zip(s, next(flags), strict=False) if masked] for own in split]


def _without(text: str, masks: Masks) -> str:
    edges = [0, *(edge for token in masks for edge in (token.start, token.end)), len(text)]
    return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
