"""Runs every phase in order, from a corpus to a checkpoint."""

import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from torch import nn

from amsf.backbones.bert import load_backbone
from amsf.checkpoint.config import Config, EditorConfig
from amsf.checkpoint.storage import save_checkpoint
from amsf.checkpoint.variants import save_variants
from amsf.editor.network import load_editor_backbone
from amsf.editor.training import examples_of, train_editor
from amsf.errors import AMSFError
from amsf.files import write_whole
from amsf.pairs.files import PairTable
from amsf.pairs.rehearsal import rehearsal_pairs
from amsf.pairs.unpaired import make_pairs
from amsf.paper.networks import Networks
from amsf.paper.train_cloze import train_cloze
from amsf.paper.train_discriminator import discriminator_accuracy, train_discriminator
from amsf.paper.train_gate import train_gate
from amsf.paper.train_styled import ExtraLoss, train_styled
from amsf.paper.vocabulary import frequent_words
from amsf.studies.subject import sample_texts
from amsf.text.sentences import Sentence
from amsf.training.ablations import filler_variants, train_maskers
from amsf.training.corpus import Corpus, as_texts
from amsf.training.inheritance import Parent, inherit, load_parent, starting_editor
from amsf.training.logbook import PROGRESS_FOLDER, Logbook
from amsf.training.loop import Phase
from amsf.training.settings import Settings
from amsf.training.sieve import sieve
from amsf.training.team import Team
from amsf.transfer.engine import Engine
from amsf.transfer.options import Styles, style_index

# Of the discriminator, on dev.
_LEAST_ACCURACY, _GOOD_ACCURACY = 0.6, 0.8
_WATCHED_SENTENCES = 4
_STORED_APART = ("architecture", "editor_shape")
_NETWORK_STARTED_BY = {"discriminator": "discriminator", "gate": "gate", "cloze": "filler"}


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
    corpus: Corpus,
    folder: Path,
    settings: Settings,
    team: Team,
    logbook: Logbook,
    warn: Callable[[str], None],
    table: PairTable | None = None,
    extra_loss: ExtraLoss | None = None,
) -> tuple[Config, Corpus]:
    """Trains into `folder`, carrying on from whatever an earlier run left there, until `close` is called.

    With no `table`, the editor's pairs are made from the corpus. The corpus comes back as it was used: sieved, and
    with its styles in the model's order.
    """
    device, progress = team.device, folder / PROGRESS_FOLDER
    only_target = settings.only_target and corpus.styles[style_index(corpus.styles, settings.only_target)]
    # All now, so that a failed download comes before any work, and leaves no folder behind.
    load_backbone(settings.architecture.backbone, device)
    if settings.with_editor:
        load_editor_backbone(settings.editor_shape, device)
    parent = load_parent(settings, device)
    own_loss = getattr(extra_loss, "__name__", type(extra_loss).__name__) if extra_loss else None
    _claim(progress, corpus, table, settings, own_loss, team)

    def phase(name: str) -> Phase:
        if team.leads:
            logbook.note_position(name)
        targets = (corpus.styles.index(only_target),) if only_target else (0, 1)
        return Phase(name, settings.seed, progress, device, logbook if team.leads else lambda *_: None, team, targets)

    if corpus.from_documents:
        corpus = sieve(phase("sieve"), corpus, settings)
    if parent and corpus.styles != parent.config.styles and discriminator_accuracy(parent.networks, corpus.dev) < 0.5:
        corpus = corpus.reversed()  # so that each style inherits from the one that it resembles
    networks, phases = _new_networks(corpus, settings, parent, device), settings.phases
    if "discriminator" in phases:
        train_discriminator(phase("discriminator"), networks, corpus.train, settings.discriminator)
    accuracy = team.leaders(discriminator_accuracy(networks, corpus.dev))
    if "discriminator" in phases:
        _check_accuracy(accuracy, corpus.styles, folder, team, warn)
    inherits_editor = settings.with_editor and parent and isinstance(parent.config.editor, EditorConfig)
    decoder, editor_parent = (
        starting_editor(corpus, settings, parent, device) if "editor" in phases or inherits_editor else (None, None)
    )
    engine = Engine(networks, decoder, Styles(corpus.styles, only_target))
    logbook.watch(engine, [as_texts(sentences[:_WATCHED_SENTENCES]) for sentences in corpus.dev])
    variants = _train_paper(phase, networks, corpus.train, settings, extra_loss)

    examples = []
    if decoder and "editor" in phases:
        if table:
            pairs = table.pairs(corpus.styles)
        else:
            pairs = make_pairs(phase("pairs"), engine, corpus.train, settings.pairs, editor_parent is not None)
        examples = list(examples_of(decoder.editor, pairs))
        if table and (lost := len(pairs) - len(examples)) and team.leads:
            warn(f"{lost:,} of {len(pairs):,} sentences are left out, since they change a name, a link or a number.")
        if table and parent and settings.only == ("editor",):
            examples += examples_of(decoder.editor, rehearsal_pairs(engine, sample_texts(parent.folder), pairs))
        train_editor(phase("editor"), decoder.editor, examples, settings.editor, settings.unchanged_share)

    record = {
        "settings": {name: value for name, value in asdict(settings).items() if name not in _STORED_APART},
        "extra_loss": own_loss,
        "sentences": dict(zip(corpus.styles, map(len, corpus.train), strict=True)),
        "from_documents": corpus.from_documents,
        "discriminator_dev_accuracy": round(accuracy, 4),
        "pairs": {"count": len(examples), "given": table is not None},
        "editor_parent": editor_parent,
    }
    editor_config = EditorConfig(settings.editor_shape, decoder.trust_weights) if decoder else None
    config = Config(corpus.styles, settings.architecture, editor_config, record, only_target)
    if team.leads:
        save_variants(folder, networks, variants)
        save_checkpoint(folder, config, networks, decoder.editor if decoder else None)
    return config, corpus


def close(folder: Path) -> None:
    """Ends the run, which can then no longer be resumed."""
    shutil.rmtree(folder / PROGRESS_FOLDER)


def _train_paper(
    phase: Callable[[str], Phase],
    networks: Networks,
    sentences: Sequence[Sequence[Sentence]],
    settings: Settings,
    extra_loss: ExtraLoss | None,
) -> dict[str, nn.Module]:
    """The paper's phases after the discriminator's. Returns the variants for the studies."""
    variants: dict[str, nn.Module] = {}
    if "gate" in settings.phases:
        train_gate(phase("gate"), networks, sentences, settings.gate)
    if "cloze" in settings.phases:
        train_cloze(phase("cloze"), networks, sentences, settings.cloze)
    if "styled" in settings.phases:
        ablated = filler_variants(settings)
        variants |= train_styled(phase("styled"), networks, sentences, settings.styled, ablated, extra_loss)
    if "masks" in settings.ablations:
        variants |= train_maskers(phase, networks, sentences, settings)
    return variants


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


def _new_networks(corpus: Corpus, settings: Settings, parent: Parent | None, device: torch.device) -> Networks:
    torch.manual_seed(settings.seed)
    if parent and settings.only:
        words = list(parent.networks.vocabulary.words)
    else:
        words = frequent_words((s for own in corpus.train for s in own), settings.min_word_count, settings.max_words)
        if parent:
            words = list(dict.fromkeys([*words, *parent.networks.vocabulary.words]))[: settings.max_words + 1]
    networks = Networks(settings.architecture, words, device).requires_grad_(False)
    if parent:
        afresh = [network for name, network in _NETWORK_STARTED_BY.items() if name in settings.only]
        # The parent's filler has learnt from the very losses that an ablation leaves out.
        inherit(networks, parent.networks, but=afresh + ["filler"] * bool(settings.ablations))
    return networks


def _claim(
    progress: Path, corpus: Corpus, table: PairTable | None, settings: Settings, own_loss: str | None, team: Team
) -> None:
    """Work saved under other data or settings would give a model that neither describes."""
    pairs = table and hashlib.sha256(json.dumps(table.rows).encode()).hexdigest()
    run = json.loads(
        json.dumps({"data": corpus.fingerprint(), "pairs": pairs, "settings": asdict(settings), "loss": own_loss})
    )
    path = progress / "run.json"
    if path.exists():
        earlier = json.loads(path.read_bytes())
        if changed := [part for part in run if run[part] != earlier.get(part)]:
            raise AMSFError(
                f"The unfinished run in {progress.parent} had different {' and '.join(changed)}. "
                "Resume it with the command that started it, or name another folder."
            )
    team.wait()  # until all have found the folder free
    if team.leads:
        progress.mkdir(parents=True, exist_ok=True)
        write_whole(path, json.dumps(run, indent=2).encode())
