"""What every annotation becomes. All coordinates are 0-based and half-open, and a strand is + or -."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
import polars as pl

from cpgkit.core.coordinates import MAX_COORDINATE

PLACE = ("chrom", "strand", "start", "end")


def coordinates_name() -> pl.Expr:
    """For a feature without a name: its place, as genome browsers write it."""
    return pl.concat_str("chrom", pl.lit(":"), pl.col("start") + 1, pl.lit("-"), "end")


class Annotation(ABC):
    """Each table is built when first used. Tables of parts are sorted by ``transcript``, then ``start``."""

    source: str

    @property
    @abstractmethod
    def owners(self) -> pl.DataFrame:
        """A row for each transcript, in order: ``transcript`` (its number), ``name``, ``gene`` (null if not given)."""

    @property
    @abstractmethod
    def exons(self) -> pl.DataFrame:
        """``transcript`` and its place. A BED interval without blocks is one exon."""

    @property
    @abstractmethod
    def cds(self) -> pl.DataFrame:
        """``transcript`` and its place, with the stop codon."""

    @property
    @abstractmethod
    def cds_ends(self) -> pl.DataFrame:
        """A row for each coding ``transcript``: ``start_complete`` and ``end_complete``, read 5' to 3'."""

    @property
    @abstractmethod
    def declared_genes(self) -> pl.DataFrame:
        """``gene`` and its place, for the genes that have a line of their own."""

    @abstractmethod
    def of_type(self, kind: str) -> pl.DataFrame:
        """``name`` and place of the rows of one feature type."""

    @cached_property
    def transcripts(self) -> pl.DataFrame:
        """``transcript``, ``name``, ``gene``, its place and spliced ``length``. Isoforms share a ``locus``."""
        spans = self.exons.group_by("transcript").agg(
            pl.col("chrom", "strand").first(),
            pl.col("start").min(),
            pl.col("end").max(),
            length=(pl.col("end") - pl.col("start")).sum(),
        )
        table = self.owners.join(spans, on="transcript").sort("transcript")
        locus = pl.col("transcript").min().over("gene", "chrom", "strand")
        table = table.with_columns(
            locus=pl.when(pl.col("gene").is_null()).then(self._loci_of_unnamed()).otherwise(locus)
        )
        return table.with_columns(gene=pl.coalesce("gene", pl.col("name").first().over("locus")))

    @cached_property
    def genes(self) -> pl.DataFrame:
        """``gene`` and its place, which covers all of its transcripts."""
        spans = (pl.col("start").min(), pl.col("end").max())
        loci = self.transcripts.group_by("locus", maintain_order=True).agg(
            pl.col("gene", "chrom", "strand").first(), *spans
        )
        declared = self.declared_genes.select("gene", *PLACE)
        loci = loci.select(declared.columns)
        known = pl.concat([declared, loci.join(declared, on="gene", how="semi", maintain_order="left")])
        return pl.concat(
            [
                known.group_by("gene", "chrom", "strand", maintain_order=True).agg(*spans),
                loci.join(declared, on="gene", how="anti", maintain_order="left"),
            ]
        )

    def _loci_of_unnamed(self) -> pl.Series:
        """Where the file names no genes, transcripts that share an exon's start or end are isoforms of one."""
        locus = np.arange(self.owners.height)
        orphans = self.exons.join(self.owners.filter(pl.col("gene").is_null()), on="transcript", how="semi")
        if orphans.height:
            owner = np.tile(orphans["transcript"].to_numpy(), 2)
            edges = pl.concat([orphans.select("chrom", "strand", edge=edge) for edge in ("start", -pl.col("end"))])
            edge = edges.with_row_index().select(pl.col("index").min().over(edges.columns)).to_series().to_numpy()
            while True:
                lowest = np.full(len(edge), len(locus))
                np.minimum.at(lowest, edge, locus[owner])
                if (lowest[edge] == locus[owner]).all():
                    break
                np.minimum.at(locus, owner, lowest[edge])
                locus = locus[locus]
        return pl.Series(locus, dtype=pl.UInt32)


def merge_parts(parts: pl.DataFrame) -> pl.DataFrame:
    """Sort each transcript's parts, and join those that touch or overlap."""
    parts = parts.sort("transcript", "start")
    # Lifting each transcript above the one before lets a single running maximum serve them all.
    lift = parts["transcript"].to_numpy().astype(np.int64) * (MAX_COORDINATE + 1)
    reach = np.maximum.accumulate(parts["end"].to_numpy() + lift)
    opens = np.ones(parts.height, bool)
    opens[1:] = (parts["start"].to_numpy() + lift)[1:] > reach[:-1]
    ends = pl.Series("end", (reach - lift)[np.roll(opens, -1)])
    return parts.filter(opens).select("transcript", *PLACE).with_columns(ends)
