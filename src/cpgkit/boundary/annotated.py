"""From an annotation's tables to its boundaries and their names."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import polars as pl

from cpgkit.boundary.boundaries import Boundaries, Parts, coding_boundaries, span_boundaries, splice_boundaries
from cpgkit.boundary.options import MatrixOptions
from cpgkit.core import ledger
from cpgkit.core.arrays import Bools, Ints
from cpgkit.core.coordinates import SequenceIndex, position_of
from cpgkit.core.errors import DataError
from cpgkit.methylome.regions import placed

_OF_ANY_REGION = "Set --boundary to start or end, or to island for CpG islands"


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


@dataclass(frozen=True)
class NamedBoundaries:
    keys: Ints
    forward: Bools
    regions: pl.Series  # CHROM:COORDINATE:STRAND, and the gene if it has a name


def transcript_boundaries(genes: GeneModels, index: SequenceIndex, options: MatrixOptions) -> NamedBoundaries:
    kind, transcripts = options.boundary, genes.transcripts
    _require_fitting_kind(genes, kind)
    index.numbers(transcripts["chrom"].unique().sort())  # so that the rows' order is not the file's

    def find(flank: int) -> Boundaries:
        if kind in ("intron-exon", "exon-intron"):
            return splice_boundaries(_parts(genes.exons, index), flank, into_exon=kind == "intron-exon")
        if kind not in ("utr5-cds", "cds-utr3"):
            return span_boundaries(_parts(transcripts, index), kind, flank)
        spans = genes.cds.group_by("transcript", maintain_order=True).agg(
            pl.col("chrom", "strand", "start").first(), pl.col("end").last()
        )
        spans = spans.join(genes.cds_ends, on="transcript", maintain_order="left")
        complete = spans["start_complete" if kind == "utr5-cds" else "end_complete"].to_numpy()
        exons = _parts(genes.exons, index)
        return coding_boundaries(_parts(spans, index), complete, exons, flank, five_prime=kind == "utr5-cds")

    return _named(find, transcripts, genes.source, options)


def region_boundaries(
    regions: pl.DataFrame, source: str, index: SequenceIndex, options: MatrixOptions
) -> NamedBoundaries:
    """``regions`` have a ``name``, a ``gene`` or null, and a place."""
    index.numbers(regions["chrom"].unique().sort())
    owners = regions.with_columns(gene=pl.coalesce("gene", "name")).with_row_index("transcript")
    parts = _parts(owners, index)
    return _named(lambda flank: span_boundaries(parts, options.boundary, flank), owners, source, options)


def _require_fitting_kind(genes: GeneModels, kind: str) -> None:
    is_spliced = genes.exons.height > genes.transcripts.height
    if not genes.transcripts.height:
        cause = f"the annotation has no transcripts, so there is no {kind} boundary. {_OF_ANY_REGION}."
    elif "intron" in kind and not is_spliced:
        cause = f"these regions have no introns, so there is no {kind} boundary. {_OF_ANY_REGION}."
    elif "cds" in kind and not genes.cds.height:
        cause = f"these regions have no coding sequence, so there is no {kind} boundary. {_OF_ANY_REGION}."
    elif kind == "island" and is_spliced:
        cause = "these are spliced genes, not islands. Give a BED file of islands, or set --boundary to tss."
    else:
        return
    raise DataError(cause, genes.source)


def _parts(table: pl.DataFrame, index: SequenceIndex) -> Parts:
    return Parts(table["transcript"].to_numpy(), *placed(table, index))


def _named(
    find: Callable[[int], Boundaries], owners: pl.DataFrame, source: str, options: MatrixOptions
) -> NamedBoundaries:
    """``find`` gives the boundaries that pass the filters for a flank."""
    found = find(options.flank)
    if not len(found.keys):
        removed = "".join(f"\n  {count:,} removed: {reason}" for reason, count in found.removed.items() if count)
        raise DataError(
            f"no {options.boundary} boundary passes the filters. {_remedy(find, options)}.{removed}", source
        )
    for reason, count in found.removed.items():
        ledger.left_out(source, count, f"boundaries: {reason}")
    ledger.read(source, len(found.keys), f"{options.boundary} boundaries that pass the filters")

    rows = owners[found.owners]
    gene = pl.when(pl.col("gene").str.contains(r":\d+-\d+$")).then(None).otherwise("gene")  # unnamed intervals
    name = pl.concat_str("chrom", pl.Series(position_of(found.keys)), "strand", gene, separator=":", ignore_nulls=True)
    return NamedBoundaries(found.keys, found.forward, rows.select(name).to_series())


def _remedy(find: Callable[[int], Boundaries], options: MatrixOptions) -> str:
    """A shorter flank is advised only if it would do."""
    bins = options.flank // options.bin_size
    while bins := bins // 2:
        if count := len(find(flank := bins * options.bin_size).keys):
            return f"Set --flank to {flank}, which leaves {count:,}"
    return "Set --boundary to start or end, which every region has"
