"""What the Batch tab shows. Knows nothing of Gradio; every piece of a user's file passes through `escape`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import timedelta
from html import escape
from itertools import islice

import plotly.graph_objects as go

from amsf.batch.job import THRESHOLDS, Job
from amsf.plots import ACCENT, ORANGE, SLATE, figure
from amsf.results import Result, Status
from amsf.tables.cells import cell_text
from amsf.tables.table import Table
from amsf.ui.transfer_html import edits, status_badge

ALL = "all"
SHOWN_ROWS = 100
_PREVIEW_ROWS = 5
_PREVIEW_COLUMNS = 12


class Samples:
    """The first rows of each status as HTML, so that a page holds little however long the job."""

    def __init__(self) -> None:
        self._rows: list[tuple[Status, str]] = []
        self._seen: Counter[Status] = Counter()

    def add(self, results: Iterable[Result]) -> None:
        for result in results:
            self._seen[result.status] += 1
            if self._seen[result.status] <= SHOWN_ROWS:
                body = escape(result.source[:300]) if result.status is Status.SKIPPED else edits(result)
                body += "".join(f"<br><i>or</i> {edits(other)}" for other in result.alternatives)
                row = (
                    f'<tr><th scope="row">{self._seen.total()}</th><td><div class="edits">{body}</div>'
                    f'<span class="hint">{escape(result.reason)}</span></td><td>{status_badge(result.status)}</td></tr>'
                )
                self._rows.append((result.status, row))

    def html(self, wanted: str) -> str:
        rows = [row for status, row in self._rows if wanted in (ALL, status)][:SHOWN_ROWS]
        count = self._seen.total() if wanted == ALL else self._seen[Status(wanted)]
        more = f"The first {len(rows)} of {count:,} rows. The download has them all." if count > len(rows) else ""
        return (
            '<div class="scroll"><table class="rows">'
            "<thead><tr><th>Row</th><th>Rewrite</th><th>Status</th></tr></thead>"
            f'<tbody>{"".join(rows)}</tbody></table></div><p class="hint">{more if rows else "No such rows."}</p>'
        )


def message(text: str) -> str:
    return f'<section class="card reason" role="alert">{escape(text)}</section>'


def hint(text: str) -> str:
    return f'<p class="hint layout">{escape(text)}</p>'


def invitation() -> str:
    return """<section class="card"><div class="bar"><h2>Your table</h2></div><p class="hint">Upload a CSV, TSV, Excel,
JSON Lines, Parquet or text file. You get the same table back,
with each row’s rewrite, status and edits added.</p></section>"""


def preview(tables: Sequence[Table], column: int, note: str = "The shaded column is the one to rewrite.") -> str:
    """The first table's first rows, and how each table was read."""
    table = tables[0]
    layouts = "".join(hint(f"Read as: {each.layout}.") for each in tables)
    shown = sorted({*range(min(len(table.columns), _PREVIEW_COLUMNS)), column})

    def cells(tag: str, row: Sequence[object]) -> str:
        texts = (cell_text(row[index]) for index in shown)
        return "".join(
            f'<{tag} class="{"chosen" * (index == column)}">{escape(text[:120])}{"…" * (len(text) > 120)}</{tag}>'
            for index, text in zip(shown, texts, strict=True)
        )

    body = "".join(f"<tr>{cells('td', row)}</tr>" for row in islice(table.rows(), _PREVIEW_ROWS))
    return f"""<section class="card"><div class="bar"><h2>{escape(table.name)}</h2>
<span class="hint">The first rows. {note}</span></div>
<div class="scroll"><table class="sheet">
<thead><tr>{cells("th", table.columns)}</tr></thead><tbody>{body}</tbody></table></div>{layouts}</section>"""


def progress(job: Job, seconds: float, ending: str, notes: Sequence[str]) -> str:
    left = timedelta(seconds=round(seconds / job.done * (job.total - job.done))) if job.done else None
    note = ending or (f"{left} left" if left is not None else "starting")
    bar = meter(f"{job.done:,} of {job.total:,} rows", note, job.done / job.total)
    return bar + "".join(map(hint, notes))


def thresholds(job: Job | None) -> list[tuple[str, float]]:
    """Each with the number of rows that it keeps, once there is a job."""
    kept = [
        (f"{least} ({job.kept[least]:,} of {job.total:,} rows)" if job else f"{least}", least) for least in THRESHOLDS
    ]
    return [("any", 0.0), *kept]


def meter(title: str, note: str, share: float) -> str:
    return f"""<div class="bar"><h2>{escape(title)}</h2><span class="hint">{escape(note)}</span></div>
<div class="meter" role="progressbar"><i style="width:{share:.1%}"></i></div>"""


def status_chart(statuses: Counter[Status]) -> go.Figure:
    counts = [statuses[status] for status in Status]
    bars = go.Bar(
        y=list(map(str, Status)),
        x=counts,
        orientation="h",
        marker_color=[ACCENT, SLATE, ORANGE, SLATE],
        text=[f"{count:,}" for count in counts],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    return figure([bars], height=170).update_yaxes(autorange="reversed", showgrid=False).update_xaxes(visible=False)
