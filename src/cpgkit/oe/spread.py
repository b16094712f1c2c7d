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
_NORMAL_95, _NORMAL_QUARTILE = 1.96, 0.6745
#: In the methylated species at hand, the typical gene shows at least 0.9 of the spread.
_TYPICAL_SHARE = 0.7


@dataclass(frozen=True)
class Spread:
    value: float
    low: float  # the 95% interval
    high: float
    mean: float  # the genes' mean log odds ratio, which is negative where CpG is avoided
    control: float  # the same spread for the bases other than G, on which methylation has no effect
    from_few: bool = False  # whether a small minority of the genes makes it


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
    at_cpg = _log_odds(before_g, before_a + before_c + before_t)
    elsewhere = _log_odds(before_a, before_c + before_t), _log_odds(before_c, before_t)
    mean, variance, error = _between_genes(*at_cpg)
    controls = [_between_genes(*each)[1] for each in elsewhere]
    spread = Spread(
        value=_root(variance),
        low=_root(variance - _NORMAL_95 * error),
        high=_root(variance + _NORMAL_95 * error),
        mean=mean,
        control=_root(sum(controls) / len(controls)),
        from_few=_comes_from_few(*at_cpg, _root(variance)),
    )
    return CodonEvidence(genes, spread)


def _log_odds(here: Floats, elsewhere: Floats) -> tuple[Floats, Floats]:
    """Each gene's log odds ratio of C to T, here against elsewhere, and its weight: the inverse of its variance."""
    a, b, c, d = np.vstack((here, elsewhere)) + 0.5
    return np.log(a * d / (b * c)), 1 / (1 / a + 1 / b + 1 / c + 1 / d)


def _between_genes(log_odds: Floats, weights: Floats) -> tuple[float, float, float]:
    """Their mean, their variance beyond sampling error, and that variance's standard error."""
    mean = np.average(log_odds, weights=weights)
    excess = weights * (log_odds - mean) ** 2 - 1
    variance = excess.sum() / weights.sum()
    error = np.linalg.norm(excess - variance * weights) / weights.sum()
    return float(mean), float(variance), float(error)


def _comes_from_few(log_odds: Floats, weights: Floats, spread: float) -> bool:
    """A sign test: whether clearly over half of the genes lie within the quartiles that a smaller spread would give."""
    deviations = (log_odds - np.median(log_odds)) / np.sqrt(1 / weights + (_TYPICAL_SHARE * spread) ** 2)
    within = np.mean(np.abs(deviations) < _NORMAL_QUARTILE)
    return bool(within > 0.5 + _NORMAL_95 * 0.5 / math.sqrt(len(log_odds)))


def _root(variance: float) -> float:
    return math.sqrt(max(variance, 0))
