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
    copy_doubt: float  # of those that it copied: high if it nearly edited something else, or was made to leave it
    length: float  # the log of its words: a long sentence has more to go wrong
    style: float  # the discriminator's log-odds of the target style, squashed to -1..1


# The `sentiment` model's, for an editor that has no calibration of its own.
DEFAULT_WEIGHTS = Signs(constant=3.152, edited=1.046, edit_doubt=-1.371, copy_doubt=-1.751, length=-0.892, style=1.561)


def trust_of(signs: Signs, weights: Signs) -> float:
    return sigmoid(sum(sign * weight for sign, weight in zip(astuple(signs), astuple(weights), strict=True)))
