"""An estimate of the step across the boundary, and its interval and test with cluster-robust errors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from cpgkit.core.arrays import Bools, Floats, Ints

# Differences below this come from rounding, as when all of a row's levels are equal.
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Quantity:
    """A number worked out from the rows, and how far each row pulls it: its influence function."""

    value: float
    pulls: Floats

    def __add__(self, other: "Quantity") -> "Quantity":
        return Quantity(self.value + other.value, self.pulls + other.pulls)

    def __sub__(self, other: "Quantity") -> "Quantity":
        return self + other.scaled(-1)

    def __truediv__(self, other: "Quantity") -> "Quantity":
        """By the delta method."""
        reciprocal = 1 / other.value if other.value else math.nan
        ratio = self.value * reciprocal
        return Quantity(ratio, (self.pulls - ratio * other.pulls) * reciprocal)

    def scaled(self, factor: float) -> "Quantity":
        return Quantity(factor * self.value, factor * self.pulls)


class Allowance(NamedTuple):
    """What a test must allow for, beyond the rows' pulls."""

    biases: tuple[float, ...] = ()  # estimates of the method's bias, any of which may be right
    permuted: tuple[float, ...] = ()  # the same estimate from each of several permutations of the rows

    @property
    def least_error(self) -> float:
        """The pulls can understate the error in sparse data, so it is at least the scatter of the permutations."""
        count = len(self.permuted)
        return float(np.std(self.permuted, ddof=1)) * math.sqrt(1 + 1 / count) if count > 1 else 0.0


NO_ALLOWANCE = Allowance()


def weighted_allowance(allowances: Sequence[Allowance], weights: Sequence[float]) -> Allowance:
    """That of a weighted sum of estimates. Samples that cover the same sites are permuted alike, so that cancels."""
    biases, permuted = (tuple(np.dot(weights, parts).tolist()) for parts in zip(*allowances, strict=True))
    return Allowance(biases, permuted)


@dataclass(frozen=True)
class Estimate:
    """One method's levels on the two sides."""

    upstream: Quantity
    downstream: Quantity
    rows: Bools  # those that it rests on
    allowance: Allowance = NO_ALLOWANCE

    @classmethod
    def unknown(cls, height: int) -> "Estimate":
        level = Quantity(math.nan, np.zeros(height))
        return cls(level, level, np.zeros(height, bool))

    @property
    def step(self) -> Quantity:
        return self.downstream - self.upstream


@dataclass(frozen=True)
class Finding:
    """A difference with its interval and two-sided test. NaN stands for whatever the data cannot give."""

    difference: float = math.nan
    ci_low: float = math.nan
    ci_high: float = math.nan
    p_value: float = math.nan
    standard_error: float = math.nan

    def within(self, limit: float) -> "Finding":
        """With the interval cut to the sizes that are possible."""
        low, high = np.clip([self.ci_low, self.ci_high], -limit, limit).tolist()
        return replace(self, ci_low=low, ci_high=high)


def t_test(
    difference: float, error: float, freedom: float, conf_level: float, allowance: Allowance = NO_ALLOWANCE
) -> Finding:
    """Student's interval and test. The interval spans those of the difference with and without each bias, and a true
    difference must stand out in all of them: so the interval excludes zero just when the test rejects.
    """
    difference = 0.0 if abs(difference) < _ROUNDING else difference
    if not freedom >= 1 or math.isnan(difference + error):
        return Finding(difference)
    error = max(error, allowance.least_error)
    low, high = difference - max((0, *allowance.biases)), difference - min((0, *allowance.biases))
    margin = float(special.stdtrit(freedom, (1 + conf_level) / 2)) * error
    distance_from_zero = max(low, -high, 0)
    p_value = 2 * float(special.stdtr(freedom, -distance_from_zero / max(error, _ROUNDING)))
    return Finding(difference, low - margin, high + margin, p_value, error)


class Clusters:
    """The independent units behind an estimate. The rows of one unit may be related in any way."""

    def __init__(self, units: Ints, rows: Bools) -> None:
        """``units`` numbers each row's unit, and ``rows`` are those that count."""
        self._units, self.count = units, int(np.count_nonzero(np.bincount(units[rows])))

    def error(self, pulls: Floats) -> float:
        """The cluster-robust standard error. For a plain mean of independent rows it is the usual one."""
        if self.count < 2:
            return math.nan
        return float(np.linalg.norm(np.bincount(self._units, pulls))) * math.sqrt(self.count / (self.count - 1))

    def test(self, difference: Quantity, conf_level: float, allowance: Allowance = NO_ALLOWANCE) -> Finding:
        return t_test(difference.value, self.error(difference.pulls), self.count - 1, conf_level, allowance)
