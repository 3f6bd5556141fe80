"""Evaluates systems on a corpus folder, beside plain copying."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from amsf.errors import AMSFError
from amsf.evaluation import fluency
from amsf.evaluation.metrics import Estimate, TestSet, bleu_signature, estimate, plain, score
from amsf.evaluation.outputs import Outputs, Sources, read_outputs
from amsf.evaluation.panel import Panel
from amsf.tables.corpus import has_training_texts, read_split, training_texts

COPY = "copy the input"
_HEADINGS = {"accuracy": "ACC", "bleu": "BLEU", "reference_bleu": "ref BLEU", "g_mean": "G-mean", "perplexity": "PPL"}


@dataclass(frozen=True)
class Report:
    split: str
    sentences: int
    systems: dict[str, dict[str, Estimate]]
    signatures: dict[str, str]
    notes: list[str]

    def table(self) -> str:
        names = list(self.systems[COPY])
        rows = [["", *self.systems]]
        for name in names:
            cells = (_cell(own[name], with_p=system != COPY) for system, own in self.systems.items())
            rows.append([_HEADINGS.get(name, name.replace("accuracy_to_", "  to ")), *cells])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "   ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows
        ]
        footer = [f"{self.sentences:,} {self.split} sentences; 95% bootstrap intervals in brackets."]
        footer += ["* differs from the first system, by a paired bootstrap test at p < 0.05."] * (len(self.systems) > 2)
        footer += [f"{_HEADINGS[name]}: {signature}" for name, signature in self.signatures.items()]
        return "\n".join([*lines, "", *footer, *self.notes])


def _cell(score: Estimate, with_p: bool) -> str:
    differs = with_p and score.p is not None and score.p < 0.05
    return f"{score.value:.1f} ({score.low:.1f}–{score.high:.1f}){'*' * differs}"


def check_judge_has_text(folder: Path, split: str) -> None:
    if not has_training_texts(folder) and (split == "dev" or not any(folder.glob("dev.*.txt"))):
        raise AMSFError(
            f"The style judge learns from texts other than the {split} files, and {folder} has none. "
            "Add two train.STYLE.txt files, or one labelled table."
        )


def score_systems(folder: Path, split: str, sources: Sources, systems: Mapping[str, Outputs]) -> Report:
    first = next(iter(sources))
    stems = sorted((folder / "references").glob(f"*.{first}.txt")) if split == "test" else []
    references = [read_outputs(p.with_name(p.name.removesuffix(f".{first}.txt")), sources) for p in stems]

    notes = []
    if has_training_texts(folder) or split == "dev":
        corpus = training_texts(folder)
    else:
        corpus = read_split(folder, "dev")
        notes.append("The folder has no training text, so the judge and the 5-gram model come from its dev files.")
    if not sources.keys() <= corpus.keys():
        raise AMSFError(f"The {split} files have the styles {list(sources)}, and the training text {list(corpus)}.")
    panel = Panel(corpus)
    notes += [] if panel.ngrams else [fluency.MISSING]
    targets = [1 - panel.styles.index(style) for style, own in sources.items() for _ in own]
    test = TestSet(panel.styles, _flat(list(sources.values())), targets, [_flat(own) for own in references])

    flat = {name: _flat(outputs) for name, outputs in systems.items()} | {COPY: test.sources}
    signatures = {"bleu": bleu_signature(1)} | (
        {"reference_bleu": bleu_signature(len(references))} if references else {}
    )
    scores = {name: score(test, outputs, panel.judge, panel.ngrams) for name, outputs in flat.items()}
    rival = next(iter(scores.values()))
    estimates = {
        system: {name: estimate(values, None if own is rival else rival[name]) for name, values in own.items()}
        for system, own in scores.items()
    }
    return Report(split, len(targets), estimates, signatures, notes)


def _flat(outputs: Outputs) -> list[str]:
    return [plain(text) for own in outputs for text in own]
