"""Joins the sentences' rewrites into one result, and gives it a status."""

import math
from collections.abc import Iterator, Mapping, Sequence

from amsf.paper.gate import PROTECTED
from amsf.paper.masking import Plan
from amsf.paper.reading import Reading
from amsf.paper.rewrite import Rewrite, untouched
from amsf.paper.scoring import sigmoid, toward
from amsf.results import Candidate, Result, SentenceResult, Status, Word
from amsf.text.splice import in_case_of, splice
from amsf.transfer.options import Options


def probability(logit: float) -> float:
    return 1.0 if logit >= PROTECTED else sigmoid(logit)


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


def skipped(text: str, reason: str) -> Result:
    """For a row or a value that is never shown to the model."""
    return Result(text, text, "", Status.SKIPPED, reason, 0.0, 0.5, 0.5, ())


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
    parts, sentences, done = [], [], 0
    words: list[Word] = []
    for number, plan in enumerate(plans):
        tokens = plan.reading.tokens
        rewrite = rewrites.get(number) or untouched(plan)
        spliced = splice(source, tokens, rewrite.fills, plan.kept, rewrite.exact_case)
        start, end = tokens[0].start, tokens[-1].end
        parts += [source[done:start] if spliced.text else source[done:start].rstrip(" "), spliced.text]
        done = end
        words += _words(source, plan, rewrite, spliced.replacements, options.top_k)
        status = _sentence_status(plan, rewrite, edited=spliced.text != source[start:end])
        sentences.append(SentenceResult(start, end, spliced.text, status, rewrite.trust))
    text = "".join(parts) + source[done:]

    judged = [
        n for n, plan in enumerate(plans) if sentences[n].status is not Status.UNCHANGED or not plan.reading.neutral
    ]
    before = [plans[number].reading.margin for number in judged or range(len(plans))]
    after = [rewrites[n].margin if n in rewrites else plans[n].reading.margin for n in judged or range(len(plans))]
    # A reader passes a text only if every sentence passes.
    trust = math.prod(sentence.trust for sentence in sentences) if sentences else 0.0
    trusted = trust >= max((rewrite.enough_trust for rewrite in rewrites.values()), default=0.0)
    status, reason = _status(reading, plans, sentences, text != source, trusted, target_name)
    needed = max((rewrite.alpha for rewrite in rewrites.values()), default=0.0)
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
        trust=trust,
        sentences=tuple(sentences),
    )


def _words(source: str, plan: Plan, rewrite: Rewrite, replacements: Mapping[int, str], top_k: int) -> Iterator[Word]:
    tokens = plan.reading.tokens
    for position, token in enumerate(tokens):
        if token.is_word:
            candidates = tuple(
                Candidate(in_case_of(source, tokens, position, offer.text, rewrite.exact_case), offer.probability)
                for offer in rewrite.candidates.get(position, ())[:top_k]
            )
            gate, masked = probability(plan.reading.scores[position]), position in rewrite.candidates
            yield Word(token.text, token.start, token.end, gate, masked, replacements.get(position), candidates)


def _sentence_status(plan: Plan, rewrite: Rewrite, edited: bool) -> Status:
    if plan.held_back and not edited:
        return Status.UNCHANGED
    if not rewrite.trusted:
        return Status.UNCERTAIN
    return Status.TRANSFERRED if edited else Status.UNCHANGED


def _status(
    reading: Reading,
    plans: Sequence[Plan],
    sentences: Sequence[SentenceResult],
    edited: bool,
    trusted: bool,
    target: str,
) -> tuple[Status, str]:
    if reading.skipped:
        return Status.SKIPPED, reading.skipped
    held_back = any(p.held_back and s.status is Status.UNCHANGED for p, s in zip(plans, sentences, strict=True))
    doubtful = [number for number, sentence in enumerate(sentences, 1) if sentence.status is Status.UNCERTAIN]
    if not edited:
        if held_back:
            return Status.UNCHANGED, "Every stylistic word is kept."
        if doubtful:
            return Status.UNCERTAIN, f"No edit was found that makes the text {target}."
        if all(plan.reading.neutral for plan in plans):
            return Status.UNCHANGED, "No word in the text is stylistic."
        return Status.UNCHANGED, f"The text is already {target}."
    if held_back:
        return Status.UNCERTAIN, f"Kept words stop part of the text from becoming {target}."
    if doubtful:
        which = "The rewrite" if len(plans) == 1 else f"The rewrite of sentence {', '.join(map(str, doubtful))}"
        return Status.UNCERTAIN, f"{which} may not be {target}, or may not read well."
    if not trusted:
        return Status.UNCERTAIN, "Each sentence is probably right, but one of so many may well not be."
    return Status.TRANSFERRED, ""
