"""How well held-out levels were predicted."""

import math
from dataclasses import dataclass

import numpy as np

from cpgkit.core.arrays import Floats

_NO_SPREAD = 1e-10


@dataclass(frozen=True)
class Agreement:
    """Both measures have errors, so the line is the first principal component of (observed, inferred)."""

    n: int
    r: float = math.nan
    slope: float = math.nan
    intercept: float = math.nan
    variance_explained: float = math.nan


def agreement(observed: Floats, inferred: Floats) -> Agreement:
    """Cells with no inferred level are left out."""
    known = ~np.isnan(inferred)
    observed, inferred = observed[known], inferred[known]
    if len(observed) < 3 or min(observed.var(), inferred.var()) < _NO_SPREAD:
        return Agreement(len(observed))
    (across, shared), (_, along) = np.cov(observed, inferred)
    slope = math.tan(math.atan2(2 * shared, across - along) / 2)
    return Agreement(
        n=len(observed),
        r=shared / math.sqrt(across * along),
        slope=slope,
        intercept=float(inferred.mean() - slope * observed.mean()),
        variance_explained=(1 + math.hypot(across - along, 2 * shared) / (across + along)) / 2,
    )
