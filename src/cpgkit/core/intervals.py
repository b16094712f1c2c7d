"""Questions about sets of half-open intervals on one line, such as a genome's packed coordinates."""

import numpy as np

from cpgkit.core.arrays import Bools, Ints


class Cover:
    """The stretches that a set of intervals covers."""

    def __init__(self, starts: Ints, ends: Ints) -> None:
        order = np.argsort(starts)
        self._starts = starts[order]
        # How far the intervals reach that start before each place. The first entry stands for none.
        self._reach = np.append(np.iinfo(np.int64).min, np.maximum.accumulate(ends[order]))

    def overlaps(self, starts: Ints, ends: Ints) -> Bools:
        return self._reach[np.searchsorted(self._starts, ends)] > starts

    def stretches(self) -> tuple[Ints, Ints]:
        """Their starts and ends, in order and without overlaps."""
        firsts = np.flatnonzero(self._starts > self._reach[:-1])
        return self._starts[firsts], self._reach[np.append(firsts, len(self._starts))[1:]]
