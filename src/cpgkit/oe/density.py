"""Gaussian kernel densities on a grid: values are shared between their two nearest nodes, then smoothed by FFT."""

from dataclasses import dataclass

import numpy as np

from cpgkit.core.arrays import Floats

#: Enough to place peaks far closer than 0.001 to the exact density's.
FINE_NODES_PER_BANDWIDTH = 40
_LEAST_BANDWIDTH_IN_STEPS = 0.75  # with less, each rounded value makes a peak
_REACH = 3  # bandwidths beyond the smallest and the largest value


@dataclass(frozen=True)
class Binned:
    grid: Floats
    weights: Floats  # sum to 1
    bandwidth: float


@dataclass(frozen=True)
class Curve:
    grid: Floats
    density: Floats
    bandwidth: float
    widened: bool  # beyond Scott's bandwidth, because the values are rounded


def density_curve(ordered: Floats, factor: float) -> Curve:
    scott = float(factor * ordered.std(ddof=1) * len(ordered) ** -0.2)
    least = _LEAST_BANDWIDTH_IN_STEPS * rounding_step(ordered)
    binned = bin_values(ordered, max(scott, least))
    return Curve(binned.grid, smooth(binned), binned.bandwidth, least > scott)


def rounding_step(ordered: Floats) -> float:
    """The spacing of the grid that the values lie on, or 0 if they have over four decimals."""
    gaps = np.diff(ordered) * 1e4
    whole = np.rint(gaps)
    return float(np.gcd.reduce(whole.astype(np.int64))) / 1e4 if np.abs(gaps - whole).max() < 0.01 else 0.0


def bin_values(values: Floats, bandwidth: float, nodes_per_bandwidth: int = FINE_NODES_PER_BANDWIDTH) -> Binned:
    low, high = values.min() - _REACH * bandwidth, values.max() + _REACH * bandwidth
    grid, step = np.linspace(low, high, int((high - low) / bandwidth * nodes_per_bandwidth) + 2, retstep=True)
    places = (values - low) / step
    left = places.astype(np.intp)
    towards_right = np.bincount(left, places - left, len(grid))
    weights = np.bincount(left, minlength=len(grid)) - towards_right
    weights[1:] += towards_right[:-1]
    return Binned(grid, weights / len(values), bandwidth)


def smooth(binned: Binned, weights: Floats | None = None) -> Floats:
    """The density on the grid; or with rows of other ``weights``, a density for each."""
    nodes = len(binned.grid)
    step = (binned.grid[-1] - binned.grid[0]) / (nodes - 1)
    # Binning has already spread each value, by a variance of step² / 6.
    variance = (binned.bandwidth / step) ** 2 - 1 / 6
    size = 64 * -(-int(nodes + 5 * variance**0.5) // 64)  # so that the tails do not wrap around
    kernel = np.exp(-2 * variance * (np.pi * np.fft.rfftfreq(size)) ** 2) / step
    density = np.fft.irfft(np.fft.rfft(binned.weights if weights is None else weights, size) * kernel, size)[
        ..., :nodes
    ]
    # Where there is no data, rounding leaves ripples that would pass for modes.
    density[density < 1e-12 / binned.bandwidth] = 0
    return density
