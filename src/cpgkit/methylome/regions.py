"""Sums over regions, by differences of running sums. Regions may overlap, and come in any order."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpgkit.core.arrays import Bools, Floats, Ints
from cpgkit.core.coordinates import SequenceIndex

if TYPE_CHECKING:
    import polars as pl

_REGIONS_AT_ONCE = 2048


class Regions(NamedTuple):
    """Half-open stretches, in the packed coordinates of the sites' keys."""

    starts: Ints
    ends: Ints
    forward: Bools

    def take(self, which: Ints | Bools | slice) -> "Regions":
        return Regions(self.starts[which], self.ends[which], self.forward[which])

    def scaled_edges(self, bins: int) -> Ints:
        """A row for each region: the edges of bins of equal length, to the nearest base, from its 5' end."""
        offsets = -(-(self.ends - self.starts)[:, None] * np.arange(bins + 1) // bins)
        return np.where(self.forward[:, None], self.starts[:, None] + offsets, self.ends[:, None] - offsets)


def placed(table: "pl.DataFrame", index: SequenceIndex) -> Regions:
    """The rows of a table with a ``chrom``, ``start``, ``end`` and ``strand``."""
    starts = index.keys(table["chrom"], table["start"].to_numpy())
    ends = starts + (table["end"] - table["start"]).to_numpy()
    return Regions(starts, ends, (table["strand"] != "-").to_numpy())


def running_sums(values: NDArray[Any]) -> Floats:
    """Along the last axis, from 0."""
    running = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.cumsum(values, axis=-1, dtype=float, out=running[..., 1:])
    return running


def region_sums(keys: Ints, values: NDArray[Any], starts: Ints, ends: Ints) -> Floats:
    """The last axis of ``values`` runs over the sorted ``keys``, and that of the result over the regions."""
    running = running_sums(values)
    return running[..., np.searchsorted(keys, ends)] - running[..., np.searchsorted(keys, starts)]


def bin_sums(keys: Ints, running: Floats, edges: Ints) -> Floats:
    """Sums of non-negative values by region and bin. A region's row of ``edges`` may ascend or descend."""
    return np.abs(np.diff(running.take(np.searchsorted(keys, edges), axis=-1)))


class RegionFinder:
    """Finds the regions that a piece of the genome touches, so that time does not grow with pieces times regions."""

    def __init__(self, starts: Ints, ends: Ints) -> None:
        self._order = np.argsort(starts, stable=True)
        self._starts, self._ends = starts[self._order], ends[self._order]
        self._reach = np.maximum.accumulate(self._ends)

    def touching(self, keys: Ints) -> Ints:
        """The places of the regions that overlap the span of the sorted ``keys``."""
        if not len(keys):
            return self._order[:0]
        near = slice(np.searchsorted(self._reach, keys[0], "right"), np.searchsorted(self._starts, keys[-1], "right"))
        return self._order[near][self._ends[near] > keys[0]]

    def batches(self, keys: Ints) -> Iterator[Ints]:
        """The same, few enough at a time for their bins to fit the processor's cache."""
        places = self.touching(keys)
        for start in range(0, len(places), _REGIONS_AT_ONCE):
            yield places[start : start + _REGIONS_AT_ONCE]


class RegionTotals:
    """Sums over regions, gathered while the genome passes in pieces."""

    def __init__(self, starts: Ints, ends: Ints, shape: tuple[int, ...] = ()) -> None:
        """``shape`` is that of one site's values."""
        self.totals: Floats = np.zeros((*shape, len(starts)))
        self._starts, self._ends, self._finder = starts, ends, RegionFinder(starts, ends)

    def add(self, keys: Ints, values: NDArray[Any]) -> None:
        if len(near := self._finder.touching(keys)):
            self.totals[..., near] += region_sums(keys, values, self._starts[near], self._ends[near])
