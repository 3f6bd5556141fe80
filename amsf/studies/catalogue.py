"""The four studies by name, for whatever treats them alike."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from amsf.progress import Report, TerminalReport
from amsf.studies import alpha, consistency, diversity, masks
from amsf.studies.material import Material, from_folder
from amsf.studies.study import Study, store
from amsf.studies.subject import Subject, check_variants
from amsf.transfer.engine import Engine

_STUDIES = {"alpha": alpha, "diversity": diversity, "consistency": consistency, "masks": masks}
NAMES = tuple(_STUDIES)


def run_study(name: str, subject: Subject, material: Material, report: Report) -> Study:
    check_variants(subject.folder, name)
    return _STUDIES[name].run(subject, material, report)


def summary(study: Study) -> tuple[str, str]:
    """What to look at, and whether the paper's finding held."""
    return _STUDIES[study.name].LOOK_AT, _STUDIES[study.name].finding(study)


def terms(study: Study) -> str:
    return _STUDIES[study.name].TERMS


def rebuild(name: str, model: str, folder: Path, **source_names: Any) -> str:
    """Runs a study on a corpus folder and stores it in the model. Returns its finding."""
    subject = Subject(Engine.load(model))
    study = run_study(name, subject, replace(from_folder(subject.engine, folder), **source_names), TerminalReport())
    store(study, subject.folder)
    return summary(study)[1]
