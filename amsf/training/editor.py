"""Phase 7: the editor learns from the searched pairs."""

from collections.abc import Sequence

import torch

from amsf.models.editor import NOTHING, OTHER_WORD, Phrase
from amsf.models.networks import Networks
from amsf.training.batches import batch_size, by_length, draw, sentence_count
from amsf.training.lessons import Lesson, commonest_phrases, labels, lessons_from
from amsf.training.loop import Losses, Phase
from amsf.training.pairs import Pair
from amsf.training.settings import Schedule

_PRIOR_SMOOTHING = 0.3
_PRIOR_WEIGHT = 0.6


def train_editor(phase: Phase, networks: Networks, pairs: Sequence[Pair], schedule: Schedule) -> None:
    editor, vocabulary = networks.editor, networks.vocabulary
    lessons = [lesson for lesson in lessons_from(pairs) if lesson.target in phase.targets]
    phrases = _number_phrases(editor.phrases.tolist(), commonest_phrases(vocabulary, lessons, len(editor.phrases)))
    labelled = {id(lesson): own for lesson in lessons if (own := labels(vocabulary, phrases, lesson))}
    lessons = [lesson for lesson in lessons if id(lesson) in labelled]

    for phrase, number in phrases.items():
        editor.phrases[number] = torch.tensor(phrase)
    counts = [[_PRIOR_SMOOTHING] * len(vocabulary) for _ in range(2)]
    for lesson in lessons:
        for (_, action, word), weight in labelled[id(lesson)].items():
            counts[lesson.target][word] += weight * (action == OTHER_WORD)
    editor.word_priors[:] = _PRIOR_WEIGHT * torch.tensor(counts).log()

    def losses(step: list[Lesson]) -> Losses:
        batch = vocabulary.batch([lesson.source for lesson in step])
        targets = batch.words.new_tensor([lesson.target for lesson in step])
        keys = batch.words.new_tensor([(row, *key) for row, lesson in enumerate(step) for key in labelled[id(lesson)]])
        weights = torch.tensor([w for lesson in step for w in labelled[id(lesson)].values()], device=phase.device)
        rows, positions, actions, words = keys.T
        states, action_scores = editor(batch, targets)
        action_loss = -(weights * action_scores[rows, positions, actions]).sum() / len(step)

        written = actions == OTHER_WORD
        slots, slot_of = torch.stack([rows, positions])[:, written].unique(dim=1, return_inverse=True)
        word_scores = editor.words(states[*slots], batch.words[*slots], targets[slots[0]], networks.counterparts)
        word_loss = -(weights[written] * word_scores[slot_of, words[written]]).sum() / len(step)
        return {"loss": action_loss + word_loss, "actions": action_loss, "words": word_loss}

    rng = phase.rng()
    count = sentence_count(schedule, len(lessons)) if lessons else 0
    steps = by_length(draw(lessons, count, rng), batch_size(schedule, count), rng)
    weights = {name: weight for name, weight in networks.own_weights(editor).items() if weight.is_floating_point()}
    editor.train()
    phase.optimise(weights, steps, losses, schedule.learning_rate)
    editor.eval()


def _number_phrases(table: list[list[int]], wanted: Sequence[Phrase]) -> dict[Phrase, int]:
    """An inherited phrase keeps its number, which the action head knows. A new one takes an unwanted place."""
    numbers = {tuple(row): number for number, row in enumerate(table) if tuple(row) in wanted}
    free = sorted(set(range(len(table))) - set(numbers.values()), key=lambda n: (table[n][0] != NOTHING, n))
    return numbers | dict(zip((phrase for phrase in wanted if phrase not in numbers), free, strict=False))
