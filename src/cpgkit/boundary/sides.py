"""One side of the boundary, and its plain averages."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cpgkit.arrays import Floats, Ints
from cpgkit.boundary.matrix import Matrix


@dataclass(frozen=True)
class Side:
    """The observed cells in row order, with columns counted from this side's first."""

    shape: tuple[int, int]
    rows: Ints
    columns: Ints
    levels: Floats

    @cached_property
    def row_counts(self) -> Ints:
        return np.bincount(self.rows, minlength=self.shape[0])

    @cached_property
    def column_counts(self) -> Ints:
        return np.bincount(self.columns, minlength=self.shape[1])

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


def split(matrix: Matrix, levels: Floats) -> tuple[Side, Side]:
    """The upstream and downstream sides, with these levels in the matrix's observed cells."""
    height, width = matrix.shape
    boundary = int(np.searchsorted(matrix.positions, 0))
    up, down = np.flatnonzero(matrix.columns < boundary), np.flatnonzero(matrix.columns >= boundary)
    return (
        Side((height, boundary), matrix.rows[up], matrix.columns[up], levels[up]),
        Side((height, width - boundary), matrix.rows[down], matrix.columns[down] - boundary, levels[down]),
    )


def _means(totals: Floats | Ints, counts: Ints) -> Floats:
    return np.divide(totals, counts, out=np.full(len(counts), np.nan), where=counts > 0)
