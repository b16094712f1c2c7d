"""Compare the two sides of a boundary."""

import logging
import os
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING

import numpy as np

from cpgkit.api.figures import Drawable
from cpgkit.boundary import tables
from cpgkit.boundary.comparison import SIDES, Comparison, compare_sides
from cpgkit.boundary.conclusion import conclude
from cpgkit.boundary.options import CompareOptions
from cpgkit.core.arrays import Columns
from cpgkit.core.errors import blaming
from cpgkit.io.stored.matrix_reader import matrix_from_frame, read_matrix
from cpgkit.io.stored.matrix_writer import levels_frame
from cpgkit.io.text.streams import Source, describe
from cpgkit.io.text.writer import to_pandas

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

_LISTED_POSITIONS = 10


@dataclass(frozen=True)
class CompareResult(Drawable):
    """The tables are those that the command writes."""

    comparison: Comparison
    conclusion: str
    name: str | None = None

    def table(self, kind: str) -> Columns:
        """A named sample's tables end in a column ``sample``, so that those of several can be stacked."""
        columns = tables.TABLES[kind](self.comparison)
        return columns if self.name is None else {**columns, "sample": [self.name] * len(next(iter(columns.values())))}

    @property
    def summary(self) -> "pd.DataFrame":
        """The naive, permuted, paired and COMPARE steps."""
        return to_pandas(self.table("summary"))

    @property
    def profile(self) -> "pd.DataFrame":
        """The mean level at each position, by each method."""
        return to_pandas(self.table("profile"))

    @property
    def sides(self) -> "pd.DataFrame":
        """M, R and C, and counts, for each side."""
        return to_pandas(self.table("sides"))

    @property
    def cross_validation(self) -> "pd.DataFrame":
        return to_pandas(self.table("cross_validation"))

    @property
    def regions(self) -> "pd.DataFrame":
        """Each region's two means."""
        return to_pandas(self.table("regions"))

    @property
    def completed(self) -> "pd.DataFrame":
        """Every cell's methylation tendency, by region and position."""
        return levels_frame(self.comparison.matrix, np.vstack([block for _, block in self.comparison.tendencies()]))

    def draw(self, stream: IO[bytes], figure_format: str) -> None:
        from cpgkit.plots.boundary import save_comparison

        save_comparison(self.comparison, self.name, stream, figure_format)


def compare(
    matrix: "Source | pd.DataFrame",
    options: CompareOptions | None = None,
    *,
    name: str | None = None,
    threads: int | None = None,
) -> CompareResult:
    """The step in methylation across a boundary, with and without correction for unevenly missing sites.

    ``matrix`` is the path of a matrix, ours or deepTools', or a frame of regions by positions with NaN for missing.
    """
    options = options or CompareOptions()
    if isinstance(matrix, str | os.PathLike):
        source, cells = describe(matrix), read_matrix(matrix, options, threads)
    else:
        source, cells = None, matrix_from_frame(matrix, options)
    with blaming(source):
        comparison = compare_sides(cells, options, threads)
    _log_counts(comparison)
    return CompareResult(comparison, conclude(comparison), name)


def _log_counts(comparison: Comparison) -> None:
    matrix, steps = comparison.matrix, comparison.steps
    height, width = matrix.shape
    log.info(
        f"{height:,} regions by {width:,} positions hold {len(matrix.levels):,} values. "
        f"{steps['paired'].n:,} regions have values on both sides, and {height - steps['naive'].n:,} on neither."
    )
    by_side = np.split(matrix.positions, [comparison.sides[0].shape[1]])
    for side, positions, completion in zip(SIDES, by_side, comparison.completions, strict=True):
        if len(sparse := positions[~completion.completed]):
            listed = ", ".join([*map(str, sparse[:_LISTED_POSITIONS]), *["..."] * (len(sparse) > _LISTED_POSITIONS)])
            log.warning(
                f"COMPARE leaves out {len(sparse):,} of {len(positions):,} {side} positions, "
                f"which have fewer than {comparison.options.min_values} values: {listed}"
            )
