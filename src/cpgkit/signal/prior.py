"""Methyl-IT's prior for the levels of one side's sites: a beta distribution, fitted by empirical Bayes."""

import numpy as np

from cpgkit.core.arrays import Floats, Ints
from cpgkit.core.errors import DataError
from cpgkit.core.frequencies import Frequencies

_MOST_POINTS = 10_000


def smoothed_levels(methylated: Ints, total: Ints) -> Floats:
    """By Laplace's rule of succession."""
    return (methylated + 1.0) / (total + 2.0)


def fit_prior(smoothed: Frequencies) -> tuple[float, float]:
    """The Beta(a, b) whose CDF is nearest, by least squares over the sites, to that of their smoothed levels."""
    from scipy.optimize import least_squares
    from scipy.special import betainc

    levels = smoothed.values
    if len(levels) < 3:
        raise DataError("its sites have too few distinct levels to estimate a prior. Use --plain-levels.")
    weights = smoothed.counts / smoothed.counts.sum()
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
