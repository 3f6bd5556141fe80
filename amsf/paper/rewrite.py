"""What a decoder hands back for one sentence."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from amsf.paper.masking import Plan
from amsf.paper.scoring import Keys, sigmoid, toward
from amsf.results import Candidate
from amsf.text.splice import article_for
from amsf.text.tokens import tokenize

Fills = Mapping[int, str]  # by position


# The log-odds of the target style at which a filled sentence has done its job: a probability of 0.88.
ENOUGH_MARGIN = 2.0
# The share of sentences well past that margin that passed a blind reading (docs/results.md).
_PASS_RATE = 0.47


@dataclass(frozen=True)
class Rewrite:
    fills: dict[int, str]  # by position: every mask, and whatever changed beside one
    candidates: dict[int, tuple[Candidate, ...]]  # by position, for every mask
    margin: float  # the discriminator's, of the sentence as rewritten
    alpha: float  # the least that allows these edits
    trust: float
    enough_trust: float  # from which this decoder's sentences, and texts, count as transferred
    exact_case: bool = False  # the fills and candidates do not take the case of the words that they replace

    @property
    def trusted(self) -> bool:
        return self.trust >= self.enough_trust


def untouched(plan: Plan) -> Rewrite:
    """A sentence in which the gate masked nothing. It is as right as it is unlikely to have the other style."""
    margin = plan.reading.margin
    return Rewrite({}, {}, margin, 0.0, sigmoid(toward(plan.target, margin) + ENOUGH_MARGIN), 0.0)


def judged_by_margin(
    plan: Plan, fills: dict[int, str], candidates: dict[int, tuple[Candidate, ...]], margin: float
) -> Rewrite:
    """For a decoder that fills masks, and has only the discriminator to check them."""
    excess = toward(plan.target, margin) - ENOUGH_MARGIN
    return Rewrite(fills, candidates, margin, plan.least_alpha(fills), _PASS_RATE * sigmoid(excess), _PASS_RATE / 2)


def avoiding(plan: Plan, rewrite: Rewrite | None) -> Plan:
    """The plan for another rewrite, in other words than this one's."""
    fills = rewrite.fills.values() if rewrite else ()
    written = {token.key for fill in fills for token in tokenize(fill) if token.is_word}
    return replace(plan, avoided=plan.avoided | (written - {*plan.reading.keys, "a", "an"}))


def filled(keys: Keys, fills: Fills) -> Keys:
    """The rewritten sentence, as the networks read it."""
    result: list[str] = []
    for position, source in enumerate(keys):
        for key in [token.key for token in tokenize(fills[position])] if position in fills else [source]:
            disturbed = position in fills or position - 1 in fills
            if disturbed and result and result[-1] in ("a", "an") and key[0].isalpha():
                result[-1] = article_for(key)
            result.append(key)
    return tuple(result)
