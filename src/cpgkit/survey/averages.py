"""The three averages of Singer and Pachter (2015, Table 1) over a set of regions.

Think of a matrix with a row for each region. M is the mean of all its cytosines' levels, R the mean of the rows' means,
and C the mean of the columns' means. The paper's regions are equally long, with a column for each base; ours are not,
so each is scaled to ``COLUMNS`` columns. M and C lean towards the regions with many sites, and so part from R where a
region's level and its number of sites are correlated.
"""

from typing import NamedTuple

import numpy as np

from cpgkit.core.arrays import Floats, Ints, midranks
from cpgkit.methylome.regions import RegionFinder, Regions, bin_sums
from cpgkit.survey.arithmetic import ratio

COLUMNS = 20
_MIN_CORRELATED = 3


class Averages(NamedTuple):
    M: float
    R: float
    C: float
    correlation: float  # Pearson's, of the regions' mean levels with their numbers of sites
    density_correlation: float  # Spearman's, with their sites per base
    regions: int  # those with a site
    sites: int


class AverageSums:
    """One sample and context, gathered while the genome passes."""

    def __init__(self, regions: Regions, finder: RegionFinder) -> None:
        self._regions, self._finder = regions, finder
        self._rows, self._columns = np.zeros((2, len(regions.starts))), np.zeros((2, COLUMNS))

    def add(self, keys: Ints, running: Floats) -> None:
        """``running`` has two rows: the running sum of the sites' levels, and that of their number."""
        for batch in self._finder.batches(keys):
            cells = bin_sums(keys, running, self._regions.take(batch).scaled_edges(COLUMNS))
            self._rows[:, batch] += cells.sum(axis=2)
            self._columns += cells.sum(axis=1)

    def result(self) -> Averages:
        seen = self._rows[1] > 0
        if not seen.any():
            return Averages(np.nan, np.nan, np.nan, np.nan, np.nan, 0, 0)
        sums, sites = self._rows[:, seen]
        means = (sums / sites).round(9)  # so that equal levels tie, whatever the running sums' rounding
        density = sites / (self._regions.ends - self._regions.starts)[seen]
        return Averages(
            M=float(sums.sum() / sites.sum()),
            R=float(means.mean()),
            C=float(np.nanmean(ratio(*self._columns))),
            correlation=_pearson(means, sites),
            density_correlation=_pearson(midranks(means)[0], midranks(density)[0]),
            regions=len(sites),
            sites=int(sites.sum()),
        )


def _pearson(first: Floats, second: Floats) -> float:
    if len(first) < _MIN_CORRELATED or not np.ptp(first) or not np.ptp(second):
        return np.nan
    return float(np.corrcoef(first, second)[0, 1])
