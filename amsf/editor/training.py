"""The editor learns from example pairs, by cross-entropy on each piece of the rewrite."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import regex
from torch.nn import functional

from amsf.editor.alignment import align, reworded
from amsf.editor.network import Editor, Pieces
from amsf.editor.output import COMMON_PIECES
from amsf.editor.search import MAX_SOURCE_PIECES
from amsf.pairs.pair import Pair
from amsf.text.protection import protected_positions
from amsf.training.batches import batch_size, by_length, draw, sentence_count
from amsf.training.loop import Losses, Phase
from amsf.training.schedules import Schedule

_IGNORED = -100  # cross_entropy's mark for padding
_GOES_ON = regex.compile(r"[\w'-]")


@dataclass(frozen=True)
class Example:
    source: Pieces
    rewrite: Pieces
    target: int

    def __len__(self) -> int:
        return len(self.source) + len(self.rewrite)


def examples_of(editor: Editor, pairs: Iterable[Pair]) -> Iterator[Example]:
    """As decoding would write them. A pair that changes a protected token gives none."""
    for pair in pairs:
        spelling, protected = editor.spell(pair.source), protected_positions(pair.source)
        edits = align(pair.source, spelling, editor.spell(pair.rewrite).text(), protected)
        fills = {position: fill for edit in edits for position, fill in edit.items()}
        example = Example(editor.pieces(spelling.text()), editor.pieces(spelling.text(fills)), pair.target)
        if protected.isdisjoint(reworded(pair.source, fills)) and len(example) <= 2 * MAX_SOURCE_PIECES:
            yield example


def train_editor(
    phase: Phase, editor: Editor, examples: Sequence[Example], schedule: Schedule, unchanged_share: float
) -> None:
    """`unchanged_share` of the rewrites are also shown as sources, so that a text in the target style is left alone."""
    rng = phase.rng()
    settled = rng.sample(examples, round(unchanged_share * len(examples)))
    examples = [*examples, *(Example(example.rewrite, example.rewrite, example.target) for example in settled)]

    # A sampled softmax: scoring all 50,000 pieces would take a quarter of the time. On a small table, the commonest
    # pieces stand in for the wrong words that the table lacks.
    vocabulary = editor.head.weight
    scored = sorted(
        {*range(min(COMMON_PIECES, len(vocabulary))), *(p for e in examples for p in (*e.source, *e.rewrite))}
    )
    column_of = {piece: column for column, piece in enumerate(scored)}
    output_embeddings = vocabulary[scored]

    def losses(step: Sequence[Example]) -> Losses:
        encoded = editor.encode([example.source for example in step], [example.target for example in step])
        states, _ = editor.decode(encoded, editor.padded([[*editor.opening, *example.rewrite] for example in step]))
        labels = editor.padded(
            [[_IGNORED, *(column_of[piece] for piece in (*example.rewrite, editor.end_id))] for example in step],
            _IGNORED,
        )
        real = labels != _IGNORED
        logits = functional.linear(states[real], output_embeddings)
        # For each sentence, not each piece: batches hold sentences of one length, and all should count alike.
        return {"loss": functional.cross_entropy(logits.float(), labels[real], reduction="sum") / len(step)}

    count = sentence_count(schedule, len(examples)) if examples else 0
    steps = by_length(draw(examples, count, rng), batch_size(schedule, count), rng)
    phase.optimise(editor.trained_weights(), steps, losses, schedule.learning_rate)
    note_whole_words(editor, examples)
    editor.learn_pieces({piece for example in examples for piece in {*example.rewrite} - {*example.source}})


def note_whole_words(editor: Editor, examples: Sequence[Example]) -> None:
    """The piece "slow" is a word, but "un" mostly starts one."""
    text_of = cache(lambda piece: editor.text([piece]))
    balance: Counter[int] = Counter()
    for example in examples:
        for piece, following in pairwise((*example.rewrite, editor.end_id)):
            if text_of(piece).startswith(" ") and text_of(piece)[1:].isalpha():
                balance[piece] += -1 if _GOES_ON.match(text_of(following)) else 1
    editor.whole_words[[piece for piece, count in balance.items() if count > 0]] = True
