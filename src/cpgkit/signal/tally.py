"""A sample as a frequency table, and its compression by two-point Gaussian quadrature.

A fit evaluates a sum over all values hundreds of times. So neighbouring values are binned, and each bin is replaced by
two weighted points that have its mean, variance and skewness: the nodes of the Gaussian quadrature of its values.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cpgkit.core.arrays import Floats, Ints

_CHUNK = 1 << 16  # values; their temporaries stay in the processor's cache


@dataclass(frozen=True)
class Tally:
    values: Floats  # ascending
    weights: Floats
    ecdf: Floats  # the share of the whole sample at or below each value
    scatter: float = 0.0  # the part of any sum of squares about the ECDF that condensing has hidden

    @classmethod
    def of(cls, numbers: Floats) -> "Tally":
        values, counts = np.unique(numbers, return_counts=True)
        return cls(values, counts.astype(np.float64), np.cumsum(counts) / numbers.size)

    @property
    def total(self) -> float:
        return float(self.weights.sum())

    def chunks(self) -> Iterator["Tally"]:
        for start in range(0, self.values.size, _CHUNK):
            yield self[start : start + _CHUNK]

    def __getitem__(self, part: slice) -> "Tally":
        return Tally(self.values[part], self.weights[part], self.ecdf[part])

    def quantiles(self, shares: Floats) -> Floats:
        return self.values[self._places(shares)]

    def share_above(self, limits: Floats) -> Floats:
        places = np.searchsorted(self.values, limits, side="right")
        return np.where(places > 0, 1 - self.ecdf[places - 1], 1)

    def halves(self, seed: int) -> Iterator["Tally"]:
        """A random split. It is drawn from the counts, so the order of the input's rows does not matter."""
        counts = self.weights.astype(np.int64)
        first = np.random.default_rng(seed).multivariate_hypergeometric(counts, int(counts.sum()) // 2)
        yield self._reweighted(first)
        yield self._reweighted(counts - first)

    def thinned(self, points: int | None) -> "Tally":
        """This many evenly spaced quantiles, which share the whole weight."""
        if points is None or points >= self.total:
            return self
        counts = np.bincount(self._places((np.arange(points) + 0.5) / points), minlength=self.values.size)
        return self._reweighted(counts * (self.total / points))

    def condensed(self, steps: int, whole_near: float | None = None) -> "Tally":
        """At most ``8 * steps`` points, over which sums of smooth functions are almost those over all values.

        Each bin of neighbours becomes the two nodes of its Gaussian quadrature, which sum any cubic exactly. The
        ECDF at the nodes is the bin's regression line, so a sum of squares is exact wherever a CDF is straight.
        On request, the values next to ``whole_near`` are kept as they are, beside those points.
        """
        if self.values.size <= 8 * steps:
            return self
        starts = self._bin_starts(steps)
        if whole_near is not None:
            nearby = np.searchsorted(self.values, whole_near) + np.arange(-steps // 2, steps // 2)
            starts = np.union1d(starts, np.clip(nearby, 0, self.values.size - 1))
        sizes = np.diff(starts, append=self.values.size)
        low, floor = self.values[starts], self.ecdf[starts]
        width = self.values[starts + sizes - 1] - low
        u = (self.values - np.repeat(low, sizes)) / np.repeat(np.where(width > 0, width, 1), sizes)
        y = self.ecdf - np.repeat(floor, sizes)
        weight = np.add.reduceat(self.weights, starts)

        def mean(first: Floats, *others: Floats) -> Floats:
            product = self.weights * first
            for factor in others:
                product *= factor
            return np.add.reduceat(product, starts) / weight

        # u is a value's place in its bin, from 0 to 1, and y the rise of the ECDF since the bin began.
        centre, level = mean(u), mean(y)
        u -= np.repeat(centre, sizes)
        y -= np.repeat(level, sizes)
        spread = np.sqrt(np.where(width > 0, mean(u, u), 1))
        half_skew, rise = mean(u, u, u) / spread**3 / 2, mean(u, y) / spread
        reach = np.hypot(1, half_skew)
        nodes = np.stack([half_skew - reach, half_skew + reach])  # the roots of z^2 - skewness * z - 1
        kept = np.stack([np.ones(starts.size, bool), width > 0]).T
        return Tally(
            values=(low + width * np.clip(centre + spread * nodes, 0, 1)).T[kept],
            weights=(weight * np.where(width > 0, np.abs(nodes[::-1]) / (2 * reach), 1)).T[kept],
            ecdf=(floor + level + rise * nodes).T[kept],
            scatter=self.scatter + max(float(weight @ (mean(y, y) - rise**2)), 0),
        )

    def _bin_starts(self, steps: int) -> Ints:
        """Bins are narrow in probability, narrower still in the tails, and never span a wide gap."""
        log_odds = np.linspace(-1, 1, steps) * np.log(self.total)
        places = self._places(np.concatenate([np.arange(steps) / steps, 1 / (1 + np.exp(-log_odds))]))
        after_large_ties = places[self.weights[places] > self.total / steps] + 1
        by_value = np.searchsorted(self.values, np.geomspace(self.values[0], self.values[-1], steps))
        starts = np.unique(np.concatenate([places, after_large_ties, by_value]))
        return starts[starts < self.values.size]

    def _places(self, shares: Floats) -> Ints:
        cumulative = np.cumsum(self.weights)
        return np.searchsorted(cumulative, shares * cumulative[-1])

    def _reweighted(self, weights: Floats | Ints) -> "Tally":
        kept = np.flatnonzero(weights)
        return Tally(self.values[kept], weights[kept].astype(np.float64), self.ecdf[kept])
