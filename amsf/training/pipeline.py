"""Runs every phase in order, from a corpus to a checkpoint."""

import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import torch
from torch import nn

from amsf.ablations import save_variants
from amsf.checkpoint import Config, load_checkpoint, locate, save_checkpoint
from amsf.errors import AMSFError
from amsf.files import write_whole
from amsf.models.architecture import Architecture
from amsf.models.backbone import load_backbone
from amsf.models.networks import Networks
from amsf.models.vocabulary import frequent_words
from amsf.progress import Report
from amsf.text.sentences import Sentence
from amsf.training.ablations import filler_variants, train_maskers
from amsf.training.cloze import train_cloze
from amsf.training.corpus import Corpus, as_texts
from amsf.training.counterparts import find_counterparts
from amsf.training.discriminator import discriminator_accuracy, train_discriminator
from amsf.training.editor import train_editor
from amsf.training.gate import train_gate
from amsf.training.inheritance import inherit
from amsf.training.language import start_language_model, train_language_model
from amsf.training.logbook import PROGRESS_FOLDER, Logbook
from amsf.training.loop import Phase
from amsf.training.pairs import make_pairs
from amsf.training.settings import Settings
from amsf.training.sieve import sieve
from amsf.training.styled import train_styled
from amsf.training.teacher import Teacher
from amsf.training.team import Team
from amsf.transfer.engine import Engine
from amsf.transfer.options import Styles, style_index

# Of the discriminator, on dev.
_LEAST_ACCURACY, _GOOD_ACCURACY = 0.6, 0.8
_WATCHED_SENTENCES = 4


def check_output(folder: Path, resume: bool) -> None:
    """Refuses a folder in which training would overwrite something."""
    if folder.exists() and not folder.is_dir():
        raise AMSFError(f"{folder} is a file. Name a folder for the model.")
    if (folder / PROGRESS_FOLDER).is_dir():
        if not resume:
            raise AMSFError(f"{folder} holds an unfinished run. Add --resume to carry on, or name another folder.")
    elif (folder / "config.json").exists():
        raise AMSFError(f"{folder} already holds a finished model. Name another folder.")
    elif folder.exists() and any(folder.iterdir()):
        raise AMSFError(f"{folder} is not empty. Name a new or empty folder for the model.")


def train(
    corpus: Corpus, folder: Path, settings: Settings, team: Team, report: Report, warn: Callable[[str], None]
) -> tuple[Config, Corpus]:
    """Trains into `folder`, carrying on from whatever an earlier run left there, until `close` is called.

    The corpus comes back as it was used: sieved, and with its styles in the model's order.
    """
    device, progress = team.device, folder / PROGRESS_FOLDER
    only_target = settings.only_target and corpus.styles[style_index(corpus.styles, settings.only_target)]
    # All now, so that a failed download comes before any work, and leaves no folder behind.
    load_backbone(settings.architecture.backbone, device)
    teacher = Teacher(settings.teacher, device)
    parent = _load_parent(settings, device)
    _claim(progress, corpus, settings, team)
    logbook = Logbook(folder, report)

    def phase(name: str) -> Phase:
        targets = (corpus.styles.index(only_target),) if only_target else (0, 1)
        return Phase(name, settings.seed, progress, device, logbook if team.leads else lambda *_: None, team, targets)

    if corpus.from_documents:
        corpus = sieve(phase("sieve"), corpus, settings)
    if parent and discriminator_accuracy(parent, corpus.dev) < 0.5:
        corpus = corpus.reversed()  # so that each style inherits from the one that it resembles
    networks = _new_networks(corpus, settings, parent, device)
    train_discriminator(phase("discriminator"), networks, corpus.train, settings.discriminator)
    accuracy = team.leaders(discriminator_accuracy(networks, corpus.dev))
    _check_accuracy(accuracy, corpus.styles, folder, team, warn)
    watched = [as_texts(own[:_WATCHED_SENTENCES]) for own in corpus.dev]
    logbook.watch(Engine(networks, Styles(corpus.styles, only_target)), watched)
    variants = _train_transfer(phase, networks, teacher, corpus.train, settings)

    record = {
        "settings": {name: value for name, value in asdict(settings).items() if name != "architecture"},
        "sentences": dict(zip(corpus.styles, map(len, corpus.train), strict=True)),
        "from_documents": corpus.from_documents,
        "discriminator_dev_accuracy": round(accuracy, 4),
    }
    config = Config(corpus.styles, settings.architecture, record, only_target)
    if team.leads:
        save_variants(folder, networks, variants)
        save_checkpoint(folder, config, networks)
    return config, corpus


def close(folder: Path) -> None:
    """Ends the run, which can then no longer be resumed."""
    shutil.rmtree(folder / PROGRESS_FOLDER)


def _train_transfer(
    phase: Callable[[str], Phase],
    networks: Networks,
    teacher: Teacher,
    sentences: Sequence[Sequence[Sentence]],
    settings: Settings,
) -> dict[str, nn.Module]:
    """Every phase after the discriminator's. Returns the variants for the studies."""
    train_gate(phase("gate"), networks, sentences, settings.gate)
    train_cloze(phase("cloze"), networks, sentences, settings.cloze)
    train_language_model(phase("language"), networks, sentences, settings.language)
    phase("counterparts").once(
        networks.own_weights(networks.counterparts), lambda: find_counterparts(networks, teacher, sentences)
    )
    networks.counterparts.forget_answers()
    pairs = make_pairs(phase("pairs"), networks, teacher, sentences, settings.pairs)
    train_editor(phase("editor"), networks, pairs, settings.editor)
    # Only now, because it overwrites the cloze models, which the search for pairs uses.
    fillers = train_styled(phase("styled"), networks, sentences, settings.styled, filler_variants(settings))
    if "masks" not in settings.ablations:
        return {**fillers}
    return {**fillers, **train_maskers(phase, networks, sentences, settings)}


def _check_accuracy(
    accuracy: float, styles: tuple[str, str], folder: Path, team: Team, warn: Callable[[str], None]
) -> None:
    finding = f"The discriminator tells {styles[0]!r} from {styles[1]!r} in only {accuracy:.0%} of the dev sentences"
    if accuracy < _LEAST_ACCURACY:
        if team.leads:
            shutil.rmtree(folder / PROGRESS_FOLDER)
            (folder / "losses.jsonl").unlink(missing_ok=True)
        raise AMSFError(
            f"{finding}, and {_LEAST_ACCURACY:.0%} is the least that can work. "
            "Check the labels, add rows, or choose styles that differ in their words."
        )
    if accuracy < _GOOD_ACCURACY and team.leads:
        warn(f"{finding}. Under {_GOOD_ACCURACY:.0%}, expect weak transfers; more rows or cleaner labels help.")


def _load_parent(settings: Settings, device: torch.device) -> Networks | None:
    if settings.parent is None:
        return None
    config, networks = load_checkpoint(locate(settings.parent), device)
    if _sizes(config.architecture) != _sizes(settings.architecture):
        raise AMSFError(f"A model that starts from {settings.parent} must keep its architecture's sizes.")
    return networks


def _sizes(architecture: Architecture) -> Architecture:
    gate = replace(architecture.gate, alpha_slope=0, cut=0, neutral_cut=0, neutral_slope=0)
    return replace(architecture, gate=gate, keeps_meaning=False)


def _new_networks(corpus: Corpus, settings: Settings, parent: Networks | None, device: torch.device) -> Networks:
    torch.manual_seed(settings.seed)
    words = frequent_words((s for own in corpus.train for s in own), settings.min_word_count, settings.max_words)
    if parent:
        words = list(dict.fromkeys([*words, *parent.vocabulary.words]))[: settings.max_words + 1]
    networks = Networks(settings.architecture, words, device).requires_grad_(False)
    if parent:
        # The parent's filler has learnt from the very losses that an ablation leaves out.
        inherit(networks, parent, with_filler=not settings.ablations)
    else:
        start_language_model(networks, corpus.train)
    return networks


def _claim(progress: Path, corpus: Corpus, settings: Settings, team: Team) -> None:
    """Work saved under other data or settings would give a model that neither describes."""
    run = json.loads(json.dumps({"data": corpus.fingerprint(), "settings": asdict(settings)}))
    path = progress / "run.json"
    if path.exists():
        earlier = json.loads(path.read_bytes())
        if changed := [part for part in run if run[part] != earlier[part]]:
            raise AMSFError(
                f"The unfinished run in {progress.parent} had different {' and '.join(changed)}. "
                "Resume it with the command that started it, or name another folder."
            )
    team.wait()  # until all have found the folder free
    if team.leads:
        progress.mkdir(parents=True, exist_ok=True)
        write_whole(path, json.dumps(run, indent=2).encode())
