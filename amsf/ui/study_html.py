"""What the study tabs show as HTML. Every cell passes through `escape`."""

from collections.abc import Sequence
from html import escape
from urllib.parse import quote

from amsf.studies.catalogue import summary, terms
from amsf.studies.quoted import TABLE_NUMBERS
from amsf.studies.study import Row, Study
from amsf.tables.writing import csv_text
from amsf.text.tokens import Token
from amsf.ui.transfer_html import marked_changes

_HEADINGS = {"alpha": "α", "accuracy": "ACC", "bleu": "BLEU", "g_mean": "G-mean", "f1": "F1"}
_PERCENTAGES = {"texts_masked", "words_masked", "masks_stylistic", "style_left", "antonyms"}


def findings(study: Study) -> str:
    look_at, finding = summary(study)
    return f"""<section class="card"><p class="finding">{escape(look_at)} <b>{escape(finding)}</b></p>
<p class="hint">{escape(terms(study))}</p><p class="hint">{escape(study.method)}</p></section>"""


def download(name: str, rows: Sequence[Row]) -> str:
    """The file is in the link, so the server keeps none."""
    content = quote(csv_text(list(rows[0]), [list(row.values()) for row in rows]), safe=",", errors="replace")
    return (
        f'<a class="save" download="{escape(name)}.csv" href="data:text/csv;charset=utf-8,{content}">Download CSV</a>'
    )


def bar(title: str, hint: str = "", link: str = "") -> str:
    return f'<div class="bar"><h2>{escape(title)}</h2><span class="hint">{escape(hint)}</span>{link}</div>'


def table(title: str, name: str, rows: Sequence[Row]) -> str:
    if not rows:
        return ""
    keys = [key for key in rows[0] if any(row[key] is not None for row in rows)]
    headings = {key: escape(_HEADINGS.get(key, key.replace("_", " "))) + ", %" * (key in _PERCENTAGES) for key in keys}
    head = "".join(f"<th>{heading}</th>" for heading in headings.values())

    def cells(row: Row) -> str:  # on a phone, page.css puts each heading beside its value
        return "".join(f'<td data-heading="{headings[key]}">{escape(_cell(row[key]))}</td>' for key in keys)

    body = "".join(f"<tr>{cells(row)}</tr>" for row in rows)
    return f"""<section class="card">{bar(title, link=download(name, rows))}
<div class="scroll"><table class="sheet"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div></section>"""


def quoted_table(study: Study, rows: Sequence[Row]) -> str:
    return table(f"Quoted from the paper’s Table {TABLE_NUMBERS[study.name]}", f"{study.name}-quoted", rows)


def side_by_side(*cards: str) -> str:
    return f'<div class="cards">{"".join(cards)}</div>'


def changes(source: str, rewrite: str) -> str:
    return f'<div class="edits">{marked_changes(source, rewrite)}</div>'


def with_masks(text: str, masks: Sequence[Token]) -> str:
    parts, done = [], 0
    for token in masks:
        parts.append(f"{escape(text[done : token.start])}<mark>{escape(token.text)}</mark>")
        done = token.end
    return f'<div class="edits">{"".join(parts)}{escape(text[done:])}</div>'


def labelled_rows(rows: Sequence[tuple[str, str]]) -> str:
    """Each row is a label, and HTML."""
    body = "".join(f'<tr><th scope="row">{escape(label)}</th><td class="wide">{html}</td></tr>' for label, html in rows)
    return f'<div class="scroll"><table class="rows"><tbody>{body}</tbody></table></div>'


def _cell(value: object) -> str:
    return "–" if value is None else str(value)
