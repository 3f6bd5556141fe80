"""Joins the sentences' rewrites into one result, and gives it a status."""

import math
from collections.abc import Mapping, Sequence

from amsf.models.gate import PROTECTED
from amsf.text.splice import in_case_of, splice
from amsf.transfer.masking import Plan
from amsf.transfer.options import Options
from amsf.transfer.reading import Reading
from amsf.transfer.results import Candidate, Result, Status, Word
from amsf.transfer.rewrite import Rewrite
from amsf.transfer.scoring import toward


def probability(logit: float) -> float:
    return 1.0 if logit >= PROTECTED else 1 / (1 + math.exp(-max(logit, -PROTECTED)))


def masked_words(plans: Sequence[Plan], alpha: float) -> tuple[Word, ...]:
    words = []
    for plan in plans:
        masks = plan.masks(alpha)
        words += [
            Word(token.text, token.start, token.end, probability(plan.reading.scores[position]), position in masks)
            for position, token in enumerate(plan.reading.tokens)
            if token.is_word
        ]
    return tuple(words)


def assemble(
    reading: Reading,
    plans: Sequence[Plan],
    rewrites: Mapping[int, Rewrite],
    target: int,
    target_name: str,
    options: Options,
) -> Result:
    """`rewrites` is by sentence number, and lacks the sentences in which nothing was masked."""
    source = reading.text
    parts, words, done = [], [], 0
    for number, plan in enumerate(plans):
        tokens = plan.reading.tokens
        rewrite = rewrites.get(number, Rewrite({}, {}, plan.reading.margin, trusted=True))
        spliced = splice(source, tokens, rewrite.fills, plan.kept)
        gap = source[done : tokens[0].start]
        parts += [gap if spliced.text else gap.rstrip(" "), spliced.text]
        done = tokens[-1].end
        for position, token in enumerate(tokens):
            if token.is_word:
                candidates = tuple(
                    Candidate(in_case_of(source, tokens, position, offer.text), offer.probability)
                    for offer in rewrite.candidates.get(position, ())[: options.top_k]
                )
                gate, masked = probability(plan.reading.scores[position]), position in rewrite.fills
                replacement = spliced.replacements.get(position)
                words.append(Word(token.text, token.start, token.end, gate, masked, replacement, candidates))
    text = "".join(parts) + source[done:]

    judged = [n for n, plan in enumerate(plans) if n in rewrites or not plan.reading.neutral] or range(len(plans))
    before = [plans[number].reading.margin for number in judged]
    after = [rewrites[number].margin if number in rewrites else plans[number].reading.margin for number in judged]
    needed = max((plans[number].least_alpha(rewrite.fills) for number, rewrite in rewrites.items()), default=0.0)
    status, reason = _status(reading, plans, rewrites, text != source, target_name)
    return Result(
        source=source,
        text=text,
        target=target_name,
        status=status,
        reason=reason,
        alpha=needed if options.alpha is None else options.alpha,
        source_confidence=probability(toward(target, sum(before) / max(1, len(before)))),
        confidence=probability(toward(target, sum(after) / max(1, len(after)))),
        words=tuple(words),
    )


def _status(
    reading: Reading, plans: Sequence[Plan], rewrites: Mapping[int, Rewrite], edited: bool, target: str
) -> tuple[Status, str]:
    if reading.skipped:
        return Status.SKIPPED, reading.skipped
    held_back = any(plan.held_back and number not in rewrites for number, plan in enumerate(plans))
    if not edited:
        if held_back:
            return Status.UNCHANGED, "Every stylistic word is kept."
        if rewrites:
            return Status.UNCERTAIN, f"No edit was found that makes the text {target}."
        if all(plan.reading.neutral for plan in plans):
            return Status.UNCHANGED, "No word in the text is stylistic."
        return Status.UNCHANGED, f"The text is already {target}."
    if held_back:
        return Status.UNCERTAIN, f"Kept words stop part of the text from becoming {target}."
    if doubtful := [number + 1 for number, rewrite in rewrites.items() if not rewrite.trusted]:
        which = "The rewrite" if len(plans) == 1 else f"The rewrite of sentence {', '.join(map(str, doubtful))}"
        return Status.UNCERTAIN, f"{which} may not be {target}, or may not read well."
    return Status.TRANSFERRED, ""
