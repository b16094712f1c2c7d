"""How stable the modes are. Counts of binned values are resampled, so the cost does not grow with the sample."""

import math
from dataclasses import dataclass

import numpy as np

from cpgkit.core.arrays import Floats
from cpgkit.oe.density import bin_values, smooth
from cpgkit.oe.modes import Modes, find_modes
from cpgkit.oe.options import KdeOptions

MASS_TOLERANCE = 0.2
_NODES_PER_BANDWIDTH = 5
_BATCH_CELLS = 100_000  # small enough for the processor's cache


@dataclass(frozen=True)
class Bootstrap:
    resamples: int
    same: int  # resamples with as many merged modes as the sample
    more: int
    fewer: int
    excluded_by_mass: int
    intervals: Floats  # low and high for each unmerged peak; NaN if too few resamples are usable
    warning: str | None


def bootstrap_modes(values: Floats, bandwidth: float, modes: Modes, options: KdeOptions) -> Bootstrap:
    binned = bin_values(values, bandwidth, _NODES_PER_BANDWIDTH)
    random = np.random.default_rng(options.seed)
    peaks = len(modes.positions)
    merged_counts, usable, alike = [], [], 0
    batch = max(_BATCH_CELLS // len(binned.grid), 1)
    for done in range(0, options.bootstrap_reps, batch):
        counts = random.multinomial(len(values), binned.weights, min(batch, options.bootstrap_reps - done))
        found = find_modes(binned.grid, smooth(binned, counts / len(values)), options.mode_mass)
        merged_counts.append(found.merged_counts(options.min_dist))
        if (matching := found.counts == peaks).any():
            alike += int(matching.sum())
            steady = (np.abs(found.masses[matching, :peaks] - modes.masses) <= MASS_TOLERANCE * modes.masses).all(
                axis=1
            )
            usable.append(found.positions[matching, :peaks][steady])

    positions = np.concatenate([np.empty((0, peaks)), *usable])
    tail = (1 - options.conf_level) / 2
    needed = math.ceil(round(1 / tail, 6))  # with fewer, no resample lies beyond the interval's ends
    if len(positions) >= needed:
        intervals, warning = np.quantile(positions, [tail, 1 - tail], axis=0).T, None
    else:
        intervals = np.full((peaks, 2), np.nan)
        warning = f"No interval: {len(positions)} resamples kept the sample's modes and masses, and {needed} are needed"
    change = np.sign(np.concatenate(merged_counts) - modes.merged_counts(options.min_dist))
    same, more, fewer = (int((change == sign).sum()) for sign in (0, 1, -1))
    return Bootstrap(options.bootstrap_reps, same, more, fewer, alike - len(positions), intervals, warning)
