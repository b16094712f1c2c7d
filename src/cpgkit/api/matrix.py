"""Methylation levels lined up around the boundaries of an annotation."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cpgkit.api.calls import read_sites_within
from cpgkit.boundary.boundaries import Boundaries, Parts, coding_boundaries, span_boundaries, splice_boundaries
from cpgkit.boundary.filling import fill_matrix
from cpgkit.boundary.options import MatrixOptions
from cpgkit.core.coordinates import SequenceIndex, position_of
from cpgkit.core.errors import DataError
from cpgkit.core.intervals import Cover
from cpgkit.io.annotation import Annotation, read_annotation
from cpgkit.io.calls.options import CallsOptions
from cpgkit.io.stored.matrix_writer import matrix_frame
from cpgkit.io.text.streams import Source, source_list
from cpgkit.methylome.region_matrix import Matrix, require_size

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


def matrix(
    calls: Source | Sequence[Source],
    annotation: Source,
    options: MatrixOptions | None = None,
    *,
    reading: CallsOptions | None = None,
    threads: int | None = None,
) -> "pd.DataFrame":
    """A row for each boundary and a column for each position, NaN where no cytosine was measured."""
    sources = source_list(calls)
    return matrix_frame(
        build_matrix(sources, annotation, options or MatrixOptions(), reading or CallsOptions(), threads)
    )


def build_matrix(
    calls: Sequence[Source], annotation: Source, options: MatrixOptions, reading: CallsOptions, threads: int | None
) -> Matrix:
    genes = read_annotation(annotation, threads)
    index = SequenceIndex()
    index.numbers(genes.transcripts["chrom"].unique().sort())  # so that the rows' order is not the file's
    found = _find_boundaries(genes, index, options)
    removed = "".join(f"\n  {count:,} removed: {reason}" for reason, count in found.removed.items())
    if not len(found.keys):
        cause = f"no {options.boundary} boundary is left. Try a shorter flank, or a fuller annotation.{removed}"
        raise DataError(cause, genes.source)
    log.info(
        "%s: %s %s boundaries pass the filters.%s", genes.source, f"{len(found.keys):,}", options.boundary, removed
    )
    require_size(len(found.keys), 2 * options.flank // options.bin_size)

    flanks = Cover(found.keys - options.flank, found.keys + options.flank)
    sites, mentioned = read_sites_within(calls, reading, flanks, index, genes.source, options.min_coverage, threads)
    owners = genes.transcripts[found.owners]
    covered = owners["chrom"].is_in(mentioned).to_numpy()
    if not covered.all():
        log.info("Left out %d boundaries on sequences that the calls do not mention.", np.count_nonzero(~covered))
    if not len(sites.keys):
        raise DataError("no cytosine with enough reads lies within any flank. Check the assembly and --min-coverage.")

    gene = pl.when(pl.col("gene").str.contains(r":\d+-\d+$")).then(None).otherwise("gene")  # unnamed intervals
    label = pl.concat_str("chrom", pl.Series(position_of(found.keys)), "strand", gene, separator=":", ignore_nulls=True)
    regions = owners.select(label).to_series().filter(covered).to_list()
    result = fill_matrix(regions, found.keys[covered], found.forward[covered], sites, options.flank, options.bin_size)
    log.info("The matrix has %d rows, %d columns and %d values.", *result.shape, len(result.levels))
    return result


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
