"""What each of several fillers writes into the same masks."""

from collections.abc import Sequence

from amsf.progress import Report
from amsf.results import Result
from amsf.studies.material import Material, paper_options
from amsf.studies.subject import Subject

# How the tables name the two forms of Eq. 15.
OURS, PRINTED = "ours", "as printed"
FILLER_TERMS = (
    "Our losses add two terms to Eq. 15, which keep the fills to words that fit; the printed ones add nothing."
)


def rewrites_by(
    subject: Subject, fillers: Sequence[str | None], material: Material, report: Report
) -> list[list[Result]]:
    """For each filler, its rewrites of the material's texts. None is the model's own."""
    engines = [subject.engine_with(name) for name in fillers]
    found: list[list[Result]] = [[] for _ in fillers]
    for target, readings in material.chunks(report):
        for engine, own in zip(engines, found, strict=True):
            own += engine.rewrite(readings, paper_options(target))
    return found
