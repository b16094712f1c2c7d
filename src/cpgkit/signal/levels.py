"""What the sites of one side have in common: the spread of their coverage, and a prior for their levels."""

import numpy as np

from cpgkit.core.arrays import Floats, Ints
from cpgkit.core.errors import DataError

_MOST_POINTS = 10_000


class Frequencies:
    """How often each whole number has been seen. Coverages repeat so much that this stays small."""

    def __init__(self) -> None:
        self.values: Ints = np.empty(0, np.int64)
        self.counts: Ints = np.empty(0, np.int64)

    def add(self, values: Ints, counts: Ints) -> None:
        self.values, place = np.unique(np.append(self.values, values), return_inverse=True)
        self.counts = np.bincount(place, np.append(self.counts, counts)).astype(np.int64)

    def quantile(self, share: float) -> float:
        """With linear interpolation."""
        rank = share * (self.counts.sum() - 1)
        below, above = self.values[np.searchsorted(np.cumsum(self.counts), [np.floor(rank), np.ceil(rank)], "right")]
        return float(below + (above - below) * (rank % 1))


def pack_counts(methylated: Ints, total: Ints) -> Ints:
    return total.astype(np.int64) << 32 | methylated


def fit_prior(packed: Frequencies) -> tuple[float, float]:
    """The Beta(a, b) whose CDF is nearest, by least squares over the sites, to that of (c + 1) / (n + 2)."""
    from scipy.optimize import least_squares
    from scipy.special import betainc

    levels, place = np.unique(((packed.values & 0xFFFFFFFF) + 1) / ((packed.values >> 32) + 2), return_inverse=True)
    if len(levels) < 3:
        raise DataError("its sites have too few distinct levels to estimate a prior. Use --plain-levels.")
    weights = np.bincount(place, packed.counts) / packed.counts.sum()
    shares = np.cumsum(weights)
    if len(levels) > _MOST_POINTS:  # very deep coverage: near neighbours act as one point
        group = np.unique(np.floor((levels + shares) * _MOST_POINTS / 2), return_inverse=True)[1]
        sums = np.array([np.bincount(group, weights * part) for part in (1, levels, shares)], float)
        weights, levels, shares = sums[0], sums[1] / sums[0], sums[2] / sums[0]

    def residuals(logs: Floats) -> Floats:
        return np.sqrt(weights) * (betainc(*np.exp(logs), levels) - shares)

    mean = float(weights @ levels)
    size = mean * (1 - mean) / float(weights @ (levels - mean) ** 2) - 1
    start = np.clip(np.log([mean * size, (1 - mean) * size]), -11, 11)
    a, b = np.exp(least_squares(residuals, start, bounds=(-12, 12), ftol=1e-13, xtol=1e-13, gtol=1e-13).x)
    return float(a), float(b)
