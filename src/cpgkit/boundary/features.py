"""What COMPARE knows about a cell from the other cells of its row: the terms 1, X, Y and B."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

import numpy as np

from cpgkit.boundary.sides import Side
from cpgkit.core.arrays import Floats, Ints
from cpgkit.methylome.region_matrix import row_blocks

TERMS = 4
_WINDOWED_CELLS = 1 << 20

#: The terms of some observed cells, along a new first axis.
TermsAt: TypeAlias = Callable[[Ints | slice], Floats]


def observed_terms(side: Side, block_size: int | None) -> TermsAt:
    """The terms take four times the levels' memory, so they are worked out for a few cells at a time."""
    if block_size is None:
        return partial(_terms_in_row, side)
    width = side.shape[1]
    first, stop = _windows(width, block_size)
    totals, counts = np.empty(len(side.rows)), np.empty(len(side.rows), np.uint16)
    for _, run in row_blocks(side.rows, side.shape, _WINDOWED_CELLS):
        columns, levels, row_starts = side.columns[run], side.levels[run], side.rows[run].astype(np.int64) * width
        low, high = (np.searchsorted(row_starts + columns, row_starts + edge[columns]) for edge in (first, stop))
        running = np.concatenate([[0], np.cumsum(levels)])
        totals[run], counts[run] = running[high] - running[low] - levels, high - low - 1
    return partial(_terms_in_window, side, totals, counts, stop - first - 1)


def missing_terms(side: Side, block_size: int | None, size: int) -> Iterator[tuple[slice, slice, Floats]]:
    """For runs of about ``size`` cells: the rows, their observed cells, and terms that are right for their other cells.

    These are (terms, rows, columns), or (terms, rows) without a block size, when a row's missing cells are all alike.
    """
    width = side.shape[1]
    if block_size is None:
        by_row = _terms(side.row_totals, side.row_counts, width - 1).astype(np.float32)
        for rows, cells in row_blocks(side.rows, side.shape, size):
            yield rows, cells, by_row[:, rows]
        return
    first, stop = _windows(width, block_size)
    for rows, cells in row_blocks(side.rows, side.shape, size):
        running = np.zeros((2, rows.stop - rows.start, width + 1), np.float32)
        places = side.rows[cells] - rows.start, side.columns[cells] + 1
        running[0][places], running[1][places] = side.levels[cells], 1
        np.cumsum(running, axis=2, out=running)
        totals, counts = running.take(stop, axis=2) - running.take(first, axis=2)
        yield rows, cells, _terms(totals, counts, (stop - first - 1).astype(np.float32))


def _terms_in_row(side: Side, cells: Ints | slice) -> Floats:
    rows = side.rows[cells].astype(np.intp)
    return _terms(side.row_totals[rows] - side.levels[cells], side.row_counts[rows] - 1, side.shape[1] - 1)


def _terms_in_window(side: Side, totals: Floats, counts: Ints, neighbours: Ints, cells: Ints | slice) -> Floats:
    return _terms(totals[cells], counts[cells], neighbours[side.columns[cells]])


def _windows(width: int, block_size: int) -> tuple[Ints, Ints]:
    columns, reach = np.arange(width), min(block_size, width)
    return np.maximum(columns - reach, 0), np.minimum(columns + reach + 1, width)


def _terms(totals: Floats, counts: Ints | Floats, neighbours: int | Ints | Floats) -> Floats:
    terms = np.empty((TERMS, *totals.shape), totals.dtype)
    terms[0] = 1
    terms[1] = totals / np.maximum(counts, 1)
    terms[2] = 1 - counts / np.maximum(neighbours, 1)
    terms[3] = counts == 0
    return terms
