"""Methylation levels around boundaries: a row for each boundary, a column for each position."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from cpgkit.core.arrays import Floats, Ints, ranges
from cpgkit.core.errors import DataError

MAX_CELLS = 2_000_000_000
MAX_COLUMNS = 40_000

_REGION = r"^(?<chrom>.+?):(?<coordinate>\d{1,18}):(?<strand>[-+.])(?::(?<gene>.*))?$"


class Labels(NamedTuple):
    """What a matrix is of, as far as that is known."""

    sample: str | None = None
    context: str | None = None
    boundary: str | None = None
    feature: str | None = None  # the kind of region, if not transcripts


@dataclass(frozen=True)
class Matrix:
    """Only the observed cells are held, sorted by row and then column, since most positions have no cytosine."""

    regions: list[str]
    positions: Ints  # of each column, or of its bin's first base; ascending, and below 0 upstream
    rows: Ints
    columns: Ints
    levels: Floats
    labels: Labels = Labels()  # noqa: RUF009

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.regions), len(self.positions)

    @property
    def upstream_width(self) -> int:
        return int(np.searchsorted(self.positions, 0))

    @property
    def edges(self) -> Ints:
        """Where each column begins, and the last one ends."""
        return np.append(self.positions, 2 * self.positions[-1] - self.positions[-2])

    @property
    def row_counts(self) -> Ints:
        return np.bincount(self.rows, minlength=len(self.regions))

    def take(self, rows: Ints) -> "Matrix":
        """These rows, in this order."""
        counts = self.row_counts
        cells = ranges((np.cumsum(counts) - counts)[rows], counts[rows])
        return replace(
            self,
            regions=[self.regions[row] for row in rows.tolist()],
            rows=np.repeat(np.arange(len(rows), dtype=np.int32), counts[rows]),
            columns=self.columns[cells],
            levels=self.levels[cells],
        )


def region_fields(regions: list[str]) -> pl.DataFrame:
    """Each ``region`` with its ``chrom``, ``coordinate``, ``strand`` and ``gene``, which are null if not named."""
    names = pl.Series("region", regions, pl.String)
    fields = names.str.extract_groups(_REGION).struct.unnest().with_columns(names)
    return fields.with_columns(
        pl.col("coordinate").cast(pl.Int64, strict=False), pl.col("gene").replace(["", "."], None)
    )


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
