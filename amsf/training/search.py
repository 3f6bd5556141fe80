"""The slow, wide search for a sentence's best rewrite. The editor learns to do in one pass what it finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from amsf.models.networks import Networks
from amsf.text.tokens import LITERAL_KEY, NUMBER_KEY
from amsf.training.proposals import EDIT_PRICE, Edit, Proposer
from amsf.training.teacher import Teacher
from amsf.transfer.masking import Plan
from amsf.transfer.ranking import Faults, judge, judge_fluency, prices_for, softplus
from amsf.transfer.rewrite import Fills, filled
from amsf.transfer.scoring import Keys, fluencies

# How many attempts reach each stage.
_SINGLES, _COMBINED_SINGLES, _COMBINATIONS, _SHORTLIST, _FINALISTS = 22, 16, 14, 10, 6
# In nats: a single edit may score this far under no edit and still be combined, and a finalist this far under the best.
_SINGLE_SLACK, _FINALIST_SLACK = 3.0, 4.5
_ENOUGH_CONTRAST, _CONTRAST_WEIGHT = 5.0, 1.5
_FLUENCY_WEIGHT, _TEACHER_WEIGHT, _COST_WEIGHT, _RISE_WEIGHT = 0.4, 0.5, 0.7, 8.0
_WORD_ALLOWANCE, _PIECE_ALLOWANCE = 3.5, 3.6  # nats, so that neither language model simply prefers the shortest
_PRICES = Faults(
    weak_style=1.8,
    weak_clauses=1.5,
    weak_tally=0.0,  # the contrast between the styles does its job
    left_behind=4.0,
    turned_twice=6.0,
    stranded=5.0,
    form_changes=2.0,
    misplaced_adverbs=0.0,  # the teacher sees these
    opening_negation=2.5,
    plain_negations=1.5,
    loose_negations=2.0,
    negated_attributes=4.0,
    stressed_do=3.0,
    plain_swaps=0.0,  # a proposal's cost has it
    unrelated=0.0,  # likewise
    edits=EDIT_PRICE,
    lost_spelling=1.0,
)
_MAX_EDITS = 4
_PER_POSITION = 4
# The rise in the teacher's loss a piece past which a rewrite reads clearly worse than its source.
_TOLERATED_RISE = 0.4


@dataclass(frozen=True)
class Attempt:
    fills: dict[int, str]
    cost: float
    penalty: float  # its faults, priced
    fluency: float = 0.0  # against the source's, by the corpus's language model
    teacher_fluency: float | None = None  # the same by the teacher
    rise: float = 0.0
    unlikeness: float = 0.0

    @property
    def score(self) -> float:
        teacher = self.fluency if self.teacher_fluency is None else self.teacher_fluency
        stumble = _RISE_WEIGHT * softplus(8 * (self.rise - _TOLERATED_RISE)) / 8
        return (
            _FLUENCY_WEIGHT * self.fluency
            + _TEACHER_WEIGHT * teacher
            - stumble
            - _COST_WEIGHT * self.cost
            - self.penalty
            - self.unlikeness
        )


def search(networks: Networks, proposer: Proposer, teacher: Teacher, plans: Sequence[Plan]) -> list[list[Attempt]]:
    """Each plan's best attempts, best first. Each stage is dearer than the last, and sees fewer."""
    unedited = _judged(networks, plans, [[Edit((), 0.0)]] * len(plans))
    baselines = [own[0] for own in judge_fluency(networks, plans, [[{}]] * len(plans), _WORD_ALLOWANCE)]

    def with_fluencies(attempts: list[list[Attempt]]) -> list[list[Attempt]]:
        scores = judge_fluency(
            networks, plans, [[attempt.fills for attempt in own] for own in attempts], _WORD_ALLOWANCE
        )
        return [
            [replace(attempt, fluency=score - baseline) for attempt, score in zip(own, own_scores, strict=True)]
            for own, own_scores, baseline in zip(attempts, scores, baselines, strict=True)
        ]

    singles = _judged(networks, plans, proposer.propose(plans))
    singles = with_fluencies([_varied(own, _SINGLES, 2 * _PER_POSITION) for own in singles])
    combinations = [_combine(own, start[0]) for own, start in zip(singles, unedited, strict=True)]
    several = with_fluencies([_best(own, _COMBINATIONS) for own in _judged(networks, plans, combinations)])
    shortlists = [_distinct(plan, one + more) for plan, one, more in zip(plans, singles, several, strict=True)]
    penalties = _unlikeness(networks, plans, [[attempt.fills for attempt in own] for own in shortlists])
    finalists = [
        _finalists([replace(attempt, unlikeness=penalty) for attempt, penalty in zip(own, own_penalties, strict=True)])
        for own, own_penalties in zip(shortlists, penalties, strict=True)
    ]
    contested = [index for index, own in enumerate(finalists) if len(own) > 1]
    # Dropping a common word always raises the mean loss, and is the usual edit where the meaning stays.
    minds_rise = not networks.architecture.keeps_meaning
    decided = _with_teacher(teacher, [plans[i] for i in contested], [finalists[i] for i in contested], minds_rise)
    for index, own in zip(contested, decided, strict=True):
        finalists[index] = own
    return finalists


def _unlikeness(networks: Networks, plans: Sequence[Plan], rewrites: Sequence[Sequence[Fills]]) -> list[list[float]]:
    """A penalty for rewrites that the language model does not find clearly likelier in the target style.

    Unlike the discriminator's, its evidence adds up word by word, so it notices half a turn.
    """
    enough = 0.0 if networks.architecture.keeps_meaning else _ENOUGH_CONTRAST
    work = zip(plans, rewrites, strict=True)
    asked = [(filled(plan.reading.keys, fills), plan.target) for plan, several in work for fills in several]
    sentences, targets = [keys for keys, _ in asked], [target for _, target in asked]
    scores = fluencies(networks, sentences * 2, targets + [1 - target for target in targets])
    answers = (own - other for own, other in zip(scores, scores[len(asked) :], strict=False))
    return [[_CONTRAST_WEIGHT * softplus((enough - next(answers)) / 2) for _ in several] for several in rewrites]


def _best(attempts: Sequence[Attempt], count: int) -> list[Attempt]:
    return sorted(attempts, key=lambda attempt: -attempt.score)[:count]


def _varied(attempts: Sequence[Attempt], count: int, per_position: int) -> list[Attempt]:
    """The best, with no one word taking all the places."""
    by_positions: dict[tuple[int, ...], list[Attempt]] = {}
    for attempt in attempts:
        by_positions.setdefault(tuple(attempt.fills), []).append(attempt)
    return _best([attempt for own in by_positions.values() for attempt in _best(own, per_position)], count)


def _distinct(plan: Plan, attempts: Sequence[Attempt]) -> list[Attempt]:
    distinct: dict[Keys, Attempt] = {}
    for attempt in _best(attempts, 2 * _FINALISTS):
        distinct.setdefault(filled(plan.reading.keys, attempt.fills), attempt)
    return list(distinct.values())[:_SHORTLIST]


def _finalists(attempts: Sequence[Attempt]) -> list[Attempt]:
    ranked = _best(attempts, _FINALISTS)
    return [attempt for attempt in ranked if attempt.score > ranked[0].score - _FINALIST_SLACK]


def _judged(networks: Networks, plans: Sequence[Plan], edits: Sequence[Sequence[Edit]]) -> list[list[Attempt]]:
    prices = prices_for(networks, _PRICES)
    verdicts = judge(networks, plans, [[dict(edit.fills) for edit in own] for own in edits])
    return [
        [
            Attempt(dict(edit.fills), edit.cost, verdict.penalty(prices))
            for edit, verdict in zip(own, own_verdicts, strict=True)
        ]
        for own, own_verdicts in zip(edits, verdicts, strict=True)
    ]


def _combine(singles: Sequence[Attempt], unedited: Attempt) -> list[Edit]:
    """Sets of single edits, chosen as if their gains added up; the best few of each size."""
    hopeful = [single for single in singles if single.score > unedited.score - _SINGLE_SLACK]
    useful = _varied(hopeful, _COMBINED_SINGLES, _PER_POSITION)
    beam = [(single.score, index, single.fills, single.cost) for index, single in enumerate(useful)]
    combinations = []
    for size in range(2, _MAX_EDITS + 1):
        grown = [
            (gain + useful[index].score, index, fills | useful[index].fills, cost + useful[index].cost)
            for gain, last, fills, cost in beam
            for index in range(last + 1, len(useful))
            if fills.keys().isdisjoint(useful[index].fills)
        ]
        beam = sorted(grown, key=lambda item: -item[0])[: 2 * _COMBINATIONS // (size - 1) ** 2 + 1]
        combinations += [Edit(tuple(sorted(fills.items())), cost) for _, _, fills, cost in beam]
    return combinations


def _with_teacher(
    teacher: Teacher, plans: Sequence[Plan], attempts: Sequence[list[Attempt]], minds_rise: bool
) -> list[list[Attempt]]:
    texts = [
        as_written(filled(plan.reading.keys, fills))
        for plan, own in zip(plans, attempts, strict=True)
        for fills in ({}, *(attempt.fills for attempt in own))
    ]
    answers = iter(teacher.log_probabilities(texts) if texts else [])
    ranked = []
    for own in attempts:
        source_total, source_length = next(answers)
        rescored = []
        for attempt in own:
            total, length = next(answers)
            fluency = total - source_total + _PIECE_ALLOWANCE * (length - source_length)
            rescored.append(
                replace(
                    attempt, teacher_fluency=fluency, rise=minds_rise * (source_total / source_length - total / length)
                )
            )
        ranked.append(_best(rescored, len(own)))
    return ranked


def as_written(keys: Keys) -> str:
    """Keys as ordinary text, which is what the teacher knows."""
    spelt = {NUMBER_KEY: "3", LITERAL_KEY: "it"}
    text = ""
    for key in keys:
        word = key.capitalize() if key.partition("'")[0] == "i" else spelt.get(key, key)
        text += word if not text or key in ".,!?;:)%..." or text[-1] in "($" else f" {word}"
    # With no full stop the teacher would not mind a sentence that breaks off.
    return text[:1].upper() + text[1:] + "." * (not text or text[-1].isalnum())
