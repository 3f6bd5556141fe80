"""`amsf.train`: the phases, then the dev scores, the studies and the model card."""

import os
import random
import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from amsf.checkpoint.config import Config, read_config
from amsf.checkpoint.storage import locate
from amsf.devices import choose_device
from amsf.errors import AMSFError
from amsf.evaluation.panel import Panel
from amsf.files import exclusive, write_whole
from amsf.model import AMSF
from amsf.pairs.files import PairTable, read_pairs
from amsf.paper.train_styled import ExtraLoss
from amsf.progress import Report, TerminalReport
from amsf.studies.catalogue import run_study
from amsf.studies.material import from_labelled
from amsf.studies.study import Row, store
from amsf.studies.subject import Subject
from amsf.training import pipeline
from amsf.training.card import model_card
from amsf.training.choices import choose_settings
from amsf.training.corpus import Corpus, as_texts, corpus_of_pairs, read_corpus
from amsf.training.forecast import Forecast, planned_work
from amsf.training.logbook import Logbook
from amsf.training.settings import Settings
from amsf.training.team import Team
from amsf.transfer.engine import Engine

StrPath = str | os.PathLike[str]

_STUDIED_A_STYLE = 250


def train(
    data: StrPath | None,
    output: StrPath,
    *,
    pairs: StrPath | None = None,
    preset: str = "cpu",
    method: str = "full",
    parent: StrPath | None = None,
    only: str | Sequence[str] = (),
    extra_loss: ExtraLoss | None = None,
    config: StrPath | Mapping[str, Any] | None = None,
    to: str | None = None,
    keep_meaning: bool = False,
    ablations: bool = False,
    column: str | None = None,
    label_column: str | None = None,
    seed: int | None = None,
    resume: bool = False,
    device: str | None = None,
) -> AMSF:
    """Does what `amsf train` does, and returns the model. `parent` is its `--from`.

    config: a JSON file, or the same as a dict.
    extra_loss: a function of one batch's masked slots, which is added to the styled filling loss (Eq. 15).
    """
    if not data and not pairs:
        raise AMSFError("There is nothing to train on. Name a corpus folder or a table, or give --pairs.")
    settings = choose_settings(preset, method, parent, only, config, to, keep_meaning, ablations, seed)
    if pairs and "editor" not in settings.phases:
        raise AMSFError("Only the editor learns from pairs, and this run does not train it.")
    if extra_loss and "styled" not in settings.phases:
        raise AMSFError("extra_loss belongs to the styled phase, and this run leaves that out.")
    folder, team = Path(output), Team(choose_device(device))
    folder.resolve().parent.mkdir(parents=True, exist_ok=True)
    with exclusive(folder, f"Another process is training {folder}.") if team.leads else nullcontext():
        pipeline.check_output(folder, resume)
        table = read_pairs(Path(pairs)) if pairs else None
        corpus = read_corpus(Path(data), column, label_column) if data else None
        corpus, settings = _with_pairs(corpus, table, settings) if table else (corpus, settings)
        assert corpus
        return AMSF(_run(corpus, table, settings, extra_loss, folder, team))


def _run(
    corpus: Corpus, table: PairTable | None, settings: Settings, extra_loss: ExtraLoss | None, folder: Path, team: Team
) -> Engine:
    if team.leads:
        counts = " and ".join(f"{len(own):,} {style}" for style, own in zip(corpus.styles, corpus.train, strict=True))
        where = f"{team.device}" + (f", in {team.size} processes" if team.size > 1 else "")
        _say(f"Training on {counts} sentences, on {where}. If it is stopped, add --resume.")
        if table and (unaligned := table.unaligned):
            _warn(
                f"{unaligned:,} rows of {table.name} are left out: text and rewrite have unequal numbers of sentences."
            )
    scored = sum(min(len(sentences), _STUDIED_A_STYLE) for sentences in corpus.dev)
    work = planned_work(settings, sum(map(len, corpus.train)), len(table.rows) if table else None, scored)
    terminal = TerminalReport()
    logbook = Logbook(folder, terminal, Forecast(work))
    config, corpus = pipeline.train(corpus, folder, settings, team, logbook, _warn, table, extra_loss)
    team.wait()  # until the model is saved
    engine = Engine.load(folder, str(team.device))

    def report_scoring(study: str, done: int, total: int, losses: Mapping[str, float]) -> None:
        logbook.note_position("scoring", done, total)
        terminal(study, done, total, losses)

    if team.leads:
        logbook.note_position("scoring")
        scores = _describe(Subject(engine), config, corpus, report_scoring)
        pipeline.close(folder)
        print(f"On dev: ACC {scores['accuracy']}, BLEU {scores['bleu']}, G-mean {scores['g_mean']}.")
        print(f"Saved {folder}. Try it: amsf app --model {folder}")
    return engine


def _with_pairs(corpus: Corpus | None, table: PairTable, settings: Settings) -> tuple[Corpus, Settings]:
    """The text for the paper's networks, and the settings as the pairs leave them."""
    parent = read_config(locate(settings.parent)) if settings.parent else None
    only_target = table.targets[0] if len(table.targets) == 1 else None
    if corpus:
        table.check_fits(corpus.styles)
    elif parent and table.fits(parent.styles) and not settings.ablations:
        # More examples for a model: it keeps its styles, and whichever ways it went.
        corpus = corpus_of_pairs(table.name, parent.styles, table.pairs(parent.styles))
        settings = replace(settings, only=settings.only or ("editor",))
        only_target = parent.only_target
    else:
        corpus = corpus_of_pairs(table.name, table.styles, table.pairs(table.styles))
    return corpus, replace(settings, only_target=settings.only_target or only_target)


def _describe(subject: Subject, config: Config, corpus: Corpus, report: Report) -> Row:
    """Stores the studies on dev and the card. Returns the default decoder's scores."""
    panel = Panel({style: as_texts(own) for style, own in zip(corpus.styles, corpus.train, strict=True)})
    samples = (random.Random(0).sample(own, min(len(own), _STUDIED_A_STYLE)) for own in corpus.dev)
    dev = from_labelled(subject.engine, dict(zip(corpus.styles, map(as_texts, samples), strict=True)), "dev", panel)
    _say("Scoring it on the dev sentences.")
    alpha = run_study("alpha", subject, dev, report)
    store(alpha, subject.folder)
    for name in config.training["settings"]["ablations"]:
        try:
            store(run_study(name, subject, dev, report), subject.folder)
        except AMSFError as error:  # the model is whole without it
            _warn(f"The {name} study could not be run on dev. {error}")
    scores = alpha.tables["systems"][0]
    write_whole(subject.folder / "README.md", model_card(subject.folder.name, config, scores, alpha.method).encode())
    return scores


def _warn(text: str) -> None:
    _say(f"Warning: {text}")


def _say(text: str) -> None:
    print(text, file=sys.stderr)
