"""How much replicates vary, learnt from many stretches of one size: an empirical Bayes prior, as in Smyth (2004).

A sample's value has the variance ``s2 * stretch.variance * (1 / weight + dispersion)``. From stretch to stretch, ``s2``
follows a scaled inverse chi-squared distribution, whose scale depends on the level. Few degrees of freedom mean that
some stretches vary far more than most, as where animals differ in genotype, and then only agreeing replicates convince.
All is fitted to residuals, by restricted maximum likelihood, so that a treatment's effect does not enter.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from cpgkit.core.arrays import Floats, Ints
from cpgkit.differential.linear import LinearModel, reciprocal
from cpgkit.differential.stretches import Stretches, damped

MEDIAN_CHI_SQUARED = 0.455  # on one degree of freedom
FEWEST_STRETCHES = 100
MOST_STRETCHES = 6000
_LEVEL_EDGES = np.array([0.02, 0.08, 0.25, 0.5, 0.75, 0.92, 0.98], np.float32)
_MIDDLE_BINS = (3, 4)  # from 0.25 to 0.75
#: Capped, since rare stretches that vary wildly hardly show in a likelihood, yet decide the top of a ranking.
_DEGREES = (2, 3, 4, 6, 8, 12, 18, 27, 40)
_SITE_DEGREES = _DEGREES[:-2]  # more so, since any site may hold a C-to-T variant
_USUAL_DF = 8  # at which the dispersion is chosen
_DISPERSIONS = (0, 0.1, 0.3, 1, 3, 10)  # times the sampling variance at the median weight
_EM_STEPS = 4
_POOLING = 50  # a level's scale is drawn toward that of all levels, as by this many degrees of freedom
_FLOOR = 0.07  # of the usual window's variance


@dataclass(frozen=True)
class Prior:
    dispersion: float
    scales: Floats  # by level
    df: float
    floor: float = 0  # times a stretch's weight, this is added to its variance

    def scale_at(self, level: Floats) -> Floats:
        return self.scales[np.searchsorted(_LEVEL_EDGES, level)]


def flat_prior(scale: float, df: float, dispersion: float = 0) -> Prior:
    return Prior(dispersion, np.full(len(_LEVEL_EDGES) + 1, scale, np.float32), df)


#: For an input too small to learn from: replicates vary somewhat more than by sampling, and may vary far more.
VAGUE = flat_prior(1, 3, 0.02)


class _Residuals(NamedTuple):
    squares: Floats
    df: Ints
    bins: Ints
    variance: Floats
    log_jacobian: float
    dispersion: float


def fit_gene_prior(genes: Stretches, model: LinearModel) -> Prior | None:
    """None if too few genes vary at all.

    In an invertebrate most genes are unmethylated and steady, and the few methylated ones give the extremes. So a gene
    has a say in the degrees of freedom in proportion to its binomial variance.
    """
    if (residuals := _at_best_dispersion(genes, model)) is None:
        return None
    df = max(_DEGREES, key=lambda df: _fit_scales(residuals, df)[0] @ residuals.variance)
    return Prior(residuals.dispersion, _fit_scales(residuals, df)[1].astype(np.float32), df)


def fit_window_prior(windows: Stretches, model: LinearModel) -> Prior | None:
    """A search over windows picks the extremes of the noise, so their prior is more wary than the likeliest one.

    It has half the degrees of freedom. And it has a floor, as in SAM (Tusher et al. 2001), so that a slight change in a
    window with hardly any variance does not outrank large ones. The floor is relative, since in CHH all is slight.
    """
    if (residuals := _at_best_dispersion(windows, model)) is None:
        return None
    df = max(_DEGREES, key=lambda df: _fit_scales(residuals, df)[0].sum())
    prior = Prior(residuals.dispersion, _fit_scales(residuals, df)[1].astype(np.float32), max(df / 2, _DEGREES[0]))
    usual_variance = np.mean(prior.scale_at(windows.level) * windows.variance)
    usual_weight = np.median(damped(windows.weights, prior.dispersion).sum(axis=0))
    return replace(prior, floor=float(_FLOOR * usual_variance / usual_weight))


def fit_site_prior(sites: Stretches, model: LinearModel) -> Prior | None:
    """One scale serves all levels, or the small changes of steady sites near 0 and 1 would outrank large ones.

    A large change leaves a site at a middle level, so the sites there set the degrees of freedom.
    """
    if (residuals := _at_best_dispersion(sites, model)) is None:
        return None
    middle = np.isin(residuals.bins, _MIDDLE_BINS)
    deciding = middle if middle.sum() >= FEWEST_STRETCHES else slice(None)
    df = max(_SITE_DEGREES, key=lambda df: _fit_scales(residuals, df)[0][deciding].sum())
    scales = _fit_scales(residuals, df)[1]
    return flat_prior(float(np.exp(np.log(scales[residuals.bins]).mean())), df, residuals.dispersion)


def _at_best_dispersion(stretches: Stretches, model: LinearModel) -> _Residuals | None:
    """Of an even sample of the stretches that vary and have replicates."""
    varying = np.flatnonzero(stretches.variance > 0)
    stretches = stretches.take(varying[:: len(varying) // MOST_STRETCHES + 1])
    fit = model.fit(stretches.values, stretches.weights)
    stretches = stretches.take(np.flatnonzero(fit.estimable[0] & (fit.df > 0)))
    if len(stretches.level) < FEWEST_STRETCHES:
        return None
    usual_weight = float(np.median(stretches.weights[stretches.weights > 0]))
    return max((_residuals(stretches, model, ratio / usual_weight) for ratio in _DISPERSIONS), key=_likelihood)


def _likelihood(residuals: _Residuals) -> float:
    return residuals.log_jacobian + float(_fit_scales(residuals, _USUAL_DF)[0].sum())


def _residuals(stretches: Stretches, model: LinearModel, dispersion: float) -> _Residuals:
    weights = damped(stretches.weights, dispersion)
    fit = model.fit(stretches.values, weights)
    determinants = _log_sum(fit.information) + fit.log_determinant.sum(dtype=float)
    squares = fit.residual[0] * reciprocal(stretches.variance)
    bins = np.searchsorted(_LEVEL_EDGES, stretches.level)
    log_jacobian = (_log_sum(weights) - determinants) / 2
    return _Residuals(squares.astype(float), np.maximum(fit.df, 0), bins, stretches.variance, log_jacobian, dispersion)


def _fit_scales(residuals: _Residuals, prior_df: float) -> tuple[Floats, Floats]:
    """Each stretch's log likelihood under a multivariate t, and its scale at each level, by parameter-expanded EM."""
    squares, df, bins = residuals.squares, residuals.df, residuals.bins
    count = len(_LEVEL_EDGES) + 1
    scales = np.full(count, squares.sum() / df.sum() + 1e-6)
    for _ in range(_EM_STEPS):
        trust = (prior_df + df) / (prior_df + squares / scales[bins])
        sums, degrees = np.bincount(bins, trust * squares, count), np.bincount(bins, trust * df, count)
        scales = (sums + _POOLING * sums.sum() / degrees.sum()) / (degrees + _POOLING) + 1e-6
    spread = prior_df * scales[bins]
    constants = gammaln((prior_df + np.arange(df.max() + 1)) / 2) - gammaln(prior_df / 2)
    return constants[df] - (df * np.log(spread) + (prior_df + df) * np.log1p(squares / spread)) / 2, scales


def _log_sum(values: Floats) -> float:
    return float(np.log(values[values > 0]).sum(dtype=float))
