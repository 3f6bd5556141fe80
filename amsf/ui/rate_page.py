"""What the Rate tab shows. Knows nothing of Gradio; every piece of a user's text passes through `escape`."""

import json
from html import escape

from amsf.rating import summary
from amsf.rating.rounds import ASPECTS, EXAMPLE, SCORES, Round
from amsf.studies.quoted import quoted_ratings
from amsf.ui import study_html

_GUIDE = (
    "From 1, very bad, to 5, very good. Style: it has the target style. Content: the rest is kept. "
    "Fluency: it reads well. Keys 1 to 5 score and move on, and Enter saves."
)


def sheet(round_: Round, rater: str) -> str:
    """The rater's next text. The form names what it was drawn for, so that its scores can go to nothing else."""
    if (number := round_.next_for(rater)) is None:
        return note(f"You have rated all {len(round_.items):,} texts.")
    item, drawn_for = round_.items[number], escape(json.dumps([round_.code, rater, number]))
    rows = "".join(
        f'<div class="rated"><p>{escape(rewrite)}</p>{"".join(_scale(row, aspect) for aspect in ASPECTS)}</div>'
        for row, rewrite in enumerate(round_.shown(rater, number))
    )
    return f"""<section class="card rating" data-for="{drawn_for}">
{study_html.bar(f"Text {number + 1:,} of {len(round_.items):,}", _GUIDE)}
<p class="source">{escape(item.source)}</p><p class="hint">Rewritten as <b>{escape(item.target)}</b>:</p>
{rows}</section>"""


def note(text: str) -> str:
    return f'<section class="card"><p class="hint">{escape(text)}</p></section>'


def results(round_: Round) -> str:
    rated = round_.ratings()
    raters, texts = (len({key[part] for key in rated}) for part in (0, 1))
    alphas = ", ".join(f"{aspect} {alpha}" for aspect, alpha in summary.agreement(round_).items() if alpha is not None)
    facts = [
        f"Raters: {raters:,}. Texts rated: {texts:,} of {len(round_.items):,}.",
        f"From {summary.FEWEST_FOR_INTERVALS} texts on, brackets hold 95% bootstrap intervals.",
        f"Agreement, by Krippendorff’s α: {alphas}." if alphas else "Agreement needs two raters of the same text.",
        "The raters of this example are language models, not people." * (round_.code == EXAMPLE),
    ]
    link = study_html.download("ratings", summary.every_rating(round_)) if rated else ""
    return study_html.side_by_side(
        f'<section class="card">{study_html.bar(round_.title, " ".join(facts), link)}</section>'
    ) + study_html.side_by_side(
        study_html.table("Mean scores", "table-2", summary.mean_scores(round_)),
        study_html.table("Quoted from the paper’s Table 2, by three people", "table-2-quoted", quoted_ratings()),
    )


def _scale(row: int, aspect: str) -> str:
    choices = "".join(
        f'<label><input type="radio" name="{aspect}-{row}" value="{score}">{score}</label>' for score in SCORES
    )
    label = f"{aspect} of rewrite {row + 1}"
    return f'<span class="scale" role="radiogroup" aria-label="{label}"><b>{aspect}</b>{choices}</span>'
