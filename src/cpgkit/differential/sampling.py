"""One sample's reads against another's, under sampling noise alone: Fisher's exact test.

Given both depths and the methylated reads of both samples together, the second sample's methylated reads follow the
hypergeometric distribution, whatever the site's level. The two-sided p-value is twice the tail in which they lie.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from cpgkit.core.arrays import Floats, Ints

_NEGLIGIBLE = 1e-12  # of a tail's sum so far


class Margins(NamedTuple):
    """What the test takes as given at each site. The first sample is the one that the second is compared with."""

    methylated: Floats  # in both samples together
    first_total: Floats
    second_total: Floats

    def take(self, which: Ints) -> "Margins":
        return Margins(*(field[which] for field in self))

    def swapped(self) -> "Margins":
        return Margins(self.methylated, self.second_total, self.first_total)

    def log_chance(self, reads: Floats) -> Floats:
        """Of exactly this many methylated reads in the second sample."""
        return (
            _log_choose(self.second_total, reads)
            + _log_choose(self.first_total, self.methylated - reads)
            - _log_choose(self.first_total + self.second_total, self.methylated)
        )

    def chance_of_at_least(self, reads: Floats) -> Floats:
        """For a number that is not far below the expected one."""
        fewest, most = np.maximum(self.methylated - self.first_total, 0), np.minimum(self.methylated, self.second_total)
        possible = np.clip(reads, fewest, most)
        return np.where(reads > most, 0, np.exp(self.log_chance(possible)) * self.tail_ratio(possible))

    def tail_ratio(self, reads: Floats) -> Floats:
        """The chance of this many or more, over that of exactly this many. Each term follows from the one before."""
        sums, terms = np.ones(len(reads)), np.ones(len(reads))
        active = np.arange(len(reads))
        while len(active):
            methylated, first, second = self.take(active)
            terms *= (methylated - reads) * (second - reads) / ((reads + 1) * (first - methylated + reads + 1))
            sums[active] += terms
            going = np.flatnonzero(terms > _NEGLIGIBLE * sums[active])
            active, terms, reads = active[going], terms[going], reads[going] + 1
        return sums


def sampling_scores(
    first_methylated: Ints, first_total: Ints, second_methylated: Ints, second_total: Ints, *, mid_p: bool = False
) -> Floats:
    """The exact test as z-scores, which are positive where the second sample has the higher level.

    ``mid_p`` counts half the chance of the observed reads (Lancaster's mid-p). Such scores are nearer to a standard
    normal distribution, and so better to add up or to fit, but their p-values are right only on average.
    """
    methylated = np.add(first_methylated, second_methylated, dtype=float)
    excess = second_methylated * first_total.astype(float) - first_methylated * second_total.astype(float)
    # The tail is always an upper one: that of the sample with the higher level.
    gained = excess > 0
    lower_total, higher_total = np.where(gained, [first_total, second_total], [second_total, first_total]).astype(float)
    margins = Margins(methylated, lower_total, higher_total)
    reads = np.where(gained, second_methylated, first_methylated).astype(float)
    log_tails = margins.log_chance(reads) + np.log(margins.tail_ratio(reads) - (0.5 if mid_p else 0))
    return np.sign(excess) * scores_of(log_tails)


def sampling_p_values(first_methylated: Ints, first_total: Ints, second_methylated: Ints, second_total: Ints) -> Floats:
    """Two-sided, and valid at any depth. A site without reads in either sample gets 1."""
    scores = sampling_scores(first_methylated, first_total, second_methylated, second_total)
    return 2 * special.ndtr(-np.abs(scores))


def scores_of(log_tails: Floats) -> Floats:
    """The normal deviates with these upper tails, or 0 where a tail holds more than half."""
    return -special.ndtri_exp(np.minimum(log_tails, np.log(0.5)))


def _log_choose(items: Floats, chosen: Floats) -> Floats:
    return special.gammaln(items + 1) - special.gammaln(chosen + 1) - special.gammaln(items - chosen + 1)
