"""Regions of any kind, chosen from an annotation: one stretch for each, to measure methylation in or around."""

import polars as pl

from cpgkit.core import ledger
from cpgkit.io.annotation.features import OF_TRANSCRIPTS, numbered, of_transcripts, require_some, resolve_kind
from cpgkit.io.annotation.model import PLACE, Annotation


def select_regions(annotation: Annotation, kind: str | None = None, promoter_length: int = 1000) -> pl.DataFrame:
    """A row for each region: ``name``, ``gene``, its place and ``class``.

    ``kind`` is gene; the transcript, cds, promoter, exons or introns of each gene's longest isoform; transposon; or
    feature types with commas between. Without it, the regions are the genes, or else whatever the file holds.
    """
    kind = resolve_kind(annotation, kind or ("gene" if annotation.has_gene_models else None))
    if kind == "gene":
        regions = _genes(annotation)
    elif kind == "exon":
        regions = _exons(annotation)
    elif kind in OF_TRANSCRIPTS:
        pieces = of_transcripts(annotation, kind, False, promoter_length)
        regions = pieces.group_by("feature", maintain_order=True).agg(
            pl.col("name", "gene", "class", "chrom", "strand").first(), pl.col("start").min(), pl.col("end").max()
        )
    else:
        regions = annotation.of_type(kind).with_columns(gene=pl.lit(None, pl.String))
    regions = regions.filter(pl.col("start") < pl.col("end"))  # a gene at a sequence's start has no promoter
    require_some(annotation, regions, kind)
    is_plain = kind == "transcript" and not annotation.has_gene_models
    ledger.read(annotation.source, regions.height, "regions" if is_plain else f"regions ({kind})")
    _note_circular(annotation, regions)
    return regions.select("name", "gene", *PLACE, "class")


def _genes(annotation: Annotation) -> pl.DataFrame:
    if not annotation.has_gene_models:
        return annotation.transcripts
    classed = [table.select("gene", "class") for table in (annotation.declared_genes, annotation.transcripts)]
    classes = pl.concat(classed).drop_nulls().unique("gene", keep="first")
    return annotation.genes.join(classes, on="gene", how="left", maintain_order="left").with_columns(name="gene")


def _exons(annotation: Annotation) -> pl.DataFrame:
    exons = of_transcripts(annotation, "transcript", False, 0)
    return exons.with_columns(name=numbered("exon", "feature"))


def _note_circular(annotation: Annotation, regions: pl.DataFrame) -> None:
    if annotation.circular:
        length = pl.col("chrom").replace_strict(annotation.circular, default=None, return_dtype=pl.Int64)
        crossing = regions.filter(pl.col("end") > length).height
        ledger.left_out(annotation.source, crossing, "end(s) of regions, past the origin of a circular sequence")
