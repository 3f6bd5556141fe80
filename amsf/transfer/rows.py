"""A table's rows in, and the cells that they gain out. Files and DataFrames both come through here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, NamedTuple

from amsf.errors import AMSFError
from amsf.results import Result, Status
from amsf.tables.cells import cell_text, holds_text, is_blank
from amsf.tables.writing import distinct_names
from amsf.transfer.assembly import skipped
from amsf.transfer.engine import Engine
from amsf.transfer.labels import Labels
from amsf.transfer.options import Options


class Added(NamedTuple):
    text: str | None  # None where it is left out
    status: str
    reason: str
    edits: str
    confidence: float | None
    alpha: float | None
    target: str | None
    trust: float | None


ADDED_COLUMNS = tuple(f"amsf_{name}" for name in Added._fields)
RANK_COLUMN = "amsf_rank"


class Cells(NamedTuple):
    text: Any
    aim: Any  # its cell in the column of targets or of labels, if there is one


@dataclass(frozen=True)
class RowRewriter:
    engine: Engine
    options: Options
    labels: Labels | None  # with these, a row's aim is its own label; without, its target

    def rewrite(self, rows: Sequence[Cells]) -> list[Result]:
        results: dict[int, Result] = {}
        targets: dict[int, int | None] = {}
        for index, row in enumerate(rows):
            try:
                if not holds_text(row.text):
                    raise AMSFError("The cell is empty." if is_blank(row.text) else "The cell holds no text.")
                targets[index] = self._target(row)
            except AMSFError as error:
                results[index] = self.skip(row, str(error))
        rewritten = self.engine.transfer_each([rows[i].text for i in targets], list(targets.values()), self.options)
        results.update(zip(targets, rewritten, strict=True))
        return [results[index] for index in range(len(rows))]

    def skip(self, row: Cells, reason: str) -> Result:
        result = skipped(cell_text(row.text), reason)
        try:
            target = self._target(row)
        except AMSFError:
            return result
        return result if target is None else replace(result, target=self.engine.styles.names[target])

    def _target(self, row: Cells) -> int | None:
        name = self.labels.opposite(row.aim) if self.labels else cell_text(row.aim).strip()
        return self.engine.styles.target(name) if name else self.options.target


def check_aim(to: str | None, to_column: Any, label_column: Any, label_map: Any) -> None:
    if sum(choice not in (None, "") for choice in (to, to_column, label_column)) > 1:
        raise AMSFError("Give one target style, a column of targets or a column of labels, not both.")
    if label_map and label_column in (None, ""):
        raise AMSFError("A label map needs a label column.")


def check_min_trust(min_trust: float) -> float:
    if isinstance(min_trust, bool) or not isinstance(min_trust, Real) or not 0 <= float(min_trust) <= 1:
        raise AMSFError(f"min_trust must be a number from 0 to 1, not {min_trust!r}.")
    return float(min_trust)


def added_names(columns: Sequence[str], n: int, others: Sequence[str] = ()) -> list[str]:
    """A table that has been through here before keeps its old results."""
    names = [*ADDED_COLUMNS, *[RANK_COLUMN] * (n > 1), *others]
    return distinct_names([*dict.fromkeys(columns), *names])[-len(names) :]


def added_rows(result: Result) -> list[Added]:
    """One for the result, and one for each alternative."""
    if result.status is Status.SKIPPED:
        return [Added(result.text, str(result.status), result.reason, "", None, None, result.target or None, None)]
    return [
        Added(
            own.text,
            str(own.status),
            own.reason,
            "; ".join(f"{word.text} → {word.replacement or '∅'}" for word in own.words if word.edited),
            round(own.confidence, 3),
            round(own.alpha, 3),
            own.target,
            round(own.trust, 3),
        )
        for own in (result, *result.alternatives)
    ]


def trusted_only(added: Added, source: str, min_trust: float, must_change: bool) -> Added:
    """`must_change` is for a row that is turned away from its label: its own text would now be mislabelled."""
    if not min_trust:
        return added
    if added.trust is None:
        return added._replace(text=None)
    if must_change and added.text == source:
        return added._replace(text=None, reason=f"Left out, since nothing was changed. {added.reason}")
    if added.trust < min_trust:
        reason = f"Left out, since its trust, {added.trust:g}, is under {min_trust:g}. {added.reason}".strip()
        return added._replace(text=None, status=str(Status.UNCERTAIN), reason=reason)
    return added
