"""The moderated F test of stretches, under the true labels and under each decoy. With two groups it is a t test."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, fdtrc, rel_entr

from cpgkit.core.arrays import Floats, Ints
from cpgkit.differential.linear import LinearModel, group_levels, reciprocal
from cpgkit.differential.stretches import Stretches, damped
from cpgkit.differential.variance import Prior

SMALLEST_P = 1e-300


class Tests(NamedTuple):
    labelling: Ints  # ascending; 0 for the true one
    stretch: Ints
    score: Floats  # -ln p
    levels: Floats  # groups by tests

    def take(self, which: Ints | slice) -> "Tests":
        return Tests._make(field[..., which] for field in self)

    def true_and_decoys(self) -> tuple["Tests", "Tests"]:
        true = np.searchsorted(self.labelling, 1)
        return self.take(slice(true)), self.take(slice(true, None))


def moderated_tests(
    stretches: Stretches,
    model: LinearModel,
    prior: Prior,
    largest_p: float,
    *,
    inflation: Floats | float = 1,
    every_true: bool = False,
) -> Tests:
    """The tests whose p-value may be at most ``largest_p``, and with ``every_true`` all of the true labelling.

    ``inflation`` multiplies each labelling's variances.
    """
    fit = model.fit(stretches.values, damped(stretches.weights, prior.dispersion))
    df = prior.df + np.maximum(fit.df, 0).astype(np.float32)
    expected = prior.scale_at(stretches.level) * stretches.variance
    variance = (prior.df * expected + fit.residual) / df * np.asarray(inflation, np.float32)[..., None]
    # A chi-squared test would be bolder, so what fails it needs no p-value.
    wanted = fit.explained > np.float32(chdtri(model.tested, largest_p)) * variance
    wanted[0] |= every_true
    wanted &= fit.estimable & (stretches.variance > 0)
    labelling, stretch = np.nonzero(wanted)

    level, shares = stretches.level[stretch], fit.group_weights[:, labelling, stretch] / fit.weight[stretch]
    levels = group_levels(level, fit.effects[:, labelling, stretch], shares)
    statistic = fit.explained[labelling, stretch] / variance[labelling, stretch] * _sparseness(level, levels, shares)
    p_values = fdtrc(model.tested, df[stretch].astype(float), statistic.astype(float) / model.tested)
    return Tests(labelling, stretch, -np.log(np.maximum(p_values, SMALLEST_P)), levels)


def _sparseness(level: Floats, levels: Floats, shares: Floats) -> Floats:
    """The ratio of the G statistic to Pearson's, where it is below 1.

    Squares overrate a few methylated reads in a shallow group beside none in a deep one. The likelihood does not.
    """
    shares = np.vstack([1 - shares.sum(axis=0), shares])
    level = np.clip(level.astype(float), 1e-7, 1 - 1e-7)
    levels = levels.astype(float)
    deviance = 2 * (shares * (rel_entr(levels, level) + rel_entr(1 - levels, 1 - level))).sum(axis=0)
    pearson = (shares * np.square(levels - level)).sum(axis=0) / (level * (1 - level))
    return np.clip(deviance * reciprocal(pearson), 0, 1)
