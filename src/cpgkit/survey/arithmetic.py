"""Division and means where there may be no data."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from cpgkit.core.arrays import Floats, Ints


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """NaN where the denominator is not above 0."""
    return np.divide(numerator, np.where(np.greater(denominator, 0), denominator, np.nan))


def mean_of_known(arrays: Sequence[Floats]) -> Floats:
    """Cell by cell, over the arrays that are not NaN there."""
    total, count = np.zeros((2, *arrays[0].shape), arrays[0].dtype)
    for array in arrays:
        known = ~np.isnan(array)
        total += np.where(known, array, 0)
        count += known
    return ratio(total, count)


def run_means(values: Floats, starts: Ints) -> Floats:
    """The mean of what is not NaN in each run of rows. The runs begin at ``starts``."""
    known = ~np.isnan(values)
    return ratio(np.add.reduceat(np.where(known, values, 0), starts), np.add.reduceat(known, starts, dtype=float))
