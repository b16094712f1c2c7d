"""What every annotation becomes. All coordinates are 0-based and half-open, and a strand is + or -."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property

import numpy as np
import polars as pl

from cpgkit.core.arrays import Bools, Ints
from cpgkit.core.coordinates import MAX_COORDINATE

PLACE = ("chrom", "strand", "start", "end")
#: What each spelling is read as. A feature without a strand is read forward.
STRANDS = {"-": "-", "-1": "-"} | dict.fromkeys(("+", "+1", "1", ".", "?", "*", "NA", ""), "+")
NO_NAME = ["", ".", "NA"]
ZERO_LENGTH = "feature(s) without a base"


def coordinates_name() -> pl.Expr:
    """For a feature without a name: its place, as genome browsers write it."""
    return pl.concat_str("chrom", pl.lit(":"), pl.col("start") + 1, pl.lit("-"), "end")


class Annotation(ABC):
    """Each table is built when first used. Tables of parts are sorted by ``transcript``, then ``start``."""

    source: str

    @property
    @abstractmethod
    def types(self) -> list[str]:
        """The feature types, in lower case. A BED file has none."""

    @property
    @abstractmethod
    def has_gene_models(self) -> bool:
        """Whether it describes genes or transcripts, and not just intervals."""

    @property
    def circular(self) -> Mapping[str, int]:
        """The length of each sequence that is said to be circular. Its features may end past that."""
        return {}

    @abstractmethod
    def as_table(self) -> pl.DataFrame:
        """The rows that were read, each with its ``gene``. Read as a file, the table gives the same annotation."""

    @property
    @abstractmethod
    def owners(self) -> pl.DataFrame:
        """A row for each transcript, in order: ``transcript``, ``name``, and if given ``gene`` and ``class``."""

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
        """``gene``, ``class`` and the place of the genes that have a line of their own."""

    @abstractmethod
    def of_type(self, kind: str) -> pl.DataFrame:
        """``name``, ``class`` and the place of the rows of one feature type, or of several with commas between."""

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
        table = table.with_columns(locus=self._loci(table))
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

    def _loci(self, transcripts: pl.DataFrame) -> pl.Series:
        """A gene without a line of its own ends where its transcripts do: UCSC gives one name to far-apart copies."""
        named = transcripts.select("transcript", "gene", *PLACE).filter(pl.col("gene").is_not_null())
        named = named.with_columns(group=pl.col("transcript").min().over("gene", "chrom", "strand")).sort(
            "group", "start"
        )
        apart, _ = _overlapping_runs(named["group"], named["start"], named["end"])
        is_declared = pl.col("gene").is_in(self.declared_genes["gene"].implode())
        opens = pl.when(is_declared).then(pl.col("group").is_first_distinct()).otherwise(pl.Series(apart))
        loci = named.select(pl.col("transcript").min().over(opens.cum_sum())).to_series()
        return self._loci_of_unnamed().scatter(named["transcript"], loci)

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
    order = np.argsort(_lifted(parts["transcript"], parts["start"]), kind="stable")  # quick on nearly sorted parts
    parts = parts[order]
    opens, ends = _overlapping_runs(parts["transcript"], parts["start"], parts["end"])
    return parts.filter(opens).with_columns(end=ends)


def _overlapping_runs(groups: pl.Series, starts: pl.Series, ends: pl.Series) -> tuple[Bools, Ints]:
    """Of intervals sorted by group and start: which begin a run that touches or overlaps, and where each run ends."""
    reach = np.maximum.accumulate(_lifted(groups, ends))
    opens = np.ones(len(groups), bool)
    opens[1:] = _lifted(groups, starts)[1:] > reach[:-1]
    return opens, reach[np.roll(opens, -1)] % (MAX_COORDINATE + 1)


def _lifted(groups: pl.Series, positions: pl.Series) -> Ints:
    """With each group above the one before, so that one sort or running maximum serves them all."""
    return groups.to_numpy().astype(np.int64) * (MAX_COORDINATE + 1) + positions.to_numpy()
