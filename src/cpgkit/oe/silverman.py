"""Silverman's (1981) test of the number of modes: more modes are real if it takes unusual smoothing to remove them."""

import math
from dataclasses import dataclass, replace

import numpy as np

from cpgkit.core.arrays import Floats, Ints
from cpgkit.oe.density import Binned, bin_values, smooth

MAX_MODES = 10
LEVEL = 0.05
RESAMPLES = 500

_BATCH = 100
_FINEST = 1 / 1000  # the least bandwidth tried, as a share of the values' range
_BISECTIONS = 13  # these find the critical bandwidth to 0.1%
_NODES_PER_BANDWIDTH = 8


@dataclass(frozen=True)
class SilvermanResult:
    """A p-value below LEVEL means that even MAX_MODES was rejected: there are more."""

    modes: int
    p_value: float  # for "no more than this many modes"


def silverman_modes(values: Floats, seed: int) -> SilvermanResult:
    """The fewest modes that the test does not reject."""
    spread = float(np.ptp(values))
    if not spread:
        return SilvermanResult(1, 1.0)
    finest = bin_values(values, _FINEST * spread, _NODES_PER_BANDWIDTH // 2)
    for modes in range(1, MAX_MODES + 1):
        bandwidth = critical_bandwidth(finest, modes)
        p_value = share_with_more_modes(values, bandwidth, modes, seed) if bandwidth else 1.0
        if p_value >= LEVEL:
            break
    return SilvermanResult(modes, p_value)


def critical_bandwidth(finest: Binned, modes: int) -> float:
    """The least bandwidth that leaves at most this many modes, or 0 if the finest does."""
    if _count_modes(smooth(finest)) <= modes:
        return 0.0
    low, high = finest.bandwidth, float(np.ptp(finest.grid)) / 2
    for _ in range(_BISECTIONS):
        middle = math.sqrt(low * high)
        too_many = _count_modes(smooth(replace(finest, bandwidth=middle))) > modes
        low, high = (middle, high) if too_many else (low, middle)
    return high


def share_with_more_modes(values: Floats, bandwidth: float, modes: int, seed: int) -> float:
    """Among samples from the density at this bandwidth, shrunk to the values' variance and smoothed by it again."""
    binned = bin_values(values, bandwidth, _NODES_PER_BANDWIDTH)
    density = smooth(binned)
    # To shrink a sample is to widen the kernel, so the samples can stay on the grid as counts.
    widened = replace(binned, bandwidth=bandwidth * math.sqrt(1 + bandwidth**2 / values.var(ddof=1)))
    random, more = np.random.default_rng([seed, modes]), 0
    for _ in range(RESAMPLES // _BATCH):
        counts = random.multinomial(len(values), density / density.sum(), _BATCH)
        more += int(np.count_nonzero(_count_modes(smooth(widened, counts / len(values))) > modes))
    return more / RESAMPLES


def _count_modes(densities: Floats) -> Ints:
    rising = np.diff(densities) > 0
    return (rising[..., :-1] & ~rising[..., 1:]).sum(axis=-1)
