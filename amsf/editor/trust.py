"""The chance that a reader would pass a rewritten sentence: a logistic regression on a few signs.

analysis/calibrate.py fits the weights to blind readings.
"""

from dataclasses import astuple, dataclass

from amsf.paper.scoring import sigmoid

# A sentence, or a whole text, is `transferred` from this trust up.
TRUSTED = 0.8


@dataclass(frozen=True)
class Signs:
    """Each doubt is log(1 + surprisal), since the first few nats tell the most."""

    constant: float
    edited: float  # 1 if anything changed
    edit_doubt: float  # of the pieces that the editor wrote
    copy_doubt: float  # of those that it copied: high if it nearly edited something else
    leftover_doubt: float  # of leaving the rewrite alone on a second reading: high if some of the old style is left
    style: float  # the discriminator's log-odds of the target style, squashed to -1..1


# The `sentiment` model's, for an editor that has no calibration of its own.
DEFAULT_WEIGHTS = Signs(constant=4.0, edited=0.0, edit_doubt=-1.0, copy_doubt=-1.0, leftover_doubt=-1.0, style=0.5)


def trust_of(signs: Signs, weights: Signs) -> float:
    return sigmoid(sum(sign * weight for sign, weight in zip(astuple(signs), astuple(weights), strict=True)))
