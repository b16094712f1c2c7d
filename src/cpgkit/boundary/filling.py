"""Put the cytosines around each boundary into a row of the matrix."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from cpgkit.boundary.annotated import NamedBoundaries
from cpgkit.boundary.options import MatrixOptions
from cpgkit.core import ledger
from cpgkit.core.arrays import Bools, Floats, Ints, joined_columns, ranges
from cpgkit.core.coordinates import sequence_of
from cpgkit.core.errors import DataError
from cpgkit.methylome.filters import deep_enough
from cpgkit.methylome.region_matrix import Labels, Matrix
from cpgkit.methylome.sites import Sites, run_starts
from cpgkit.methylome.store import Methylome, StoredSample

_ROWS_AT_ONCE = 10_000


def sample_matrix(
    methylome: Methylome,
    samples: Sequence[StoredSample],
    found: NamedBoundaries,
    options: MatrixOptions,
    labels: Labels,
) -> Matrix:
    """From the summed reads of these samples, for the boundaries on the sequences that they mention."""
    source = samples[0].source if len(samples) == 1 else None
    sites = methylome.pooled(samples)
    if samples[0].has_counts:
        sites = deep_enough(sites, options.min_coverage, source)
    mentioned = pl.Series(methylome.index.names).is_in(methylome.sequences(samples)).to_numpy()
    covered = mentioned[sequence_of(found.keys)]
    ledger.left_out(source, int(np.count_nonzero(~covered)), "boundaries on sequences that the calls do not mention")
    if not len(sites.keys):
        cause = "no cytosine with enough reads lies within any flank. Check the assembly and --min-coverage."
        raise DataError(cause, source)
    regions = found.regions.filter(covered).to_list()
    matrix = _fill(regions, found.keys[covered], found.forward[covered], sites, options.flank, options.bin_size)
    return replace(matrix, labels=labels)


def _fill(regions: list[str], keys: Ints, forward: Bools, sites: Sites, flank: int, bin_size: int) -> Matrix:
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

    rows, columns, means = joined_columns(map(cells, range(0, len(keys), _ROWS_AT_ONCE)))
    return Matrix(regions, np.arange(-flank, flank, bin_size), rows, columns, means)
