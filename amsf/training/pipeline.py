"""Runs every phase in order, from a corpus to a checkpoint."""

import json
import shutil
from dataclasses import asdict, replace
from pathlib import Path

import torch

from amsf.checkpoint import Config, load_checkpoint, locate, save_checkpoint, write_whole
from amsf.errors import AMSFError
from amsf.models.architecture import Architecture
from amsf.models.backbone import load_backbone
from amsf.models.networks import Networks
from amsf.models.vocabulary import frequent_words
from amsf.progress import Report
from amsf.training.card import model_card
from amsf.training.cloze import train_cloze
from amsf.training.corpus import Corpus
from amsf.training.counterparts import find_counterparts
from amsf.training.discriminator import discriminator_accuracy, train_discriminator
from amsf.training.editor import train_editor
from amsf.training.gate import train_gate
from amsf.training.inheritance import inherit
from amsf.training.language import start_language_model, train_language_model
from amsf.training.loop import Phase
from amsf.training.pairs import make_pairs
from amsf.training.settings import Settings
from amsf.training.sieve import sieve
from amsf.training.styled import train_styled
from amsf.training.teacher import Teacher

PROGRESS_FOLDER = ".progress"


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


def train(corpus: Corpus, folder: Path, settings: Settings, device: torch.device, report: Report) -> Config:
    """Trains into `folder`, carrying on from whatever an earlier run left there."""
    progress = folder / PROGRESS_FOLDER
    # Both now, so that a failed download comes before any work, and leaves no folder behind.
    load_backbone(settings.architecture.backbone, device)
    teacher = Teacher(settings.teacher, device)
    parent = _load_parent(settings, device)
    _claim(progress, corpus, settings)

    def phase(name: str) -> Phase:
        return Phase(name, settings.seed, progress, device, report)

    if corpus.from_documents:
        corpus = sieve(phase("sieve"), corpus, settings)
    if parent and discriminator_accuracy(parent, corpus.dev) < 0.5:
        corpus = corpus.reversed()  # so that each style inherits from the one that it resembles
    networks = _new_networks(corpus, settings, parent, device)
    train_discriminator(phase("discriminator"), networks, corpus.train, settings.discriminator)
    accuracy = discriminator_accuracy(networks, corpus.dev)
    train_gate(phase("gate"), networks, corpus.train, settings.gate)
    train_cloze(phase("cloze"), networks, corpus.train, settings.cloze)
    train_language_model(phase("language"), networks, corpus.train, settings.language)
    phase("counterparts").once(
        networks.own_weights(networks.counterparts), lambda: find_counterparts(networks, teacher, corpus.train)
    )
    pairs = make_pairs(phase("pairs"), networks, teacher, corpus.train, settings.pairs)
    train_editor(phase("editor"), networks, pairs, settings.editor)
    # Last, because it overwrites the cloze models, which the search for pairs uses.
    train_styled(phase("styled"), networks, corpus.train, settings.styled)

    record = {
        "settings": {name: value for name, value in asdict(settings).items() if name != "architecture"},
        "sentences": dict(zip(corpus.styles, map(len, corpus.train), strict=True)),
        "from_documents": corpus.from_documents,
        "discriminator_dev_accuracy": round(accuracy, 4),
    }
    config = Config(corpus.styles, settings.architecture, record)
    write_whole(folder / "README.md", model_card(folder.resolve().name, config).encode())
    save_checkpoint(folder, config, networks)
    shutil.rmtree(progress)
    return config


def _load_parent(settings: Settings, device: torch.device) -> Networks | None:
    if settings.parent is None:
        return None
    config, networks = load_checkpoint(locate(settings.parent), device)
    if _sizes(config.architecture) != _sizes(settings.architecture):
        raise AMSFError(f"A model that starts from {settings.parent} must keep its architecture's sizes.")
    return networks


def _sizes(architecture: Architecture) -> Architecture:
    return replace(architecture, gate=replace(architecture.gate, alpha_slope=0, cut=0, neutral_cut=0, neutral_slope=0))


def _new_networks(corpus: Corpus, settings: Settings, parent: Networks | None, device: torch.device) -> Networks:
    torch.manual_seed(settings.seed)
    words = frequent_words((s for own in corpus.train for s in own), settings.min_word_count, settings.max_words)
    if parent:
        words = list(dict.fromkeys([*words, *parent.vocabulary.words]))[: settings.max_words + 1]
    networks = Networks(settings.architecture, words, device).requires_grad_(False)
    if parent:
        inherit(networks, parent)
    else:
        start_language_model(networks, corpus.train)
    return networks


def _claim(progress: Path, corpus: Corpus, settings: Settings) -> None:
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
    progress.mkdir(parents=True, exist_ok=True)
    write_whole(path, json.dumps(run, indent=2).encode())
