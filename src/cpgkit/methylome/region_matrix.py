"""Methylation levels around boundaries: a row for each boundary, a column for each position."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cpgkit.core.arrays import Floats, Ints
from cpgkit.core.errors import DataError

MAX_CELLS = 2_000_000_000
MAX_COLUMNS = 40_000


@dataclass(frozen=True)
class Matrix:
    """Only the observed cells are held, sorted by row and then column, since most positions have no cytosine."""

    regions: list[str]
    positions: Ints  # of each column, or of its bin's first base; ascending, and below 0 upstream
    rows: Ints
    columns: Ints
    levels: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.regions), len(self.positions)


def require_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise DataError(
            f"a matrix of {rows:,} rows and {columns:,} columns is past the limit of {MAX_CELLS:,} cells or "
            f"{MAX_COLUMNS:,} columns. Use a shorter flank, a larger bin size or fewer regions."
        )


def row_blocks(rows: Ints, shape: tuple[int, int], size: int) -> Iterator[tuple[slice, slice]]:
    """Runs of whole rows of about ``size`` cells: each as a slice of the rows, and one of the observed cells."""
    height, width = shape
    starts = [*range(0, height, max(size // width, 1)), height]
    cells = np.searchsorted(rows, np.array(starts, rows.dtype)).tolist()
    for index in range(len(starts) - 1):
        yield slice(*starts[index : index + 2]), slice(*cells[index : index + 2])
