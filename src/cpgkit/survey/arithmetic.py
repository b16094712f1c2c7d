"""Division where there may be no data."""

import numpy as np
from numpy.typing import ArrayLike

from cpgkit.core.arrays import Floats


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """NaN where the denominator is not above 0."""
    return np.divide(numerator, np.where(np.greater(denominator, 0), denominator, np.nan))
