"""Zeros and outliers, which are removed before the density is estimated."""

from dataclasses import dataclass

import numpy as np

from cpgkit.core.arrays import Floats
from cpgkit.core.errors import DataError

CAP = 10.0
IQR_FACTORS = (2, 3, 4, 5)
MIN_VALUES = 10


@dataclass(frozen=True)
class Cleaning:
    raw: Floats  # sorted and capped; the other two sets are slices of it
    nonzero: Floats
    clean: Floats
    missing: int
    fences: dict[int, tuple[float, float]]  # for each factor of the interquartile range
    outside: dict[int, float]  # the share of the non-zero values beyond those fences
    factor: int
    limited: bool  # even the widest fences left out more than was allowed


def quantiles(ordered: Floats, shares: Floats | list[float]) -> Floats:
    """Linear-interpolation quantiles of sorted values."""
    places = np.asarray(shares) * (len(ordered) - 1)
    below = places.astype(int)
    above = np.minimum(below + 1, len(ordered) - 1)
    return ordered[below] + (places - below) * (ordered[above] - ordered[below])


def clean(values: Floats, most_outliers: float) -> Cleaning:
    present = values[~np.isnan(values)]
    if len(present) and (present.min() < 0 or present.max() == np.inf):
        raise DataError("some values are negative or infinite, which a ratio cannot be. Check the column.")
    raw = np.minimum(np.sort(present), CAP)
    nonzero = raw[np.searchsorted(raw, 0, "right") :]
    if len(nonzero) < MIN_VALUES:
        raise DataError(
            f"too few values: {len(nonzero)} are above zero, and a density needs {MIN_VALUES}. Give more sequences."
        )
    first, third = quantiles(nonzero, [0.25, 0.75])
    fences = {k: (first - k * (third - first), third + k * (third - first)) for k in IQR_FACTORS}
    inside = {
        k: nonzero[np.searchsorted(nonzero, low) : np.searchsorted(nonzero, high, "right")]
        for k, (low, high) in fences.items()
    }
    outside = {k: (len(nonzero) - len(kept)) / len(nonzero) for k, kept in inside.items()}
    factor = next((k for k in IQR_FACTORS if outside[k] <= most_outliers), IQR_FACTORS[-1])
    kept = inside[factor]
    if kept[-1] - kept[0] <= 1e-9 * kept[-1]:
        capped = f" once capped at {CAP:g}" if kept[0] == CAP else ""
        raise DataError(
            f"the values are constant, or nearly so ({kept[0]:g}{capped}), and have no density. Check the column."
        )
    missing = len(values) - len(present)
    return Cleaning(raw, nonzero, kept, missing, fences, outside, factor, outside[factor] > most_outliers)
