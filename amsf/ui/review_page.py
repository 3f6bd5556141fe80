"""What the Review tab shows. Knows nothing of Gradio; every piece of a user's text passes through `escape`."""

import json
from collections import Counter
from collections.abc import Sequence
from html import escape

from amsf.batch.review import Review, Verdict
from amsf.results import Result
from amsf.ui.batch_page import meter
from amsf.ui.transfer_html import marked_changes

_ACTIONS = {"accept": "A", "edit": "E", "reject": "R", "undo": "U"}


def invitation() -> str:
    return """<section class="card"><p class="hint">Rewrite a table in the Batch tab, and press <b>Review the
rewrites</b>. They come here, least trusted first, and your corrections can then teach the model.</p></section>"""


def sheet(review: Review, number: int | None, alternatives: Sequence[Result]) -> str:
    """The card names what it was drawn for, so that a decision can go to nothing else."""
    counts = Counter(decision.verdict for decision in review.decisions().values())
    tally = " · ".join(f"{counts[verdict]:,} {verdict}" for verdict in Verdict)
    bar = meter(f"{counts.total():,} of {len(review.items):,} decided", tally, counts.total() / len(review.items))
    body = '<p class="hint">Every rewrite has been decided.</p>' + _buttons(["undo"])
    if number is not None:
        item = review.items[number]
        offers = "".join(
            f'<button class="offer" data-key="{key}" data-text="{escape(offer.text)}"><kbd>{key}</kbd>'
            f'<span class="edits">{marked_changes(item.source, offer.text)}</span></button>'
            for key, offer in enumerate(alternatives, 1)
        )
        body = f"""<p class="hint">Row {item.row + 1:,} · target <b>{escape(item.target)}</b> · trust {item.trust:.0%}
</p><p class="edits">{marked_changes(item.source, item.rewrite)}</p>
<textarea rows="3" aria-label="The rewrite">\n{escape(item.rewrite)}</textarea>
<p class="hint">While you edit, Enter accepts, Shift+Enter starts a line, and Esc leaves the box.</p>
{_buttons(list(_ACTIONS))}{'<p class="hint">Or take an alternative:</p>' * bool(offers)}{offers}"""
    drawn_for = escape(json.dumps([review.code, number]))
    return f'<section class="card review" tabindex="0" data-for="{drawn_for}">{bar}{body}</section>'


def _buttons(actions: Sequence[str]) -> str:
    buttons = "".join(
        f'<button data-action="{action}" data-key="{_ACTIONS[action].lower()}">'
        f"<kbd>{_ACTIONS[action]}</kbd>{action.capitalize()}</button>"
        for action in actions
    )
    return f'<div class="actions">{buttons}</div>'
