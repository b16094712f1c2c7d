"""A profile's mean curve, corrected for the bins that have no site.

The naive curve averages, in each bin, the regions that have a site there. Methylated DNA loses its CpGs, so those are
not a fair sample of the regions. As in COMPARE (Singer and Pachter 2015), the rest of a region tells what its empty bin
would have shown. For each bin, the observed levels are regressed on terms from the region's other bins, and the mean is
moved by how far those terms differ between the observed regions and all of them. This is the regression estimator of
survey sampling. Where no bin is empty it equals the naive mean.

Each bin's coefficients are shrunk toward those of its whole part, so that a bin with few values stays sane.
"""

from typing import NamedTuple

import numpy as np

from cpgkit.core.arrays import Bools, Floats, Ints
from cpgkit.survey.arithmetic import ratio
from cpgkit.survey.layout import BinLayout

MIN_FOR_INTERVAL = 5
#: The pull toward the part's coefficients, and of those toward 0, each worth this many regions.
BIN_SHRINKAGE, PART_SHRINKAGE = 10, 1
#: The weight of a neighbouring bin falls by a factor of e in this many bins.
NEAR_BINS = 2

_TERMS = 10
_CELLS_AT_ONCE = 30_000  # fits the processor's cache
_TINY = 1e-6


class MeanCurve(NamedTuple):
    """A value for each bin."""

    n: Ints  # the regions with a site there
    regions: Ints  # the regions that reach it
    naive: Floats
    corrected: Floats
    naive_margin: Floats  # half the width of the 95% interval, with regions as the independent units
    margin: Floats


class _Moments(NamedTuple):
    """For each bin: the number of regions, their variables' means, and the centred sums of products."""

    size: Floats
    means: Floats
    scatter: Floats

    @classmethod
    def of(cls, products: Floats) -> "_Moments":
        """From plain sums of products, in which the first variable is the constant 1."""
        count, totals = products[:, 0, 0], products[:, 0, 1:]
        means = totals / np.maximum(count, 1)[:, None]
        return cls(count, means, products[:, 1:, 1:] - means[:, :, None] * totals[:, None])


def mean_curve(levels: Floats, present: Bools, layout: BinLayout) -> MeanCurve:
    """``levels`` and ``present`` are regions by bins. Regions without any site have no part in either curve."""
    observed, every = map(_Moments.of, _products(levels, present, layout))
    n, naive = observed.size, np.where(observed.size > 0, observed.means[:, -1], np.nan)
    terms, with_level, spread = observed.scatter[:, :-1, :-1], observed.scatter[:, :-1, -1], observed.scatter[:, -1, -1]

    slopes, inverse = np.empty_like(with_level), np.empty_like(terms)
    for part in layout.parts.values():
        variances = np.diag(every.scatter[part].sum(axis=0))[:-1] / max(every.size[part].sum(), 1)
        slopes[part], inverse[part] = _shrunk_slopes(terms[part], with_level[part], variances)
    shift = every.means[:, :-1] - observed.means[:, :-1]
    corrected = np.clip(naive + np.vecdot(shift, slopes), 0, 1)

    # The regions differ in their predictions, the observed levels scatter about those, and the slopes are uncertain.
    fitted_terms = np.trace(inverse @ terms, axis1=1, axis2=2)
    residual = ratio(spread - 2 * np.vecdot(slopes, with_level) + _quadratic(terms, slopes), n - 1 - fitted_terms)
    leverage = _quadratic(inverse, shift)
    predictions = ratio(_quadratic(every.scatter[:, :-1, :-1], slopes), every.size * (every.size - 1))
    variance = predictions + residual * (ratio(1, n) + leverage)
    return MeanCurve(
        n=n.round().astype(np.int64),
        regions=every.size.round().astype(np.int64),
        naive=np.clip(naive, 0, 1),
        corrected=corrected,
        naive_margin=_margin(ratio(spread, n * (n - 1)), n),
        margin=_margin(variance, n),
    )


def _products(levels: Floats, present: Bools, layout: BinLayout) -> Floats:
    """For each bin, the sums of products of 1, the terms and the level: over its observed regions, and over all."""
    weights = _neighbour_weights(layout)
    products = np.zeros((2, layout.bins, _TERMS + 2, _TERMS + 2))
    height = max(_CELLS_AT_ONCE // layout.bins, 64)
    for start in range(0, len(levels), height):
        rows = slice(start, start + height)
        seen = ~np.isnan(levels[rows].T)
        counted = present[rows].T & seen.any(axis=0)
        variables = _variables(np.where(seen, levels[rows].T, 0), seen, counted, weights)
        for sums, chosen in zip(products, (seen, counted), strict=True):
            sums += (variables * chosen[:, None]) @ variables.mT
    return products


def _neighbour_weights(layout: BinLayout) -> Floats:
    """Three matrices that sum over a bin's others: those near it, those of its part, and those of the other parts."""
    part = np.concatenate([np.full(bins.stop - bins.start, bins.start) for bins in layout.parts.values()])
    distance = np.abs(np.subtract.outer(np.arange(layout.bins), np.arange(layout.bins)))
    same = np.equal.outer(part, part)
    own = same & (distance > 0)
    return np.array([own * np.exp(-np.minimum(distance / NEAR_BINS, 12)), own, ~same], np.float32)


def _variables(levels: Floats, seen: Bools, present: Bools, weights: Floats) -> Floats:
    """Bins by variables by regions. No term uses its own bin, so each means the same whether that is empty or not."""
    sums, seen_near, present_near = (weights @ values.astype(np.float32) for values in (levels, seen, present))
    near, own, other = sums / np.maximum(seen_near, np.float32(1e-20))
    near_share, own_share = seen_near[:2] / np.maximum(present_near[:2], np.float32(1e-20))
    alone = seen_near[1] == 0
    # Regions are mostly either methylated or not, so a mean of noisy levels predicts along an S-shaped curve.
    terms = (near, own, own**2, own**2 * own, other, near_share, own_share, own_share * own, alone, alone * other)
    return np.stack([np.ones_like(near), *terms, levels], axis=1, dtype=float)


def _shrunk_slopes(scatter: Floats, with_level: Floats, variances: Floats) -> tuple[Floats, Floats]:
    """Ridge regression for the bins of one part: each bin's slopes, and the inverse of its penalised scatter."""
    one_region = np.diag(variances + _TINY)
    common = np.linalg.solve(scatter.sum(axis=0) + PART_SHRINKAGE * one_region, with_level.sum(axis=0))
    inverse = np.linalg.inv(scatter + BIN_SHRINKAGE * one_region)
    return np.vecdot(inverse, (with_level + BIN_SHRINKAGE * one_region @ common)[:, None]), inverse


def _quadratic(matrices: Floats, vectors: Floats) -> Floats:
    return np.einsum("bi,bij,bj->b", vectors, matrices, vectors)


def _margin(variance: Floats, n: Floats) -> Floats:
    """Student's 97.5% quantile is from its Cornish-Fisher expansion, which spares the import of SciPy."""
    freedom = np.where(n >= MIN_FOR_INTERVAL, n - 1, np.nan)
    quantile = 1.959964 + 2.372272 / freedom + 2.822499 / freedom**2 + 2.555850 / freedom**3
    return quantile * np.sqrt(np.maximum(variance, 0))
