"""Put the cytosines around each boundary into a row of the matrix."""

import numpy as np

from cpgkit.core.arrays import Bools, Floats, Ints, ranges
from cpgkit.methylome.region_matrix import Matrix
from cpgkit.methylome.sites import Sites, run_starts

_ROWS_AT_ONCE = 10_000


def fill_matrix(regions: list[str], keys: Ints, forward: Bools, sites: Sites, flank: int, bin_size: int) -> Matrix:
    """``sites`` are sorted. A bin holds the mean of its cytosines' levels."""
    levels = sites.levels

    def cells(first_row: int) -> tuple[Ints, Ints, Floats]:
        batch = keys[first_row : first_row + _ROWS_AT_ONCE]
        first = np.searchsorted(sites.keys, batch - flank)
        counts = np.searchsorted(sites.keys, batch + flank) - first
        rows = np.repeat(np.arange(len(batch)) + first_row, counts)
        site = ranges(first, counts)
        # A row on the minus strand takes its sites from right to left.
        site = np.where(forward[rows], site, np.repeat(2 * first + counts - 1, counts) - site)
        offsets = sites.keys[site] - keys[rows]
        columns = (np.where(forward[rows], offsets, -1 - offsets) + flank) // bin_size
        starts = run_starts(rows * 2 * flank + columns)
        sums = np.add.reduceat(levels[site], starts) if len(starts) else np.empty(0)
        return rows[starts].astype(np.int32), columns[starts].astype(np.int32), sums / np.diff(starts, append=len(site))

    rows, columns, means = map(np.concatenate, zip(*map(cells, range(0, len(keys), _ROWS_AT_ONCE)), strict=True))
    return Matrix(regions, np.arange(-flank, flank, bin_size), rows, columns, means)
