"""From an annotation's tables to its boundaries and their names."""

from typing import Protocol

import polars as pl

from cpgkit.boundary.boundaries import Boundaries, Parts, coding_boundaries, span_boundaries, splice_boundaries
from cpgkit.boundary.options import MatrixOptions
from cpgkit.core import ledger
from cpgkit.core.coordinates import SequenceIndex, position_of
from cpgkit.core.errors import DataError


class GeneModels(Protocol):
    """The tables of an annotation that boundaries are taken from."""

    source: str

    @property
    def transcripts(self) -> pl.DataFrame: ...

    @property
    def exons(self) -> pl.DataFrame: ...

    @property
    def cds(self) -> pl.DataFrame: ...

    @property
    def cds_ends(self) -> pl.DataFrame: ...


def find_boundaries(genes: GeneModels, index: SequenceIndex, options: MatrixOptions) -> Boundaries:
    """Those that pass the filters. There is at least one."""
    index.numbers(genes.transcripts["chrom"].unique().sort())  # so that the rows' order is not the file's
    found = _of_kind(genes, index, options)
    if not len(found.keys):
        removed = "".join(f"\n  {count:,} removed: {reason}" for reason, count in found.removed.items())
        cause = f"no {options.boundary} boundary is left. Try a shorter flank, or a fuller annotation.{removed}"
        raise DataError(cause, genes.source)
    for reason, count in found.removed.items():
        ledger.left_out(genes.source, count, f"boundaries: {reason}")
    ledger.read(genes.source, len(found.keys), f"{options.boundary} boundaries that pass the filters")
    return found


def region_names(genes: GeneModels, found: Boundaries) -> pl.DataFrame:
    """Each boundary's ``chrom``, and its ``region``: ``CHROM:COORDINATE:STRAND``, and its gene if that has a name."""
    gene = pl.when(pl.col("gene").str.contains(r":\d+-\d+$")).then(None).otherwise("gene")
    name = pl.concat_str("chrom", pl.Series(position_of(found.keys)), "strand", gene, separator=":", ignore_nulls=True)
    return genes.transcripts[found.owners].select("chrom", region=name)


def _of_kind(genes: GeneModels, index: SequenceIndex, options: MatrixOptions) -> Boundaries:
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
