"""How well a score tells two groups apart. A higher score speaks for the positive group."""

from dataclasses import dataclass

import numpy as np

from cpgkit.core.arrays import Floats


@dataclass(frozen=True)
class Roc:
    """The curve runs from (0, 0) to (1, 1), with a point for each distinct score."""

    false_positive_rates: Floats
    true_positive_rates: Floats
    area: float
    cutpoint: float  # scores above it are called positive
    sensitivity: float
    specificity: float

    @property
    def youden(self) -> float:
        return self.sensitivity + self.specificity - 1


def roc_curve(positives: Floats, negatives: Floats) -> Roc:
    """The curve of two non-empty groups of finite scores, and the cut-point that maximises Youden's index.

    The cut-point lies midway between two neighbouring scores. Of equally good ones the highest is taken, so where no
    cut beats chance it is the highest score, and nothing is called.
    """
    scores = np.unique(np.concatenate([positives, negatives]).astype(np.float64))[::-1]
    hits, false_alarms = (
        np.concatenate([[0], group.size - np.searchsorted(np.sort(group), scores)]) for group in (positives, negatives)
    )
    best = int(np.argmax(hits * negatives.size - false_alarms * positives.size))  # whole numbers, so ties are exact
    cutpoint = scores[best]
    if best and (middle := scores[best] / 2 + scores[best - 1] / 2) < scores[best - 1]:
        cutpoint = middle
    true_rates, false_rates = hits / positives.size, false_alarms / negatives.size
    return Roc(
        false_positive_rates=false_rates,
        true_positive_rates=true_rates,
        area=float(np.trapezoid(true_rates, false_rates)),
        cutpoint=float(cutpoint),
        sensitivity=float(true_rates[best]),
        specificity=float(1 - false_rates[best]),
    )
