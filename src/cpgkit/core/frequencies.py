"""A frequency table that is filled piece by piece, for quantiles of more values than memory holds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cpgkit.core.arrays import Ints


class Frequencies:
    """How often each value has been seen. Read depths and levels repeat so much that this stays small."""

    def __init__(self) -> None:
        self.values: NDArray[Any] = np.empty(0, np.int64)  # ascending
        self.counts: Ints = np.empty(0, np.int64)

    def add(self, values: NDArray[Any], counts: Ints) -> None:
        self.values, place = np.unique(np.append(self.values, values), return_inverse=True)
        self.counts = np.bincount(place, np.append(self.counts, counts)).astype(np.int64)

    def quantile(self, share: float) -> float:
        """With linear interpolation."""
        rank = share * (self.counts.sum() - 1)
        below, above = self.values[np.searchsorted(np.cumsum(self.counts), [np.floor(rank), np.ceil(rank)], "right")]
        return float(below + (above - below) * (rank % 1))
