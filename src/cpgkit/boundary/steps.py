"""The step across the boundary by plain averaging: of columns (naive), or of paired regions."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from cpgkit.boundary.sides import Side
from cpgkit.core.arrays import Floats, midranks

# Differences below this come from rounding, as when all of a row's levels are equal.
_ROUNDING = 1e-7


@dataclass(frozen=True)
class Step:
    """One method's answer. NaN stands for whatever the data cannot give."""

    upstream: float = math.nan
    downstream: float = math.nan
    difference: float = math.nan
    ci_low: float = math.nan
    ci_high: float = math.nan
    p_value: float = math.nan
    n: int = 0  # the regions that it rests on
    standard_error: float = math.nan


def t_step(upstream: float, downstream: float, error: float, n: int, conf_level: float) -> Step:
    """Student's interval and two-sided test, with ``n`` regions as the independent units."""
    difference = downstream - upstream if abs(downstream - upstream) > _ROUNDING else 0.0
    if n < 2:
        return Step(upstream, downstream, difference, n=n)
    margin = float(special.stdtrit(n - 1, (1 + conf_level) / 2)) * error
    p_value = 2 * float(special.stdtr(n - 1, -abs(difference) / max(error, _ROUNDING / 100)))
    return Step(upstream, downstream, difference, difference - margin, difference + margin, p_value, n, error)


def regions_with_values(up: Side, down: Side) -> int:
    return int(np.count_nonzero(up.row_counts + down.row_counts))


def naive_step(up: Side, down: Side, conf_level: float) -> Step:
    error = float(np.linalg.norm(_pull_on_column_means(down) - _pull_on_column_means(up)))
    return t_step(up.averages["C"], down.averages["C"], error, regions_with_values(up, down), conf_level)


def paired_means(up: Side, down: Side) -> tuple[Floats, Floats]:
    """The two means of each row that has a value on both sides."""
    both = (up.row_counts > 0) & (down.row_counts > 0)
    return up.row_means[both], down.row_means[both]


def paired_step(before: Floats, after: Floats, conf_level: float) -> Step:
    n = len(before)
    if not n:
        return Step()
    error = float(np.std(after - before, ddof=1)) / math.sqrt(n) if n > 1 else math.nan
    return t_step(float(before.mean()), float(after.mean()), error, n, conf_level)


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


def _pull_on_column_means(side: Side) -> Floats:
    """How far each row moves C. The squares of these sum to its variance, however a row's cells are related."""
    counts = side.column_counts
    # A lone value is its column's mean, so its spread is judged from the whole side.
    centres = np.where(counts > 1, side.column_means, side.levels.mean())
    shares = 1 / np.sqrt(np.maximum(counts * (counts - 1.0), 1)) / np.count_nonzero(counts)
    pulls = (side.levels - centres[side.columns]) * shares[side.columns]
    return np.asarray(np.bincount(side.rows, pulls, side.shape[0]), float)
