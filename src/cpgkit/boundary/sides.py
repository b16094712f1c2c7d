"""One side of the boundary, and its plain averages."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cpgkit.boundary.options import CompareOptions
from cpgkit.core.arrays import Bools, Floats, Ints
from cpgkit.methylome.region_matrix import Matrix

SIDES = ("upstream", "downstream")
# Under pooled completion, a stray column has less than this share of its side's median number of values.
_STRAY = 0.25


@dataclass(frozen=True)
class Side:
    """The observed cells in row order, with columns counted from this side's first."""

    shape: tuple[int, int]
    rows: Ints
    columns: Ints
    levels: Floats
    # These follow from where the cells lie, so all permutations share them.
    members: Bools  # which of the matrix's observed cells these are
    row_counts: Ints
    column_counts: Ints
    compared: Bools  # the columns that the steps are averaged over
    by_column: Ints  # the cells' numbers, in column order

    def refilled(self, levels: Floats) -> "Side":
        """The same cells, from other levels for all of the matrix's observed cells."""
        return replace(self, levels=levels[self.members])

    @cached_property
    def row_totals(self) -> Floats:
        return np.bincount(self.rows, self.levels, self.shape[0]).astype(float)

    @cached_property
    def row_means(self) -> Floats:
        return _means(self.row_totals, self.row_counts)

    @cached_property
    def column_means(self) -> Floats:
        return _means(np.bincount(self.columns, self.levels, self.shape[1]), self.column_counts)

    @property
    def averages(self) -> dict[str, float]:
        """The paper's three: of all cells, of the row means, and of the column means."""
        return {
            "M": float(self.levels.mean()),
            "R": float(np.nanmean(self.row_means)),
            "C": float(np.nanmean(self.column_means)),
        }


def with_values(up: Side, down: Side) -> Bools:
    """The rows that have a value on either side."""
    return up.row_counts + down.row_counts > 0


def compared_columns(matrix: Matrix, options: CompareOptions) -> Bools:
    """In a mean of columns, one with a lone value weighs as much as any, so those with too few are left out.

    Pooled completion can use sparse columns, so unless the limit was raised it leaves out only the strays.
    """
    counts = np.bincount(matrix.columns, minlength=matrix.shape[1])
    if not options.pooled or options.min_values > CompareOptions.min_values:
        return counts >= options.min_values
    by_side = np.split(counts, [matrix.upstream_width])
    return np.concatenate([side >= min(options.min_values, _STRAY * np.median(side[side > 0])) for side in by_side])


def split(matrix: Matrix, compared: Bools) -> tuple[Side, Side]:
    """The upstream and downstream sides."""
    height, width = matrix.shape

    def side(first: int, stop: int) -> Side:
        members = (matrix.columns >= first) & (matrix.columns < stop)
        # MAX_COLUMNS fits in 16 bits, and NumPy sorts such numbers in linear time.
        rows, columns = matrix.rows[members].astype(np.intp), (matrix.columns[members] - first).astype(np.uint16)
        return Side(
            shape=(height, stop - first),
            rows=rows,
            columns=columns,
            levels=matrix.levels[members],
            members=members,
            row_counts=np.bincount(rows, minlength=height),
            column_counts=np.bincount(columns, minlength=stop - first),
            compared=compared[first:stop],
            by_column=np.argsort(columns, kind="stable").astype(np.int32),
        )

    return side(0, matrix.upstream_width), side(matrix.upstream_width, width)


def _means(totals: Floats | Ints, counts: Ints) -> Floats:
    return np.divide(totals, counts, out=np.full(len(counts), np.nan), where=counts > 0)
