"""Each gene's class, from its own ratio: ``low`` below a cut-off, and otherwise ``high``.

The cut-off is where the two halves of a Gaussian mixture with one variance are equally likely. That needs no valley
between them. The probability of ``low`` is that mixture's, with the variance that suits the gene's length.
"""

import math
from dataclasses import dataclass

import numpy as np

from cpgkit.core.arrays import Floats
from cpgkit.oe.call import METHYLATED, MOSAIC, UNMETHYLATED
from cpgkit.oe.mixtures import fit_two_groups
from cpgkit.oe.options import KdeOptions

#: One skewed peak also fits two components, but then they lie close together, or the upper is just its tail.
_LEAST_SEPARATION, _LEAST_HIGH_SHARE = 0.28, 0.25
#: Where the call does not say that some genes are methylated, the lower one must be more than a tail too.
_LEAST_LOW_SHARE = 0.1
_FITTED_SHARE = 0.98  # the highest ratios are those of short sequences, and would draw a component to themselves
#: Counting gives a ratio of r the variance r * (1 - p)^2 / (p^2 * length), where C and G each have the share p.
_NOISE_OF_ONE_BASE = 12.0  # for 45% GC


@dataclass(frozen=True)
class ClassRule:
    cutoff: float  # 0 where no gene is low
    origin: str
    separation: float  # of the two classes' means
    variance: float  # within a class

    def probabilities(self, ratios: Floats, lengths: Floats | None) -> Floats:
        """That each gene belongs to the low class."""
        if not self.cutoff:
            return np.where(np.isnan(ratios), np.nan, 0.0)
        variances: Floats | float = self.variance
        if lengths is not None and (lengths > 0).any():
            noise = _NOISE_OF_ONE_BASE * self.cutoff / np.where(lengths > 0, lengths, np.nan)
            usual = np.nanmedian(noise)
            between_genes = max(self.variance - float(usual), self.variance / 4)
            variances = between_genes + np.where(np.isnan(noise), usual, noise)
        log_odds = (self.cutoff - ratios) * self.separation / variances
        return (1 + np.tanh(log_odds / 2)) / 2


def class_rule(ordered: Floats, call: str | None, options: KdeOptions) -> ClassRule | None:
    """None where nothing says that the genes fall into classes."""
    if call is None and options.cutoff is None:
        return None
    (low_share, high_share), (low, high), variance = fit_two_groups(ordered[: math.ceil(_FITTED_SHARE * len(ordered))])
    apart = high - low >= _LEAST_SEPARATION and high_share >= _LEAST_HIGH_SHARE
    if options.cutoff is not None:
        cutoff, origin = options.cutoff, "as given"
    elif call == UNMETHYLATED:
        cutoff, origin = 0.0, "since the sample is unmethylated"
    elif call == METHYLATED:
        cutoff, origin = options.mode_cutoff, "as for the modes, since most genes are depleted"
    elif apart and (call == MOSAIC or low_share >= _LEAST_LOW_SHARE):
        cutoff = (low + high) / 2 + variance * np.log(low_share / high_share) / (high - low)
        origin = "where the two fitted groups meet"
    elif call == MOSAIC:
        cutoff, origin = float(np.median(ordered)), "the median, since the ratios show no two groups"
    else:
        return None
    return ClassRule(max(float(cutoff), 0), origin, max(float(high - low), _LEAST_SEPARATION), variance)
