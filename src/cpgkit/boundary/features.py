"""What completion knows about a cell from the other cells of its row: the terms of its regressions.

The paper's are 1, X, Y and B, all from the cell's own side. Pooled completion standardises Y, and adds the other side's
mean, whether that side is empty, and B times that mean.
"""

from collections.abc import Iterator

import numpy as np

from cpgkit.boundary.options import CompareOptions
from cpgkit.boundary.sides import Side
from cpgkit.core.arrays import Floats, Ints
from cpgkit.methylome.region_matrix import row_blocks

ONE, X, Y, B, OTHER_MEAN, OTHER_EMPTY, B_OTHER_MEAN = range(7)
_WINDOWED_CELLS = 1 << 20
_NO_SPREAD = 1e-9


class Terms:
    """The terms of one side's cells. They run along the first axis of every array."""

    def __init__(self, side: Side, other: Side, options: CompareOptions) -> None:
        self.side, self._options = side, options
        self._other_means, self._other_empty = np.nan_to_num(other.row_means), other.row_counts == 0
        self.count = B_OTHER_MEAN + 1 if options.pooled else B + 1
        self._y_centre, self._y_spread = 0.0, 1.0
        totals, counts, neighbours = self._around_observed()
        if options.pooled:
            missing_shares = _missing_share(counts, neighbours)
            spread = float(missing_shares.std())
            self._y_centre, self._y_spread = float(missing_shares.mean()), spread if spread > _NO_SPREAD else 1.0
        # Single precision is twice as quick, but the paper's fits have next to no ridge, and need double.
        precision = np.float32 if options.pooled else np.float64
        self.observed = self._build(totals.astype(precision), counts, neighbours, side.rows)
        self.levels: Floats = side.levels.astype(precision)

    def of_missing(self, size: int) -> Iterator[tuple[slice, slice, Floats]]:
        """For runs of about ``size`` cells: the rows, their observed cells, and the terms of their other cells.

        These are (terms, rows, columns), or without a block size (terms, rows): a row's missing cells are then alike.
        """
        side, block_size = self.side, self._options.block_size
        height, width = side.shape
        if block_size is None:
            by_row = self._build(side.row_totals.astype(np.float32), side.row_counts, width - 1, np.arange(height))
            for rows, cells in row_blocks(side.rows, side.shape, size):
                yield rows, cells, by_row[:, rows]
            return
        first, stop = _windows(width, block_size)
        neighbours = (stop - first - 1).astype(np.float32)
        for rows, cells in row_blocks(side.rows, side.shape, size):
            running = np.zeros((2, rows.stop - rows.start, width + 1), np.float32)
            places = side.rows[cells] - rows.start, side.columns[cells] + 1
            running[0][places], running[1][places] = side.levels[cells], 1
            np.cumsum(running, axis=2, out=running)
            totals, counts = running.take(stop, axis=2) - running.take(first, axis=2)
            yield rows, cells, self._build(totals, counts, neighbours, np.arange(rows.start, rows.stop)[:, None])

    def _around_observed(self) -> tuple[Floats, Ints, int | Ints]:
        """For each observed cell, its neighbours' total level, how many of them have a value, and how many it has."""
        side, block_size = self.side, self._options.block_size
        width = side.shape[1]
        if block_size is None:
            return side.row_totals[side.rows] - side.levels, side.row_counts[side.rows] - 1, width - 1
        first, stop = _windows(width, block_size)
        totals, counts = np.empty(len(side.rows)), np.empty(len(side.rows), int)
        for _, run in row_blocks(side.rows, side.shape, _WINDOWED_CELLS):
            columns, levels, row_starts = side.columns[run], side.levels[run], side.rows[run].astype(np.int64) * width
            low, high = (np.searchsorted(row_starts + columns, row_starts + edge[columns]) for edge in (first, stop))
            running = np.concatenate([[0], np.cumsum(levels)])
            totals[run], counts[run] = running[high] - running[low] - levels, high - low - 1
        return totals, counts, (stop - first - 1)[side.columns]

    def _build(self, totals: Floats, counts: Ints | Floats, neighbours: int | Ints | Floats, rows: Ints) -> Floats:
        terms = np.empty((self.count, *totals.shape), totals.dtype)
        terms[ONE] = 1
        terms[X] = totals / np.maximum(counts, 1)
        terms[Y] = (_missing_share(counts, neighbours) - self._y_centre) / self._y_spread
        terms[B] = counts == 0
        if self._options.pooled:
            terms[OTHER_MEAN] = self._other_means[rows]
            terms[OTHER_EMPTY] = self._other_empty[rows]
            terms[B_OTHER_MEAN] = terms[B] * terms[OTHER_MEAN]
        return terms


def _missing_share(counts: Ints | Floats, neighbours: int | Ints | Floats) -> Floats:
    return 1 - counts / np.maximum(neighbours, 1)


def _windows(width: int, block_size: int) -> tuple[Ints, Ints]:
    columns, reach = np.arange(width), min(block_size, width)
    return np.maximum(columns - reach, 0), np.minimum(columns + reach + 1, width)
