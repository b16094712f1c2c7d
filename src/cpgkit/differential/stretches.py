"""One value for each sample in a stretch of the genome: a site, a window of neighbouring sites, or a gene.

The value is a weighted mean of the sample's deviations from each site's level over all samples. Pooling reads instead
would be Simpson's paradox, since samples cover different sites. And as a sample gives one value, neighbours that share
reads do not pass for independent evidence.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cpgkit.core.arrays import Floats, Ints, ranges, take_columns
from cpgkit.differential.linear import reciprocal
from cpgkit.methylome.counts import Counts

#: Each is about half as long again as the one before, so that some window fits any run of changed sites closely.
WINDOW_SIZES = (5, 7, 10, 14, 20, 28, 40, 60, 90)
FEWEST_SITES = 3  # in a region
TILE = 14  # one of those sizes
_STEPS_PER_WINDOW = 10
#: Added to a site's variance in its weight, so that a site whose few reads agree does not outweigh its neighbours.
_VARIANCE_FLOOR = 0.05


class Stretches(NamedTuple):
    """The last axis runs over the stretches. Sampling gives a value the variance ``variance / weight``."""

    values: Floats  # samples by stretches, as is the next
    weights: Floats  # in reads
    level: Floats
    variance: Floats

    def take(self, which: Ints | slice) -> "Stretches":
        return Stretches._make(take_columns(field, which) for field in self)


def single_sites(counts: Counts, dispersion: float) -> Stretches:
    reads = counts.total.astype(np.float32)
    levels = counts.methylated.astype(np.float32) / np.maximum(reads, 1)
    weights = damped(reads, dispersion)
    level = np.clip((weights * levels).sum(axis=0) * reciprocal(weights.sum(axis=0)), 0, 1)
    return Stretches(levels - level, weights, level, level * (1 - level))


def damped(weights: Floats, dispersion: float) -> Floats:
    """However many reads there are, replicates still differ: no weight exceeds ``1 / dispersion``."""
    return weights / (1 + np.float32(dispersion) * weights) if dispersion else weights


def precision(level: Floats) -> Floats:
    """How much a read tells of a change, at a site of this level."""
    return 1 / (level * (1 - level) + np.float32(_VARIANCE_FLOOR))


def summands(sites: Stretches) -> Floats:
    """The rows that ``from_sums`` needs to be added up over each stretch.

    They are each sample's weighted deviations, each sample's weights, and three rows that give the stretch's level and
    sampling variance. A site's weight is its reads times its ``precision``.
    """
    emphasis = precision(sites.level)
    weights = sites.weights * emphasis
    weight = weights.sum(axis=0)
    shared = [weight * sites.level, weight * emphasis * sites.variance, weight * emphasis]
    return np.vstack([weights * _winsorised(sites), weights, *shared])


def _winsorised(sites: Stretches) -> Floats:
    """The deviations, shrunk at a site that varies far more than both sampling allows and its neighbours do.

    That is mostly a C-to-T variant, and would else carry a whole window. The labels play no part, so decoys fare alike.
    """
    df = len(sites.values) - 1
    spread = (sites.weights * np.square(sites.values)).sum(axis=0) / (sites.variance + np.float32(0.02))
    padded = np.pad(spread, 2)
    before, after = (padded[:-4], padded[1:-3]), (padded[3:-1], padded[4:])
    # The second largest of the four neighbours' spreads, so that a CpG's two strands cannot vouch for each other.
    second_of_neighbours = np.maximum.reduce(
        [np.minimum(np.maximum(*before), np.maximum(*after)), np.minimum(*before), np.minimum(*after)]
    )
    limit = np.maximum(second_of_neighbours, df + 3 * (2 * df) ** 0.5)  # three standard deviations of a chi-squared
    return sites.values * np.sqrt(limit / np.maximum(spread, limit))


def from_sums(sums: Floats) -> Stretches:
    """The weighted means. Their weights are scaled back to reads."""
    sums = sums.astype(np.float32, copy=False)
    deviations, weights = np.split(sums[:-3], 2)
    levels, variances, emphases = sums[-3:]
    weight, per_emphasis = weights.sum(axis=0), reciprocal(emphases)
    level = np.clip(levels * reciprocal(weight), 0, 1)
    return Stretches(
        deviations * reciprocal(weights), weights * (weight * per_emphasis), level, variances * per_emphasis
    )


def tiled(sites: Stretches, size: int = TILE) -> Stretches:
    """Runs of this many sites end to end, whatever their gaps."""
    return from_sums(np.add.reduceat(summands(sites), np.arange(0, len(sites.level), size), axis=1))


class RunningSums:
    """Any run of sites as a stretch, by the difference of two running sums."""

    def __init__(self, rows: Floats) -> None:
        """``rows`` are the sites' ``summands``."""
        self._running = np.zeros((rows.shape[1] + 1, len(rows)))  # a site's sums lie together, which is quick to gather
        np.cumsum(rows.T, axis=0, dtype=float, out=self._running[1:])

    def between(self, starts: Ints, ends: Ints) -> Stretches:
        sums = self._running.take(ends, axis=0)
        sums -= self._running.take(starts, axis=0)
        return from_sums(sums.T.astype(np.float32, order="C"))


def cluster_edges(keys: Ints, max_gap: int) -> Ints:
    """Where each run of sites without a larger gap begins, and where the last one ends."""
    return np.concatenate([[0], np.flatnonzero(np.diff(keys) > max_gap) + 1, [len(keys)]])


def windows(edges: Ints) -> Iterator[tuple[int, Ints, Ints]]:
    """For each size, the starts and ends of overlapping windows. A cluster that is a little shorter is one window."""
    firsts, lengths = edges[:-1], np.diff(edges)
    shortest = FEWEST_SITES
    for size in WINDOW_SIZES:
        firsts, lengths = firsts[lengths >= shortest], lengths[lengths >= shortest]
        step = -(-size // _STEPS_PER_WINDOW)
        room = np.maximum(lengths - size, 0)
        count = -(-room // step) + 1
        offsets = np.minimum(ranges(np.zeros_like(count), count) * step, np.repeat(room, count))
        starts = np.repeat(firsts, count) + offsets
        yield size, starts, starts + np.repeat(np.minimum(lengths, size), count)
        shortest = size + 1
