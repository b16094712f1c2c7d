"""Compare the two sides of a boundary."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np

from cpgkit.api.inputs import Data, as_source
from cpgkit.api.result import FigureFile, OtherFile, Product, Result, TableFile, tool
from cpgkit.boundary import tables
from cpgkit.boundary.comparison import Comparison, compare_sides, note_counts
from cpgkit.boundary.conclusion import conclude
from cpgkit.boundary.options import CompareOptions
from cpgkit.core.arrays import Columns
from cpgkit.core.errors import blaming
from cpgkit.io.stored.deeptools import write_boundaries
from cpgkit.io.stored.matrix_reader import MatrixReading, matrix_from_frame, read_matrix
from cpgkit.io.stored.matrix_writer import levels_frame, write_completed
from cpgkit.io.text.streams import describe

if TYPE_CHECKING:
    import pandas as pd

    from cpgkit.plots.drawing import Drawing


@dataclass(frozen=True)
class CompareResult(Result):
    """The tables are those that the command writes."""

    command = "compare"
    comparison: Comparison
    conclusion: str
    name: str | None = None

    def products(self) -> dict[str, Product]:
        matrix, tendencies = self.comparison.matrix, self.comparison.tendencies
        return {
            **{kind: TableFile(f"{kind}.tsv", partial(self._blocks, kind)) for kind in tables.TABLES},
            "conclusion": OtherFile(
                "conclusion.txt", lambda to: to.write(f"{self.conclusion}\n".encode(errors="replace"))
            ),
            "completed": OtherFile(None, lambda to: write_completed(matrix.positions, tendencies(), to)),
            "completed_deeptools": OtherFile(
                None, lambda to: write_boundaries(matrix.positions, len(matrix.regions), tendencies(), to), gzipped=True
            ),
            "compare": FigureFile("compare", self._draw),
        }

    @property
    def answer(self) -> str:
        return self.conclusion

    def _blocks(self, kind: str) -> list[Columns]:
        """A named sample's tables end in a column ``sample``, so that those of several can be stacked."""
        columns = tables.TABLES[kind](self.comparison)
        height = len(next(iter(columns.values())))
        return [columns if self.name is None else {**columns, "sample": [self.name] * height}]

    @property
    def summary(self) -> "pd.DataFrame":
        """The naive, permuted, paired and COMPARE steps."""
        return self.table("summary")

    @property
    def profile(self) -> "pd.DataFrame":
        """The mean level at each position, by each method."""
        return self.table("profile")

    @property
    def sides(self) -> "pd.DataFrame":
        """M, R and C, and counts, for each side."""
        return self.table("sides")

    @property
    def cross_validation(self) -> "pd.DataFrame":
        return self.table("cross_validation")

    @property
    def regions(self) -> "pd.DataFrame":
        """Each region's two means."""
        return self.table("regions")

    @property
    def completed(self) -> "pd.DataFrame":
        """Every cell's methylation tendency, by region and position."""
        return levels_frame(self.comparison.matrix, np.vstack([block for _, block in self.comparison.tendencies()]))

    def _draw(self) -> "Drawing":
        from cpgkit.plots.boundary import comparison_figure

        return comparison_figure(self.comparison, self.name)


@tool
def compare(
    matrix: Data,
    options: CompareOptions | None = None,
    *,
    name: str | None = None,
    threads: int | None = None,
) -> CompareResult:
    """The step in methylation across a boundary, with and without correction for unevenly missing sites.

    matrix: ours or deepTools', or a frame of regions by positions with NaN for missing.
    options: see ``CompareOptions``.
    name: the sample's, for the figure and a last column of each table.
    threads: the cores to use; by default those at hand, up to four.
    """
    options = options or CompareOptions()
    reading = MatrixReading(options.boundary, options.percent, options.sample, options.group)
    if hasattr(matrix, "set_index"):  # a pandas frame, whose columns are numbers
        source, cells = None, matrix_from_frame(cast("pd.DataFrame", matrix), reading)
    else:
        file = as_source(matrix, "the matrix")
        source, cells = describe(file), read_matrix(file, reading, threads)
    with blaming(source):
        comparison = compare_sides(cells, options, threads)
    note_counts(comparison)
    return CompareResult(comparison, conclude(comparison), name)
