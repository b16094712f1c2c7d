"""From GFF or GTF lines to transcripts, whichever levels of gene, mRNA and exon the file leaves out."""

from functools import cached_property

import polars as pl

from cpgkit.core.errors import DataError, examples
from cpgkit.io.annotation.model import PLACE, Annotation, coordinates_name, merge_parts

_EXONS = ["exon", "pseudogenic_exon", "noncoding_exon", "coding_exon"]
_UTRS = ["utr", "five_prime_utr", "three_prime_utr", "5utr", "3utr", "5'-utr", "3'-utr"]
_PARTS = [*_EXONS, *_UTRS, "cds", "start_codon", "stop_codon"]

_type = pl.col("type")
_is_exon = _type.is_in(_EXONS)
_is_gene = _type.str.ends_with("gene") & pl.col("parent").is_null()


class GffAnnotation(Annotation):
    def __init__(self, source: str, rows: pl.DataFrame) -> None:
        self.source = source
        self._rows = rows

    @cached_property
    def _parts(self) -> pl.DataFrame:
        """The parts of transcripts, once for each owner, with its ``name``, ``gene`` and ``transcript`` number."""
        rows = self._rows
        declared = rows.filter(~_type.is_in(_PARTS), pl.col("id").is_not_null()).unique("id", keep="first")
        declared = declared.select(
            name="id",
            owner_type="type",
            owner_is_gene=_is_gene,
            owner_gene=pl.when(_is_gene)
            .then("id")
            .otherwise(pl.coalesce(pl.col("parent").str.extract("([^,]+)"), "gene")),
            owner_partial="partial",
        )
        parts = rows.filter(_type.is_in(_PARTS))
        parts = parts.with_columns(
            name=pl.coalesce("parent", "id", "gene"), shared=pl.col("parent").str.contains(",", literal=True)
        )
        if parts["name"].has_nulls():
            parts = parts.with_columns(pl.col("name").fill_null(coordinates_name()))
        if parts["shared"].any():
            parts = parts.with_columns(pl.col("name").str.split(",")).explode("name", empty_as_null=True)
        childless = rows.filter(_type.is_in(["mrna", "transcript"])).with_columns(
            type=pl.lit("exon"), name=pl.coalesce("id", coordinates_name()), shared=False
        )
        parts = pl.concat([parts, childless.join(parts, on="name", how="anti", maintain_order="left")])
        parts = parts.join(declared, on="name", how="left", maintain_order="left")

        # TAIR gives each CDS its protein as a second parent.
        protein = pl.col("owner_type").is_in(["protein", "polypeptide"]) | pl.col("name").str.ends_with("-Protein")
        parts = parts.filter(~(pl.col("shared") & protein).fill_null(False))
        if parts["owner_is_gene"].any():
            parts = _split_isoforms(parts)
        # A gene named like its transcript, as in UCSC's GTF, says nothing about isoforms.
        own_gene = pl.when(pl.col("gene") != pl.col("name")).then("gene")
        told = pl.when(pl.col("owner_is_gene") | (pl.col("owner_gene") != pl.col("name"))).then("owner_gene")
        first_row = pl.col("row").min().over("name", "chrom", "strand")
        return parts.with_row_index("row").with_columns(
            gene=pl.coalesce(told, own_gene), transcript=(first_row.rank("dense") - 1).cast(pl.UInt32)
        )

    @cached_property
    def owners(self) -> pl.DataFrame:
        return self._parts.select("transcript", "name", "gene").unique("transcript", keep="first").sort("transcript")

    @cached_property
    def exons(self) -> pl.DataFrame:
        return merge_parts(
            self._parts.filter(_is_exon | ~_is_exon.any().over("transcript")).select("transcript", *PLACE)
        )

    @cached_property
    def cds(self) -> pl.DataFrame:
        coding = self._parts.filter(_type.is_in(["cds", "stop_codon"]), (_type == "cds").any().over("transcript"))
        return merge_parts(coding.select("transcript", *PLACE))

    @cached_property
    def cds_ends(self) -> pl.DataFrame:
        parts = self._parts
        forward = pl.col("strand").first() == "+"
        is_cds = _type == "cds"
        marks = pl.col("partial").filter(is_cds).str.join(" ")
        tags = pl.concat_str("partial", "owner_partial", ignore_nulls=True).str.join(" ")
        # NCBI marks the left or right end as open, or else only says that something is missing.
        vague = marks.str.contains("partial=true") & ~marks.str.contains("_range")
        left_open, right_open = marks.str.contains("start_range") | vague, marks.str.contains("end_range") | vague
        phases = pl.col("phase").filter(is_cds).sort_by(pl.col("start").filter(is_cds)).fill_null(0)

        def has(codon: str) -> pl.Expr:
            return (_type == codon).any() if (parts["type"] == codon).any() else pl.lit(True)

        start_open = (
            pl.when(forward).then(left_open | (phases.first() != 0)).otherwise(right_open | (phases.last() != 0))
        )
        end_open = pl.when(forward).then(right_open).otherwise(left_open)
        coding = parts.filter(is_cds.any().over("transcript"))
        return coding.group_by("transcript").agg(
            start_complete=has("start_codon") & ~start_open & ~tags.str.contains("cds_start_NF"),
            end_complete=has("stop_codon") & ~end_open & ~tags.str.contains("cds_end_NF"),
        )

    @cached_property
    def declared_genes(self) -> pl.DataFrame:
        return self._rows.filter(_is_gene).select(*PLACE, gene=pl.coalesce("id", coordinates_name()))

    def of_type(self, kind: str) -> pl.DataFrame:
        rows = self._rows.filter(_type == kind.lower())
        if not rows.height:
            types = self._rows["type"].unique(maintain_order=True)
            raise DataError(f"there is no feature of type {kind!r}. The types are {examples(types, 20)}.", self.source)
        return rows.select(*PLACE, name=pl.coalesce("id", coordinates_name()))


def _split_isoforms(parts: pl.DataFrame) -> pl.DataFrame:
    """Without mRNA lines, the parts of a gene that share an ID are one of its transcripts."""
    chained = (pl.len().over("name", "id") > 1) & pl.col("id").is_not_null()
    with_its_exons = _is_exon.any().over("name", "id") | ~_is_exon.any().over("name")
    apart = pl.col("owner_is_gene").fill_null(False) & chained & with_its_exons
    return parts.with_columns(name=pl.when(apart).then("id").otherwise("name"))
