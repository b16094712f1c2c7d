"""The moderated F test of stretches, under the true labels and under each decoy. With two groups it is a t test."""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc, fdtri, rel_entr

from cpgkit.core.arrays import Floats, Ints, take_columns
from cpgkit.differential.linear import LinearFit, LinearModel, group_levels, reciprocal
from cpgkit.differential.stretches import Stretches, damped
from cpgkit.differential.variance import Prior

SMALLEST_P = 1e-300
#: Moderation leaves a stretch at least this share of its own variance. Replicates that plainly disagree, as at a C-to-T
#: variant, are then not taken for ordinary ones.
_OWN_VARIANCE = 0.6
_LARGEST_G_RATIO = 1.4  # about 2 ln 2: what two groups of equal weight can reach
_HALF_TRUSTED = 20  # the weight, in reads, at which half of what the G statistic adds is counted


class Tests(NamedTuple):
    labelling: Ints  # ascending; 0 for the true one
    stretch: Ints
    score: Floats  # -ln p
    levels: Floats  # groups by tests

    def take(self, which: Ints | slice) -> "Tests":
        return Tests._make(take_columns(field, which) for field in self)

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
    variance = _moderated_variance(stretches, fit, prior, df) * np.asarray(inflation, np.float32)[..., None]
    # What would fail even with the most degrees of freedom and the largest ratio needs no p-value.
    critical = model.tested * fdtri(model.tested, float(df.max(initial=prior.df)), 1 - largest_p) / _LARGEST_G_RATIO
    wanted = fit.explained > np.float32(critical) * variance
    wanted[0] |= every_true
    wanted &= fit.estimable & (stretches.variance > 0)
    labelling, stretch = np.divmod(np.flatnonzero(wanted), wanted.shape[1])  # several times as fast as nonzero

    level, shares = stretches.level[stretch], fit.group_weights[:, labelling, stretch] / fit.weight[stretch]
    levels = group_levels(level, fit.effects[:, labelling, stretch], shares)
    ratio = _g_ratio(level, levels, shares, fit.weight[stretch])
    statistic = fit.explained[labelling, stretch] / variance[labelling, stretch] * ratio
    p_values = fdtrc(model.tested, df[stretch].astype(float), statistic.astype(float) / model.tested)
    return Tests(labelling, stretch, -np.log(np.maximum(p_values, SMALLEST_P)), levels)


def _moderated_variance(stretches: Stretches, fit: LinearFit, prior: Prior, df: Floats) -> Floats:
    residual = fit.residual
    moderated = (prior.df * prior.scale_at(stretches.level) * stretches.variance + residual) / df
    least = residual * (_OWN_VARIANCE / np.maximum(fit.df, 1).astype(np.float32))
    return np.maximum(moderated, least) + np.float32(prior.floor) * fit.weight


def _g_ratio(level: Floats, levels: Floats, shares: Floats, weight: Floats) -> Floats:
    """The ratio of the G statistic to Pearson's, which turns a sum of squares into a likelihood ratio.

    Squares overrate a few methylated reads in a shallow group beside none in a deep one, and underrate a group at 0 or
    1 beside one that is not. But few reads often agree by chance, so a ratio above 1 counts only as the reads grow.
    """
    shares = np.vstack([1 - shares.sum(axis=0), shares])
    level = np.clip(level.astype(float), 1e-7, 1 - 1e-7)
    levels = levels.astype(float)
    deviance = 2 * (shares * (rel_entr(levels, level) + rel_entr(1 - levels, 1 - level))).sum(axis=0)
    pearson = (shares * np.square(levels - level)).sum(axis=0) / (level * (1 - level))
    ratio = np.clip(deviance * reciprocal(pearson), 0, _LARGEST_G_RATIO)
    return np.where(ratio < 1, ratio, 1 + (ratio - 1) * weight / (weight + _HALF_TRUSTED))
