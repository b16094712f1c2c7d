"""Sums over regions, by differences of running sums. Regions may overlap, and come in any order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cpgkit.core.arrays import Floats, Ints


def region_sums(keys: Ints, values: NDArray[Any], starts: Ints, ends: Ints) -> Floats:
    """The last axis of ``values`` runs over the sorted ``keys``, and that of the result over the regions."""
    running = np.zeros((*values.shape[:-1], len(keys) + 1))
    np.cumsum(values, axis=-1, dtype=float, out=running[..., 1:])
    return running[..., np.searchsorted(keys, ends)] - running[..., np.searchsorted(keys, starts)]


class RegionTotals:
    """The same sums, gathered while the genome passes in pieces."""

    def __init__(self, starts: Ints, ends: Ints, shape: tuple[int, ...] = ()) -> None:
        """``shape`` is that of one site's values."""
        self.totals: Floats = np.zeros((*shape, len(starts)))
        self._order = np.argsort(starts, stable=True)
        self._starts, self._ends = starts[self._order], ends[self._order]
        self._reach = np.maximum.accumulate(self._ends)

    def add(self, keys: Ints, values: NDArray[Any]) -> None:
        if len(keys):
            # Only the regions that can touch this piece, so that time does not grow with pieces times regions.
            near = slice(
                np.searchsorted(self._reach, keys[0], "right"), np.searchsorted(self._starts, keys[-1], "right")
            )
            self.totals[..., self._order[near]] += region_sums(keys, values, self._starts[near], self._ends[near])
