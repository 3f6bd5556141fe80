"""amsf train: the phases, then the dev scores, the studies and the model card."""

import random
import sys
from argparse import Namespace
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from amsf.checkpoint.config import Config, EditorConfig, read_config
from amsf.checkpoint.storage import locate
from amsf.checkpoint.variants import VARIANTS
from amsf.devices import choose_device
from amsf.errors import AMSFError
from amsf.evaluation.panel import Panel
from amsf.files import exclusive, write_whole
from amsf.pairs.files import PairTable, read_pairs
from amsf.progress import Report, TerminalReport
from amsf.studies.catalogue import run_study
from amsf.studies.material import from_labelled
from amsf.studies.study import Row, store
from amsf.studies.subject import Subject
from amsf.training.card import model_card
from amsf.training.corpus import Corpus, as_texts, corpus_of_pairs, read_corpus
from amsf.training.forecast import Forecast, planned_work
from amsf.training.logbook import Logbook
from amsf.training.pipeline import check_output, close, train
from amsf.training.presets import PRESETS
from amsf.training.settings import Settings, with_changes
from amsf.training.team import Team
from amsf.transfer.engine import Engine

_STUDIED_A_STYLE = 250
_GATE_LORA_RANK = 8


def run(arguments: Namespace) -> None:
    if not arguments.data and not arguments.pairs:
        raise AMSFError("There is nothing to train on. Name a corpus folder or a table, or give --pairs.")
    settings, folder = _settings(arguments), arguments.output
    team = Team(choose_device(arguments.device))
    folder.resolve().parent.mkdir(parents=True, exist_ok=True)
    with exclusive(folder, f"Another process is training {folder}.") if team.leads else nullcontext():
        check_output(folder, arguments.resume)
        _train(arguments, settings, team)


def _train(arguments: Namespace, settings: Settings, team: Team) -> None:
    folder = arguments.output
    table = read_pairs(arguments.pairs) if arguments.pairs else None
    corpus, settings = _corpus(arguments, table, settings)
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
    config, corpus = train(corpus, folder, settings, team, logbook, _warn, table)

    def report_scoring(study: str, done: int, total: int, losses: Mapping[str, float]) -> None:
        logbook.note_position("scoring", done, total)
        terminal(study, done, total, losses)

    if team.leads:
        logbook.note_position("scoring")
        scores = describe(folder, config, corpus, str(team.device), report_scoring)
        close(folder)
        print(f"On dev: ACC {scores['accuracy']}, BLEU {scores['bleu']}, G-mean {scores['g_mean']}.")
        print(f"Saved {folder}. Try it: amsf app --model {folder}")


def _corpus(arguments: Namespace, table: PairTable | None, settings: Settings) -> tuple[Corpus, Settings]:
    """The text for the paper's networks, and the settings as the pairs leave them."""
    if table is None:
        return read_corpus(arguments.data, arguments.column, arguments.label_column), settings
    parent = read_config(locate(settings.parent)) if settings.parent else None
    only_target = table.targets[0] if len(table.targets) == 1 else None
    if arguments.data:
        corpus = read_corpus(arguments.data, arguments.column, arguments.label_column)
        table.check_fits(corpus.styles)
    elif parent and table.fits(parent.styles) and not settings.ablations:
        # More examples for a model: it keeps its styles, and whichever ways it went.
        corpus = corpus_of_pairs(table.name, parent.styles, table.pairs(parent.styles))
        settings = replace(settings, editor_only=True)
        only_target = parent.only_target
    else:
        corpus = corpus_of_pairs(table.name, table.styles, table.pairs(table.styles))
    return corpus, replace(settings, only_target=settings.only_target or only_target)


def describe(folder: Path, config: Config, corpus: Corpus, device: str, report: Report) -> Row:
    """Stores the studies on dev and the card. Returns the default decoder's scores."""
    subject = Subject(Engine.load(folder, device))
    panel = Panel({style: as_texts(own) for style, own in zip(corpus.styles, corpus.train, strict=True)})
    samples = (random.Random(0).sample(own, min(len(own), _STUDIED_A_STYLE)) for own in corpus.dev)
    dev = from_labelled(subject.engine, dict(zip(corpus.styles, map(as_texts, samples), strict=True)), "dev", panel)
    _say("Scoring it on the dev sentences.")
    alpha = run_study("alpha", subject, dev, report)
    store(alpha, folder)
    for name in config.training["settings"]["ablations"]:
        try:
            store(run_study(name, subject, dev, report), folder)
        except AMSFError as error:  # the model is whole without it
            _warn(f"The {name} study could not be run on dev. {error}")
    scores = alpha.tables["systems"][0]
    write_whole(folder / "README.md", model_card(folder.resolve().name, config, scores, alpha.method).encode())
    return scores


def _settings(arguments: Namespace) -> Settings:
    """The preset, then the parent's architecture, then the config file, then the other flags."""
    settings = PRESETS[arguments.preset]()
    if arguments.parent:
        parent = read_config(locate(arguments.parent))
        shape = parent.editor.shape if isinstance(parent.editor, EditorConfig) else settings.editor_shape
        settings = replace(settings, parent=arguments.parent, architecture=parent.architecture, editor_shape=shape)
    if arguments.config:
        settings = with_changes(settings, arguments.config)
    if arguments.keep_meaning:
        settings = replace(settings, architecture=replace(settings.architecture, keeps_meaning=True))
    gate = settings.architecture.gate
    if gate.projection_size is None and not gate.tuning.tuned_layers:
        # Eq. 1 as printed has no weights of its own, so the encoder is all that can learn.
        gate = replace(gate, tuning=replace(gate.tuning, tuned_layers=gate.tuning.depth, lora_rank=_GATE_LORA_RANK))
        settings = replace(settings, architecture=replace(settings.architecture, gate=gate))
    flags = {
        "seed": arguments.seed,
        "only_target": arguments.to,
        "ablations": tuple(VARIANTS) if arguments.ablations else None,
    }
    return replace(settings, **{name: value for name, value in flags.items() if value is not None})


def _warn(text: str) -> None:
    _say(f"Warning: {text}")


def _say(text: str) -> None:
    print(text, file=sys.stderr)
