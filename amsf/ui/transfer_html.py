"""The Transfer tab's panels as HTML. Every piece of a user's text passes through `escape`."""

import math
from collections.abc import Mapping, Sequence
from html import escape

from amsf.paper.masking import Plan
from amsf.results import Result, Status
from amsf.text.changes import changes

Overrides = Mapping[int, str | None]

SLIDER_STEPS = 100
_STATUS_MARKS = {Status.TRANSFERRED: "✓", Status.UNCHANGED: "=", Status.UNCERTAIN: "?", Status.SKIPPED: "–"}


def slider_step_from(alpha: float) -> float:
    """The slider's first position that allows what `alpha` does."""
    return math.ceil(round(alpha * SLIDER_STEPS, 6)) / SLIDER_STEPS


def word_entries(plans: Sequence[Plan]) -> list[float]:
    """For each word, the least α that masks it; past 1 where none does."""
    return [
        0.0 if position in plan.overrides else plan.entries.get(position, 2.0)
        for plan in plans
        for position, token in enumerate(plan.reading.tokens)
        if token.is_word
    ]


def marked_changes(source: str, rewrite: str) -> str:
    """The source, with each change as a deletion and an insertion. Emoji and punctuation can change too."""
    parts, done = [], 0
    for start, end, new in changes(source, rewrite):
        deleted = f"<del>{escape(source[start:end])}</del>" if end > start else ""
        parts += [escape(source[done:start]), deleted, f"<ins>{escape(new)}</ins>" if new else ""]
        done = end
    return "".join(parts) + escape(source[done:])


def edits(result: Result) -> str:
    parts, done = [], 0
    for sentence in result.sentences:
        source = result.source[sentence.start : sentence.end]
        parts += [escape(result.source[done : sentence.start]), marked_changes(source, sentence.text)]
        done = sentence.end
    return "".join(parts) + escape(result.source[done:])


def rewrite(result: Result) -> str:
    """The rewritten text, with its doubtful sentences marked."""
    parts, done = [], 0
    for sentence in result.sentences:
        start, shown = result.text.index(sentence.text, done), escape(sentence.text)
        if sentence.status is Status.UNCERTAIN:
            shown = f'<mark class="doubtful" title="Doubtful: trust {sentence.trust:.0%}">{shown}</mark>'
        parts += [escape(result.text[done:start]), shown]
        done = start + len(sentence.text)
    return "".join(parts) + escape(result.text[done:])


def status_badge(status: Status) -> str:
    return f'<span class="badge {status}">{_STATUS_MARKS[status]} {status}</span>'


def output(result: Result, detected: str, auto: bool) -> str:
    if result.status is Status.SKIPPED:
        return '<section class="card"><p class="hint">Type or paste a text to see it rewritten.</p></section>'
    target = escape(result.target)
    count = sum(word.edited for word in result.words)
    marked = any(sentence.status is Status.UNCERTAIN for sentence in result.sentences)
    reason = result.reason + " Doubtful sentences have a wavy line." * (marked and len(result.sentences) > 1)
    meters = _meter("before", result.source_confidence) + _meter("after", result.confidence)
    return f"""<section class="card" aria-live="polite">
<div class="bar"><h2>Rewrite</h2>{status_badge(result.status)}<button class="copy">Copy</button></div>
<p class="rewrite">{rewrite(result)}</p>
{f'<p class="edits">{edits(result)}</p>' if result.text != result.source else ""}
{f'<p class="reason">{escape(reason)}</p>' if reason else ""}
<p class="hint facts">Detected <b>{escape(detected)}</b> · target <b>{target}</b> ·
{count} of {len(result.words)} words changed · α {slider_step_from(result.alpha):.2f}{" (auto)" if auto else ""}</p>
<div class="meters"><span class="title">The chance that a reader would pass it</span>{_meter("trust", result.trust)}
<span class="title">Confidence that it is {target}</span>{meters}</div>
</section>"""


def candidates(result: Result, overrides: Overrides) -> str:
    rows = []
    for index, word in enumerate(result.words):
        if not word.masked:
            continue
        buttons = "".join(
            f'<button class="candidate" data-index="{index}" data-text="{escape(offer.text)}" '
            f'aria-pressed="{str(offer.text == word.replacement).lower()}" style="--p:{offer.probability:.1%}">'
            f"{escape(offer.text) or '<em>delete</em>'} <small>{_percent(offer.probability)}</small></button>"
            for offer in word.candidates
        )
        rows.append(f'<div class="slot"><span class="source">{escape(word.text)}</span><div>{buttons}</div></div>')
    if not rows and not overrides:
        return ""
    undo = '<button class="undo">Undo my choices</button>' if overrides else ""
    return f"""<section class="card"><div class="bar"><h2>Candidates</h2>
<span class="hint">Click one to put it in.</span>{undo}</div><div class="slots">{"".join(rows)}</div></section>"""


def alternatives(results: Sequence[Result]) -> str:
    rows = "".join(
        f'<tr><td class="wide"><div class="edits">{edits(own)}</div></td><td>trust {own.trust:.0%}</td></tr>'
        for own in results
    )
    bar = '<div class="bar"><h2>Alternatives</h2></div>'
    card = f'<section class="card">{bar}<table class="rows">{rows}</table></section>'
    return card if results else ""


def gated_words(result: Result, plans: Sequence[Plan], overrides: Overrides) -> str:
    parts, done = [], 0
    for index, (word, entry) in enumerate(zip(result.words, word_entries(plans), strict=True)):
        choice = "" if index not in overrides else "kept" if overrides[index] == word.text else "forced"
        parts.append(
            f"{escape(result.source[done : word.start])}"
            f'<button class="word {choice}" aria-pressed="{str(word.masked).lower()}" data-index="{index}" '
            f'data-entry="{entry}" data-text="{escape(word.text)}" style="--heat:{1 - word.gate:.2f}">'
            f"<span>{escape(word.text)}</span><small>{word.gate:.2f}</small></button>"
        )
        done = word.end
    return f"""<div class="bar"><h2>Gates and masks</h2><span class="hint">A low gate is a stylistic word, and an
outlined word is masked. Click a word to keep it, or to force it masked.</span></div>
<div class="gated">{"".join(parts)}{escape(result.source[done:])}</div>"""


def ladder(results: Sequence[Result]) -> str:
    rows = "".join(
        f'<tr><th scope="row">{result.alpha:.2f}</th><td><div class="edits">{edits(result)}</div></td>'
        f"<td>{result.confidence:.0%}</td></tr>"
        for result in results
    )
    return f"""<div class="bar"><h2>α ladder</h2><span class="hint">More masks buy style and cost content.</span></div>
<table class="rows"><thead><tr><th>α</th><th>Rewrite</th><th>Target</th></tr></thead><tbody>{rows}</tbody></table>"""


def _meter(label: str, value: float) -> str:
    return f'<span>{label}</span><span class="meter"><i style="width:{value:.1%}"></i></span><b>{value:.0%}</b>'


def _percent(probability: float) -> str:
    return f"{probability:.0%}" if probability >= 0.005 else "&lt;1%"
