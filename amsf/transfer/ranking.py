"""Judges rewrites of a sentence: is every opinion turned, how much is lost, and does it read well?

Training's search and the search decoder look for the same faults, each at its own prices in nats.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import mul
from os.path import commonprefix
from typing import NamedTuple

from amsf.models.networks import Networks
from amsf.text.clauses import split_clauses
from amsf.text.dependents import dependents
from amsf.text.function_words import FUNCTION_WORDS, SENTENCE_ADVERBS
from amsf.text.negation import NEGATORS, negation_count, outside_negation
from amsf.transfer import grammar
from amsf.transfer.grammar import is_content, is_swap
from amsf.transfer.masking import Plan
from amsf.transfer.rewrite import Fills, fill_keys, filled
from amsf.transfer.scoring import TELLING_LEAN, Keys, fluencies, margins, toward

# The levels that are good enough. All were chosen on Yelp's dev set.
_ENOUGH_MARGIN = 3.5
_ENOUGH_CLAUSE_MARGIN = 1.0
_ENOUGH_LETTERS, _LETTERS_STEEPNESS = 0.52, 40.0
ENOUGH_TALLY = 3.0
_TALLIED_SCORE = 0.5  # a telling word that was there before counts in the tally if the gate scores it under this
_MAX_SHORTFALL = 5.0
# The discriminator doubts "the room was clean", since rooms come up in complaints. So a true opposite is evidence too.
_LIKELY_OPPOSITE, _OPPOSITE_EVIDENCE = 0.2, 6.0
_ANY_WORD = 0.005  # the probability granted to a word that is no counterpart
# A clause holds an opinion if it leans away from the target by this much.
_OPINION_MARGIN = 1.0
# An edit also breaks the runs of letters that cross its edges: about this many letters' worth.
_SEAM_LETTERS = 2.5


@dataclass(frozen=True)
class Opinion:
    clause: range
    words: tuple[int, ...]  # the positions that carry it


class Faults(NamedTuple):
    """How much of each fault a rewrite has; or, as prices, what a unit of each costs."""

    weak_style: float
    weak_clauses: float
    weak_tally: float  # the words, each judged alone and added up; unlike the discriminator, a sum sees half a turn
    left_behind: float  # words that carried an opinion and still do
    turned_twice: float  # clauses such as "never had a bad meal", from "always had a good meal"
    stranded: float  # "any" without its negation, "a little" before the opposite of its word, "the" with no noun
    form_changes: float
    misplaced_adverbs: float  # "avoid it" → "definitely it"
    opening_negation: float  # a negation put before the first word, which seldom makes a sentence
    plain_negations: float  # how far from stylistic the gate finds all that an added negation governs
    loose_negations: float  # "not friendly and slow", where the negation seems to reach the second word
    negated_attributes: float  # "not great pizza"
    stressed_do: float  # "did always work", for "always worked"
    plain_swaps: float  # how far from stylistic the gate finds the words that are replaced or dropped
    unrelated: float  # the surprisal of each new word as the old one's counterpart
    edits: float
    lost_spelling: float


@dataclass(frozen=True)
class Verdict:
    margin: float  # the log-odds of the target
    faults: Faults

    def penalty(self, prices: Faults) -> float:
        return sum(map(mul, prices, self.faults))


def prices_for(networks: Networks, prices: Faults) -> Faults:
    """Styles that keep the meaning differ by what one of them adds, so dropping it is enough, and is no loss."""
    if not networks.architecture.keeps_meaning:
        return prices
    return prices._replace(
        weak_style=1.0, weak_clauses=0.7, weak_tally=0.0, plain_swaps=prices.plain_swaps / 2, lost_spelling=0.3
    )


def softplus(value: float) -> float:
    return max(value, 0.0) + math.log1p(math.exp(-abs(value)))


def _shortfall(gap: float) -> float:
    """Levels off, so that a sentence which no honest edit can turn is not mangled to please the discriminator."""
    return _MAX_SHORTFALL * math.tanh(softplus(gap) / _MAX_SHORTFALL)


def judge(networks: Networks, plans: Sequence[Plan], rewrites: Sequence[Sequence[Fills]]) -> list[list[Verdict]]:
    """`rewrites` holds several for each plan."""
    all_opinions = [_opinions(networks, plan) for plan in plans]
    work = list(zip(plans, all_opinions, rewrites, strict=True))
    versions = [[filled(plan.reading.keys, fills) for fills in several] for plan, _, several in work]
    clauses = [
        filled(plan.reading.keys, fills, opinion.clause)
        for plan, opinions, several in work
        for fills in several
        for opinion in opinions
    ]
    wholes = [version for own in versions for version in own]
    asked = [*wholes, *clauses]
    margin_of = dict(zip(asked, margins(networks, asked), strict=True))
    next_clause = iter(clauses).__next__
    keeps_meaning = networks.architecture.keeps_meaning
    clause_faults = _meaning_faults if keeps_meaning else _clause_faults

    def plainness(plan: Plan, position: int) -> float:
        return min(max(0.0, plan.reading.scores[position] - networks.gate.shape.cut), _MAX_SHORTFALL)

    def verdict(plan: Plan, opinions: list[Opinion], fills: Fills, rewritten: Keys) -> Verdict:
        keys, margin = plan.reading.keys, toward(plan.target, margin_of[rewritten])
        plain = {key for key, score in zip(keys, plan.reading.scores, strict=True) if score > _TALLIED_SCORE}
        leans = (networks.lean(key) for key in outside_negation(rewritten) if key not in plain)
        telling = [toward(plan.target, lean) for lean in leans if abs(lean) > TELLING_LEAN]
        # Only a whole turn earns this, or one opposite would excuse the opinion beside it.
        earned = not keeps_meaning and min(telling, default=0.0) > -2 * TELLING_LEAN
        evidence = [_opposites(networks, plan, opinion, fills) if earned else 0.0 for opinion in opinions]
        clause_margins = [toward(plan.target, margin_of[next_clause()]) + own for own in evidence]
        faults = [clause_faults(keys, opinion, fills) for opinion in opinions]
        scopes = grammar.negated_scopes(keys, fills)
        return Verdict(
            margin,
            Faults(
                weak_style=_shortfall(_ENOUGH_MARGIN - margin - sum(evidence)),
                weak_clauses=sum(_shortfall(_ENOUGH_CLAUSE_MARGIN - own) for own in clause_margins),
                weak_tally=_shortfall(ENOUGH_TALLY - sum(telling) - sum(evidence) / 2),
                left_behind=sum(fault[0] for fault in faults),
                turned_twice=sum(fault[1] for fault in faults),
                stranded=grammar.stranded(keys, fills, rewritten, networks.vocabulary),
                form_changes=sum(
                    grammar.changes_form(keys, fills, position, networks.vocabulary) for position in fills
                ),
                misplaced_adverbs=sum(fill in SENTENCE_ADVERBS and is_content(keys[p]) for p, fill in fills.items()),
                opening_negation=negation_count(rewritten[:1]) > negation_count(keys[:1]) and " " in fills.get(0, ""),
                plain_negations=sum(min(plainness(plan, position) for position in scope) for scope in scopes),
                loose_negations=sum(grammar.runs_on(keys, fills, scope) for scope in scopes),
                negated_attributes=sum(grammar.negates_attribute(keys, fills, p, networks.vocabulary) for p in fills),
                stressed_do=sum(grammar.stresses_do(keys, fills, position) for position in fills),
                plain_swaps=sum(
                    plainness(plan, position)
                    for position in _lost_words(keys, fills)
                    if not (keeps_meaning and keys[position] in FUNCTION_WORDS)
                ),
                unrelated=sum(_unrelatedness(networks, plan, p, fill) for p, fill in fills.items()),
                edits=len(fills),
                lost_spelling=_shortfall(_LETTERS_STEEPNESS * (_ENOUGH_LETTERS - letters_kept(keys, fills))),
            ),
        )

    return [
        [verdict(plan, opinions, fills, version) for fills, version in zip(several, own, strict=True)]
        for (plan, opinions, several), own in zip(work, versions, strict=True)
    ]


def judge_fluency(
    networks: Networks, plans: Sequence[Plan], rewrites: Sequence[Sequence[Fills]], allowance: float
) -> list[list[float]]:
    """Log-probabilities in the target style, with an `allowance` a word, so that deleting is no gain in itself."""
    work = zip(plans, rewrites, strict=True)
    asked = [(filled(plan.reading.keys, fills), plan.target) for plan, several in work for fills in several]
    scores = fluencies(networks, [keys for keys, _ in asked], [target for _, target in asked])
    answers = iter(score + allowance * len(keys) for score, (keys, _) in zip(scores, asked, strict=True))
    return [[next(answers) for _ in several] for several in rewrites]


def letters_kept(keys: Keys, fills: Fills) -> float:
    """How much of the spelling survives."""
    lost = 0.0
    for position, fill in fills.items():
        lost += _letters_lost(keys[position], fill.replace(" ", ""))
        lost += _SEAM_LETTERS * (position - 1 not in fills) * (0.3 if position == 0 else 1)
    return 1 - lost / max(1.0, sum(map(len, keys)) - _SEAM_LETTERS / 2)


@lru_cache(maxsize=50_000)
def _letters_lost(old: str, new: str) -> float:
    """What is lost counts four times as much as what is added."""
    shared = max(len(commonprefix([old, new])), len(commonprefix([old[::-1], new[::-1]])))
    shared *= shared > 2
    return 0.8 * (len(old) - shared) + 0.2 * (len(new) - shared)


def _opinions(networks: Networks, plan: Plan) -> list[Opinion]:
    """The clauses that have a stylistic word and lean away from the target."""
    reading, cut = plan.reading, networks.gate.shape.cut
    found = []
    for clause in split_clauses(reading.tokens):
        own = [position for position in clause if position in plan.entries]
        against = -toward(plan.target, reading.leans[own[0]][0]) if own else 0.0
        stylistic = tuple(p for p in own if reading.scores[p] < cut)
        if not negation_count(reading.keys[clause.start : clause.stop]):
            # Complaints often open with praise, so the discriminator doubts "the nurse was kind". The word decides.
            against = max(
                [against, *(-toward(plan.target, networks.lean(reading.keys[p])) - TELLING_LEAN for p in stylistic)]
            )
        if against > _OPINION_MARGIN and min(reading.scores[p] for p in own) < cut + min(against, 4.0) / 2:
            found.append(Opinion(clause, stylistic))
    return found


def _opposites(networks: Networks, plan: Plan, opinion: Opinion, fills: Fills) -> float:
    """In nats, the evidence that the opinion is turned because its words became their true opposites."""
    keys, id_of = plan.reading.keys, networks.vocabulary.id_of
    swapped = [position for position in opinion.words if position in fills]
    if not swapped or negation_count(keys[opinion.clause.start : opinion.clause.stop]):
        return 0.0
    shares = (networks.counterparts.of(plan.target, id_of(keys[p])).get(id_of(fills[p]), 0.0) for p in swapped)
    return _OPPOSITE_EVIDENCE * sum(math.sqrt(s) for s in shares if s > _LIKELY_OPPOSITE) / len(opinion.words)


def _clause_faults(keys: Keys, opinion: Opinion, fills: Fills) -> tuple[int, int]:
    """Words left behind, and whether the clause was turned twice.

    A clause turns when its negation changes or when its words do. Both at once turn it back.
    """
    if not any(position in fills for position in opinion.clause):
        return len(opinion.words), 0
    before = negation_count(keys[opinion.clause.start : opinion.clause.stop])
    after = negation_count(filled(keys, fills, opinion.clause))
    if before == after:
        return 0 if before else sum(position not in fills for position in opinion.words), 0
    changed = next(
        p for p in opinion.clause if p in fills and negation_count(fill_keys(fills[p])) != (keys[p] in NEGATORS)
    )
    swapped = any(is_swap(keys[p], fills[p]) for p in opinion.words if p in fills and p > changed)
    return 0, int(swapped or after > max(1, before))


def _meaning_faults(keys: Keys, opinion: Opinion, fills: Fills) -> tuple[int, int]:
    """As `_clause_faults`, where the meaning must stay: any change of negation turns it."""
    before = negation_count(keys[opinion.clause.start : opinion.clause.stop])
    return sum(p not in fills for p in opinion.words), int(
        before != negation_count(filled(keys, fills, opinion.clause))
    )


def _lost_words(keys: Keys, fills: Fills) -> list[int]:
    """The positions swapped or dropped, less those that grammar changes along with a neighbour."""
    dependent = dependents(keys, fills)
    return [
        position
        for position, fill in fills.items()
        if (is_swap(keys[position], fill) or not (fill or keys[position] in NEGATORS))
        and (position not in dependent or (fill and keys[position] not in FUNCTION_WORDS))
    ]


def _unrelatedness(networks: Networks, plan: Plan, position: int, fill: str) -> float:
    word, vocabulary = plan.reading.keys[position], networks.vocabulary
    if word in FUNCTION_WORDS or not is_swap(word, fill):
        return 0.0
    known = networks.counterparts.of(plan.target, vocabulary.id_of(word))
    # Against the word's best counterpart, so that a word with no clear opposite is free to take any.
    return math.log((max(known.values()) + _ANY_WORD) / (known.get(vocabulary.id_of(fill), 0.0) + _ANY_WORD))
