"""Writes a study to a folder: each table as CSV, and each figure as a page that needs no network."""

from collections.abc import Sequence
from pathlib import Path

from plotly.graph_objects import Figure

from amsf.errors import AMSFError
from amsf.files import is_vacant, whole_folder
from amsf.studies import alpha, consistency, figures
from amsf.studies.catalogue import summary, terms
from amsf.studies.fills import OURS, PRINTED
from amsf.studies.material import PAPER_ALPHA
from amsf.studies.study import Row, Study
from amsf.tables.writing import write_table


def check_destination(folder: Path) -> None:
    if not is_vacant(folder):
        raise AMSFError(f"{folder} is not empty. Name a new or empty folder.")


def export(study: Study, quoted: Sequence[Row], folder: Path) -> None:
    tables = (
        study.tables | {"quoted": list(quoted)} | ({"examples": alpha.examples(study)} if study.name == "alpha" else {})
    )
    with whole_folder(folder) as staged:
        (staged / "README.txt").write_text("\n\n".join([summary(study)[1], terms(study), study.method]) + "\n", "utf-8")
        for name, rows in tables.items():
            if rows:
                write_table(staged / f"{name}.csv", list(rows[0]), (list(row.values()) for row in rows), 0)
        for name, figure in _figures(study, quoted).items():
            figure.write_html(staged / f"{name}.html", include_plotlyjs="directory")


def _figures(study: Study, quoted: Sequence[Row]) -> dict[str, Figure]:
    match study.name:
        case "alpha":
            return {
                "trade-off": figures.trade_off(study, quoted, PAPER_ALPHA),
                "against-alpha": figures.against_alpha(study, quoted, PAPER_ALPHA),
                "mask-shares": figures.mask_shares(study, PAPER_ALPHA),
            }
        case "diversity":
            return {
                f"{kind}-{name}": draw(study, losses)
                for kind, draw in {"frequencies": figures.word_frequencies, "map": figures.word_map}.items()
                for name, losses in {"ours": OURS, "printed": PRINTED}.items()
            }
        case "consistency":
            return {"flows": figures.pair_flows(consistency.pair_counts(study, [row["source"] for row in quoted]))}
        case _:
            return {"maskers": figures.masker_scores(study, quoted)}
