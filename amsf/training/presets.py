"""Whole sets of settings, by name."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from amsf.editor.network import EditorShape
from amsf.paper.architecture import Architecture, GateShape, Tuning
from amsf.training.schedules import PRINTED_BUDGET_STRENGTH, GateTraining, Schedule, StyledTraining
from amsf.training.settings import Settings


def cpu() -> Settings:
    """What the bundled models use: DistilBERT and BART with adapters, sized for two cores."""
    return Settings(
        architecture=Architecture(
            backbone="distilbert/distilbert-base-uncased",
            embedding_size=128,
            gru_size=128,
            gate=GateShape(
                Tuning(4, 0, None), projection_size=512, alpha_slope=4.0, cut=-0.5, neutral_cut=0.3, neutral_slope=0.3
            ),
            filler=Tuning(depth=6, tuned_layers=3, lora_rank=8),
            word_correction_size=64,
        ),
        min_word_count=2,
        max_words=9000,
        discriminator=Schedule(epochs=4, max_sentences=400_000, batch_size=128, learning_rate=2e-3),
        gate=GateTraining(
            # Kept short: with more steps the gate also learns topic words that lean to one style.
            Schedule(epochs=10, max_sentences=20_000, batch_size=128, learning_rate=1.2e-4),
            learnable_discriminator=False,
            printed_budget=False,
            printed_adversary=False,
            alpha_range=(0.15, 0.27),
            discriminator_weight=1.0,
            gate_weight=1.0,
            budget_strength=0.02,
            mask_price=1.2,
        ),
        cloze=Schedule(epochs=3, max_sentences=36_000, batch_size=64, learning_rate=1.5e-3),
        styled=StyledTraining(
            Schedule(epochs=2, max_sentences=10_000, batch_size=64, learning_rate=4e-4),
            printed_consistency=False,
            transfer_weight=1.0,
            diversity_weight=0.3,
            consistency_weight=1.5,
            anchor_weight=0.4,
            tally_weight=0.4,
            beta=0.5,
        ),
        editor_shape=EditorShape("facebook/bart-base", "aadd2ab0ae0c8268c7c9693540e9904811f36177", lora_rank=32),
        editor=Schedule(epochs=1.4, max_sentences=None, batch_size=24, learning_rate=5e-4),
        pairs=6000,
        unchanged_share=0.25,
    )


def paper(gate_epochs: int = 20, learnable: bool = False) -> Settings:
    """Section 4.3, by default for Yelp with a fixed discriminator: all of bert-base is trained. Meant for a GPU."""
    base = cpu()
    whole = Tuning(depth=12, tuned_layers=12, lora_rank=None)

    def epochs(count: int) -> Schedule:
        return Schedule(epochs=count, max_sentences=None, batch_size=128, learning_rate=5e-5)

    return replace(
        base,
        architecture=replace(
            base.architecture,
            backbone="google-bert/bert-base-uncased",
            embedding_size=512,
            gru_size=250,
            gate=replace(base.architecture.gate, tuning=whole),
            filler=whole,
        ),
        max_words=30_000,
        discriminator=replace(base.discriminator, max_sentences=None),
        gate=replace(base.gate, schedule=epochs(gate_epochs), budget_strength=PRINTED_BUDGET_STRENGTH).weighed(
            learnable
        ),
        cloze=epochs(50),
        styled=replace(base.styled, schedule=epochs(10)),
        editor=replace(base.editor, epochs=3, batch_size=64),
        pairs=100_000,
    )


def tiny() -> Settings:
    """Seconds of training. It proves that the pipeline runs, and little else."""
    base = cpu()

    def sentences(count: int, learning_rate: float) -> Schedule:
        return Schedule(epochs=100, max_sentences=count, batch_size=16, learning_rate=learning_rate)

    return replace(
        base,
        architecture=replace(
            base.architecture,
            embedding_size=16,
            gru_size=16,
            gate=replace(base.architecture.gate, tuning=Tuning(1, 0, None), projection_size=16),
            filler=Tuning(depth=1, tuned_layers=1, lora_rank=2),
            word_correction_size=8,
        ),
        min_word_count=1,
        max_words=2000,
        discriminator=sentences(1600, 1e-2),
        gate=replace(base.gate, schedule=sentences(480, 3e-3)),
        cloze=sentences(480, 1e-2),
        styled=replace(base.styled, schedule=sentences(160, 3e-3)),
        editor=sentences(32, 3e-4),
        pairs=16,
    )


PRESETS: dict[str, Callable[[], Settings]] = {
    "tiny": tiny,
    "cpu": cpu,
    "paper": paper,
    "paper-learnable": partial(paper, gate_epochs=45, learnable=True),
    "paper-imdb": partial(paper, gate_epochs=30),
    "paper-imdb-learnable": partial(paper, gate_epochs=50, learnable=True),
}
METHODS: dict[str, Callable[[Settings], Settings]] = {
    "full": lambda settings: settings,
    "paper": lambda settings: replace(settings, with_editor=False),
    "printed": lambda own: replace(own, with_editor=False, gate=own.gate.as_printed(), styled=own.styled.as_printed()),
}
