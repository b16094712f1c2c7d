"""Methylation levels lined up around the boundaries of an annotation."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from cpgkit.api.calls import read_sites_within
from cpgkit.api.inputs import Data, Samples, as_source, name_of, sources
from cpgkit.api.result import OtherFile, Product, Result, tool
from cpgkit.boundary.annotated import find_boundaries, region_names
from cpgkit.boundary.filling import fill_matrix
from cpgkit.boundary.options import MatrixOptions
from cpgkit.core import ledger
from cpgkit.core.coordinates import SequenceIndex
from cpgkit.core.errors import DataError
from cpgkit.core.intervals import Cover
from cpgkit.io.annotation import read_annotation
from cpgkit.io.calls.options import CallsOptions
from cpgkit.io.stored.matrix_writer import matrix_frame, write_matrix
from cpgkit.io.text.streams import source_list
from cpgkit.methylome.region_matrix import Matrix, require_size

if TYPE_CHECKING:
    import pandas as pd

    from cpgkit.api.frame import ResultFrame


@dataclass(frozen=True)
class MatrixResult(Result):
    command = "matrix"
    matrix: Matrix

    def products(self) -> dict[str, Product]:
        return {"matrix": OtherFile("matrix.tsv", partial(write_matrix, self.matrix))}

    @property
    def answer(self) -> str:
        height, width = self.matrix.shape
        return f"The matrix has {height:,} rows, {width:,} columns and {len(self.matrix.levels):,} values."


@tool
def matrix(
    calls: Samples,
    annotation: Data,
    options: MatrixOptions | None = None,
    *,
    reading: CallsOptions | None = None,
    threads: int | None = None,
) -> "ResultFrame":
    """A row for each boundary and a column for each position, NaN where no cytosine was measured.

    calls: per-cytosine calls; the counts of several are summed.
    annotation: genes or regions.
    options: see ``MatrixOptions``.
    reading: the context, and how the calls are read; see ``CallsOptions``.
    threads: the cores to use; by default those at hand, up to four.
    """
    from cpgkit.api.frame import ResultFrame

    built = build_matrix(calls, annotation, options or MatrixOptions(), reading or CallsOptions(), threads)
    return ResultFrame.of(matrix_frame(built.matrix), _from_frame, name_of(calls))


def _from_frame(frame: "pd.DataFrame") -> MatrixResult:
    from cpgkit.io.stored.matrix_reader import MatrixReading, matrix_from_frame

    return MatrixResult(matrix_from_frame(frame, MatrixReading()))


@tool
def build_matrix(
    calls: Samples, annotation: Data, options: MatrixOptions, reading: CallsOptions, threads: int | None
) -> MatrixResult:
    """The same matrix, with only its observed cells in memory."""
    files = source_list(sources(calls, "calls"))
    genes = read_annotation(as_source(annotation, "the annotation"), threads)
    index = SequenceIndex()
    found = find_boundaries(genes, index, options)
    require_size(len(found.keys), 2 * options.flank // options.bin_size)

    flanks = Cover(found.keys - options.flank, found.keys + options.flank)
    sites, mentioned = read_sites_within(files, reading, flanks, index, genes.source, options.min_coverage, threads)
    names = region_names(genes, found)
    covered = names["chrom"].is_in(mentioned).to_numpy()
    ledger.left_out(
        genes.source, int(np.count_nonzero(~covered)), "boundaries on sequences that the calls do not mention"
    )
    if not len(sites.keys):
        raise DataError("no cytosine with enough reads lies within any flank. Check the assembly and --min-coverage.")

    regions = names["region"].filter(covered).to_list()
    result = fill_matrix(regions, found.keys[covered], found.forward[covered], sites, options.flank, options.bin_size)
    return MatrixResult(result)
