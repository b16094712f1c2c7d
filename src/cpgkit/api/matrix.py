"""Methylation levels lined up around the boundaries of an annotation."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cpgkit.api.calls import read_sites_within
from cpgkit.api.inputs import Data, Samples, as_source, name_of, sources
from cpgkit.api.result import OtherFile, Product, Result, tool
from cpgkit.boundary.boundaries import Boundaries, Parts, coding_boundaries, span_boundaries, splice_boundaries
from cpgkit.boundary.filling import fill_matrix
from cpgkit.boundary.options import CompareOptions, MatrixOptions
from cpgkit.core import ledger
from cpgkit.core.coordinates import SequenceIndex, position_of
from cpgkit.core.errors import DataError
from cpgkit.core.intervals import Cover
from cpgkit.io.annotation import Annotation, read_annotation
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
    from cpgkit.io.stored.matrix_reader import matrix_from_frame

    return MatrixResult(matrix_from_frame(frame, CompareOptions()))


@tool
def build_matrix(
    calls: Samples, annotation: Data, options: MatrixOptions, reading: CallsOptions, threads: int | None
) -> MatrixResult:
    """The same matrix, with only its observed cells in memory."""
    files = source_list(sources(calls, "calls"))
    genes = read_annotation(as_source(annotation, "the annotation"), threads)
    index = SequenceIndex()
    index.numbers(genes.transcripts["chrom"].unique().sort())  # so that the rows' order is not the file's
    found = _find_boundaries(genes, index, options)
    removed = "".join(f"\n  {count:,} removed: {reason}" for reason, count in found.removed.items())
    if not len(found.keys):
        cause = f"no {options.boundary} boundary is left. Try a shorter flank, or a fuller annotation.{removed}"
        raise DataError(cause, genes.source)
    for reason, count in found.removed.items():
        ledger.left_out(genes.source, count, f"boundaries: {reason}")
    ledger.read(genes.source, len(found.keys), f"{options.boundary} boundaries that pass the filters")
    require_size(len(found.keys), 2 * options.flank // options.bin_size)

    flanks = Cover(found.keys - options.flank, found.keys + options.flank)
    sites, mentioned = read_sites_within(files, reading, flanks, index, genes.source, options.min_coverage, threads)
    owners = genes.transcripts[found.owners]
    covered = owners["chrom"].is_in(mentioned).to_numpy()
    ledger.left_out(
        genes.source, int(np.count_nonzero(~covered)), "boundaries on sequences that the calls do not mention"
    )
    if not len(sites.keys):
        raise DataError("no cytosine with enough reads lies within any flank. Check the assembly and --min-coverage.")

    gene = pl.when(pl.col("gene").str.contains(r":\d+-\d+$")).then(None).otherwise("gene")  # unnamed intervals
    label = pl.concat_str("chrom", pl.Series(position_of(found.keys)), "strand", gene, separator=":", ignore_nulls=True)
    regions = owners.select(label).to_series().filter(covered).to_list()
    result = fill_matrix(regions, found.keys[covered], found.forward[covered], sites, options.flank, options.bin_size)
    return MatrixResult(result)


def _find_boundaries(genes: Annotation, index: SequenceIndex, options: MatrixOptions) -> Boundaries:
    def parts(table: pl.DataFrame) -> Parts:
        starts = index.keys(table["chrom"], table["start"].to_numpy())
        ends = starts + (table["end"] - table["start"]).to_numpy()
        return Parts(table["transcript"].to_numpy(), starts, ends, (table["strand"] == "+").to_numpy())

    kind, flank = options.boundary, options.flank
    if not genes.transcripts.height:
        raise DataError("the annotation has no transcripts. Give one with exons or CDS, or a BED file.", genes.source)
    if kind in ("intron-exon", "exon-intron"):
        return splice_boundaries(parts(genes.exons), flank, into_exon=kind == "intron-exon")
    if kind not in ("utr5-cds", "cds-utr3"):
        return span_boundaries(parts(genes.transcripts), kind, flank)
    spans = genes.cds.group_by("transcript", maintain_order=True).agg(
        pl.col("chrom", "strand", "start").first(), pl.col("end").last()
    )
    spans = spans.join(genes.cds_ends, on="transcript", maintain_order="left")
    complete = spans["start_complete" if kind == "utr5-cds" else "end_complete"].to_numpy()
    return coding_boundaries(parts(spans), complete, parts(genes.exons), flank, five_prime=kind == "utr5-cds")
