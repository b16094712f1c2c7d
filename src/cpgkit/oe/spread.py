"""The codon spread: how much genes differ in their loss of CpG at third codon positions.

Base composition and codon usage move all genes alike, whereas methylation acts on some more than on others. Each gene
gives a log odds ratio, and the spread is their standard deviation beyond sampling error, estimated by moments as in a
random-effects meta-analysis. Its interval is by the delta method, which resampling the genes converges to.
"""

import math
from dataclasses import dataclass

import numpy as np

from cpgkit.core.arrays import Floats

MIN_GENES = 100
_NORMAL_95 = 1.96


@dataclass(frozen=True)
class Spread:
    value: float
    low: float  # the 95% interval
    high: float
    mean: float  # the genes' mean log odds ratio, which is negative where CpG is avoided
    control: float  # the same spread for the bases other than G, on which methylation has no effect


@dataclass(frozen=True)
class CodonEvidence:
    genes: int  # those with a long reading frame
    spread: Spread | None  # None if they are too few


def codon_evidence(counts: Floats) -> CodonEvidence:
    """``counts`` has a row for each of CODON_PAIRS and a column for each sequence."""
    counts = counts[:, ~np.isnan(counts).any(axis=0)]
    genes = counts.shape[1]
    if genes < MIN_GENES:
        return CodonEvidence(genes, None)
    before_a, before_c, before_g, before_t = counts.reshape(2, 4, genes).swapaxes(0, 1)
    mean, variance, error = _between_genes(before_g, before_a + before_c + before_t)
    controls = [_between_genes(*pair)[1] for pair in ((before_a, before_c + before_t), (before_c, before_t))]
    spread = Spread(
        value=_root(variance),
        low=_root(variance - _NORMAL_95 * error),
        high=_root(variance + _NORMAL_95 * error),
        mean=mean,
        control=_root(sum(controls) / len(controls)),
    )
    return CodonEvidence(genes, spread)


def _between_genes(here: Floats, elsewhere: Floats) -> tuple[float, float, float]:
    """The mean and variance of the log odds of C to T, here against elsewhere; and that variance's standard error."""
    a, b, c, d = np.vstack((here, elsewhere)) + 0.5
    log_odds, weights = np.log(a * d / (b * c)), 1 / (1 / a + 1 / b + 1 / c + 1 / d)
    mean = np.average(log_odds, weights=weights)
    excess = weights * (log_odds - mean) ** 2 - 1
    variance = excess.sum() / weights.sum()
    error = np.linalg.norm(excess - variance * weights) / weights.sum()
    return float(mean), float(variance), float(error)


def _root(variance: float) -> float:
    return math.sqrt(max(variance, 0))
