"""The peaks of densities and their masses. Many densities are handled at once, for the bootstrap."""

from dataclasses import dataclass

import numpy as np

from cpgkit.core.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Modes:
    """From left to right. For many densities each has a row, which NaN fills out."""

    positions: Floats
    heights: Floats
    masses: Floats
    valleys: Floats  # the one to the right of each mode; NaN for the last
    valley_heights: Floats

    @property
    def counts(self) -> Ints:
        return np.count_nonzero(~np.isnan(self.positions), axis=-1)

    def row(self, number: int) -> "Modes":
        return Modes(*(field[number, : self.counts[number]] for field in vars(self).values()))

    def too_close(self, min_distance: float) -> Bools:
        """For each mode but the last: whether the next one is too near to count as another."""
        return np.diff(self.positions) < min_distance

    def leaders(self, min_distance: float) -> Ints:
        """The peak that each is merged into. The highest takes those near it, then the highest of the rest does."""
        places = np.arange(self.positions.shape[-1])
        leaders = np.full(self.positions.shape, -1)
        free = ~np.isnan(self.positions)
        while free.any():
            highest = np.argmax(np.where(free, self.heights, -np.inf), axis=-1, keepdims=True)
            distances = np.abs(self.positions - np.take_along_axis(self.positions, highest, axis=-1))
            taken = free & ((distances < min_distance) | (places == highest))
            leaders = np.where(taken, highest, leaders)
            free &= ~taken
        return leaders

    def merged_counts(self, min_distance: float) -> Ints:
        return np.count_nonzero(self.leaders(min_distance) == np.arange(self.positions.shape[-1]), axis=-1)


def find_modes(grid: Floats, densities: Floats, min_mass: float) -> Modes:
    """For each row of ``densities``, the modes that remain when the light ones are folded into their neighbours."""
    padded = np.pad(densities, ((0, 0), (1, 1)))
    left, right = padded[:, :-2], padded[:, 2:]
    rows, peaks = np.nonzero((densities > left) & (densities >= right))
    rank = np.arange(len(rows)) - np.searchsorted(rows, rows)
    followed = np.flatnonzero(rows[1:] == rows[:-1])

    # Between two peaks there is one lowest node or, in a gap in the data, a run of them. Take its middle.
    nodes = len(grid)
    falls_to = np.flatnonzero((densities <= left) & (densities < right))
    lands_on = np.flatnonzero((densities < left) & (densities <= right))
    after = rows[followed] * nodes + peaks[followed]
    troughs = (falls_to[np.searchsorted(falls_to, after)] + lands_on[np.searchsorted(lands_on, after)]) // 2 % nodes

    def vertex(in_rows: Ints, at: Ints) -> Floats:
        """The turning point of the parabola through a node and its neighbours."""
        before, middle, beyond = left[in_rows, at], densities[in_rows, at], right[in_rows, at]
        bend = before - 2 * middle + beyond
        return grid[at] + (grid[1] - grid[0]) * (before - beyond) / (2 * np.where(bend == 0, np.inf, bend))

    def table(values: Floats, among: Ints | slice = slice(None), fill: float = np.nan) -> Floats:
        filled = np.full((len(densities), rank.max() + 1), fill)
        filled[rows[among], rank[among]] = values
        return filled

    # Each node stands for a cell around it, of which only the part at or above zero counts.
    cells = densities * np.clip(grid / (grid[1] - grid[0]) + 0.5, 0, 1)
    below = np.cumsum(cells, axis=1)
    shares = (below[rows[followed], troughs] - cells[rows[followed], troughs] / 2) / below[rows[followed], -1]
    positions = table(vertex(rows, peaks))
    masses = np.where(np.isnan(positions), np.nan, np.diff(table(shares, followed, fill=1.0), prepend=0.0))
    valleys = table(vertex(rows[followed], troughs), followed), table(densities[rows[followed], troughs], followed)
    modes = Modes(positions, table(densities[rows, peaks]), masses, *valleys)
    _fold_light_modes(modes, min_mass)
    return modes


def merge_close(modes: Modes, min_distance: float) -> tuple[Modes, Ints]:
    """One density's modes with close neighbours joined, and which of the original peaks stands for each."""
    leaders = modes.leaders(min_distance)
    last = np.flatnonzero(np.diff(leaders, append=-1))
    highest = leaders[last]
    masses = np.array([modes.masses[leaders == peak].sum() for peak in highest])
    merged = Modes(
        modes.positions[highest], modes.heights[highest], masses, modes.valleys[last], modes.valley_heights[last]
    )
    return merged, highest


def _fold_light_modes(modes: Modes, min_mass: float) -> None:
    def remove(field: Floats, rows: Ints, places: Ints) -> None:
        shifted = np.pad(field[rows, 1:], ((0, 0), (0, 1)), constant_values=np.nan)
        field[rows] = np.where(np.arange(field.shape[1]) < places[:, None], field[rows], shifted)

    while len(rows := np.flatnonzero((np.nanmin(modes.masses, axis=1) < min_mass) & (modes.counts > 1))):
        light = np.nanargmin(modes.masses[rows], axis=1)
        # For the first mode this reads the last column, which is NaN, as is right for a valley that is not there.
        on_left, on_right = (np.nan_to_num(modes.valley_heights[rows, side], nan=-1) for side in (light - 1, light))
        leftwards = on_left >= on_right
        modes.masses[rows, np.where(leftwards, light - 1, light + 1)] += modes.masses[rows, light]
        for field in (modes.positions, modes.heights, modes.masses):
            remove(field, rows, light)
        for field in (modes.valleys, modes.valley_heights):
            remove(field, rows, light - leftwards)
