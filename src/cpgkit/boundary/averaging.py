"""The step across the boundary by plain averaging: of columns (naive), or of paired regions."""

import math

import numpy as np

from cpgkit.boundary.sides import Side, with_values
from cpgkit.boundary.steps import Estimate, Quantity
from cpgkit.core.arrays import Bools, Floats, midranks


def naive_estimate(up: Side, down: Side, *, all_columns: bool = False) -> Estimate:
    """On the compared columns, or on all that have a value."""
    columns = [side.column_counts > 0 if all_columns else side.compared for side in (up, down)]
    if not all(map(np.any, columns)):
        return Estimate.unknown(up.shape[0])
    return Estimate(_mean_of_columns(up, columns[0]), _mean_of_columns(down, columns[1]), with_values(up, down))


def paired_rows(up: Side, down: Side) -> Bools:
    return (up.row_counts > 0) & (down.row_counts > 0)


def paired_estimate(up: Side, down: Side, rows: Bools) -> Estimate:
    """``rows`` have values on both sides."""
    if not rows.any():
        return Estimate.unknown(len(rows))

    def mean_of_rows(side: Side) -> Quantity:
        mean = float(side.row_means[rows].mean())
        return Quantity(mean, np.where(rows, side.row_means - mean, 0) / rows.sum())

    return Estimate(mean_of_rows(up), mean_of_rows(down), rows)


def mann_whitney(before: Floats, after: Floats) -> float:
    """The paper's test of two samples of one size: two-sided and normal, corrected for ties and continuity."""
    n = len(before)
    if n < 2:
        return math.nan
    # Rounded, so that equal means tie whatever the order of their sums.
    ranks, ties = midranks(np.concatenate([before, after]).round(9))
    if len(ties) == 1:
        return 1.0
    excess = abs(ranks[:n].sum() - n * (2 * n + 1) / 2)
    variance = n * n / 12 * (2 * n + 1 - (ties.astype(float) ** 3 - ties).sum() / (2 * n * (2 * n - 1)))
    return math.erfc(max(excess - 0.5, 0) / math.sqrt(2 * variance))


def _mean_of_columns(side: Side, columns: Bools) -> Quantity:
    counts = side.column_counts
    # A lone value is its column's mean, so its spread is judged from the whole side.
    centres = np.where(counts > 1, side.column_means, side.levels.mean())
    shares = np.where(columns, 1 / np.sqrt(np.maximum(counts * (counts - 1.0), 1)), 0) / columns.sum()
    pulls = (side.levels - centres[side.columns]) * shares[side.columns]
    return Quantity(
        float(side.column_means[columns].mean()), np.bincount(side.rows, pulls, side.shape[0]).astype(float)
    )
