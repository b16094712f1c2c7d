"""From GFF or GTF lines to transcripts, whichever levels of gene, mRNA and exon the file leaves out."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import polars as pl

from cpgkit.core.errors import DataError, examples
from cpgkit.io.annotation.attributes import MARKS
from cpgkit.io.annotation.gff_rows import EXONS, PARTS, GffRows, starts_run
from cpgkit.io.annotation.model import PLACE, Annotation, coordinates_name, merge_parts

_IDENTITY = ("name", "chrom", "strand")  # of a transcript
_DEPTH = 3  # from a gene to its primary transcript, a miRNA and its exons

_type = pl.col("type")
_is_exon, _is_part = _type.is_in(EXONS), _type.is_in(PARTS)
_is_whole = _type.is_in(["mrna", "transcript"])
_as_given = (
    pl.col(pl.Categorical).cast(pl.String),
    pl.col("^(start|end)$").cast(pl.Int64),
)  # the types that callers get


class _Transcripts(NamedTuple):
    heads: pl.DataFrame  # a row for each, in order
    rows: pl.DataFrame  # all the file's, with the ``transcript`` that each is a part of


class GffAnnotation(Annotation):
    def __init__(self, source: str, rows: GffRows) -> None:
        self.source = source
        self._rows, self._part_ids = rows
        self._coded = self._rows.schema["type"]

    @cached_property
    def types(self) -> list[str]:
        return self._rows["type"].unique(maintain_order=True).to_list()

    @property
    def has_gene_models(self) -> bool:
        return bool(self.owners.height or self.declared_genes.height)

    @cached_property
    def circular(self) -> Mapping[str, int]:
        return dict(self._rows.filter(pl.col("circular") & (pl.col("start") == 0)).select("chrom", "end").iter_rows())

    def as_table(self) -> pl.DataFrame:
        rows = self._with_ids(pl.repeat(True, pl.len())).with_columns(gene=self._genes_of_rows())
        classes = ["class"] if rows["class"].count() else []
        columns = ("chrom", "start", "end", "strand", "type", "gene", "id", "parent", *classes, "phase", *MARKS)
        return rows.select(columns).with_columns(*_as_given)

    @cached_property
    def owners(self) -> pl.DataFrame:
        return self._assembled.heads.select("transcript", "name", "gene", "class").with_columns(*_as_given)

    @cached_property
    def exons(self) -> pl.DataFrame:
        return self._merged(_is_exon | ~self._in_transcript_with(_is_exon))

    @cached_property
    def cds(self) -> pl.DataFrame:
        return self._merged(_type.is_in(["cds", "stop_codon"]) & self._in_transcript_with(_type == "cds"))

    @cached_property
    def cds_ends(self) -> pl.DataFrame:
        heads, rows = self._assembled
        is_cds = _type == "cds"

        def has_codon(codon: str) -> pl.Expr:
            return self._in_transcript_with(_type == codon) if codon in self.types else pl.lit(True)

        open_5, open_3 = (pl.col(mark) | self._in_transcript_with(pl.col(mark)) for mark in ("partial_5", "partial_3"))
        vague = self._in_transcript_with(is_cds & pl.col("partial")) & ~open_5 & ~open_3  # either end may be open
        phase, start = pl.col("phase"), pl.col("start")
        coding = rows.select("transcript", "type", start, phase.fill_null(0)).filter(is_cds)
        phases = coding.group_by("transcript").agg(left=phase.get(start.arg_min()), right=phase.get(start.arg_max()))
        in_frame = pl.when(pl.col("strand") == "+").then("left").otherwise("right") == 0
        return heads.join(phases, on="transcript", maintain_order="left").select(
            "transcript",
            start_complete=has_codon("start_codon") & ~open_5 & ~vague & in_frame,
            end_complete=has_codon("stop_codon") & ~open_3 & ~vague,
        )

    @cached_property
    def declared_genes(self) -> pl.DataFrame:
        genes = self._rows.filter(self._is_gene).with_columns(*_as_given)
        return genes.select(*PLACE, "class", gene=pl.coalesce("id", coordinates_name()))

    def of_type(self, kind: str) -> pl.DataFrame:
        kinds = [name.strip() for name in kind.lower().split(",")]
        if lacking := [name for name in kinds if name not in self.types]:
            cause = f"there is no feature of type {examples(lacking)}. The types are {examples(self.types, 20)}."
            raise DataError(cause, self.source)
        rows = self._with_ids(_type.is_in(kinds))
        if len(kinds) > 1:  # an element and its fragments, say, are one feature
            rows = rows.filter(
                ~pl.col("parent").cast(pl.String).is_in(rows["id"].drop_nulls().implode()).fill_null(False)
            )
        rows = rows.select(*PLACE, "class", "id").with_columns(*_as_given)
        return rows.select(*PLACE, "class", name=pl.coalesce("id", coordinates_name())).unique(maintain_order=True)

    @cached_property
    def _is_gene(self) -> pl.Expr:
        return _type.is_in([name for name in self.types if name.endswith("gene")]) & pl.col("parent").is_null()

    def _with_ids(self, chosen: pl.Expr) -> pl.DataFrame:
        """The chosen rows, with the ``id`` of parts too, as text."""
        wanted = self._rows.select(chosen).to_series()
        rows = self._rows.filter(wanted)
        return rows.with_columns(rows["id"].cast(pl.String).fill_null(self._part_ids.of(wanted)))

    @cached_property
    def _declared(self) -> pl.DataFrame:
        """What parts may belong to, by its id: ``owner``."""
        rows = self._rows.filter(~_is_part & pl.col("id").is_not_null()).unique("id", keep="first")
        return rows.select(
            owner="id",
            owner_type="type",
            owner_is_gene=self._is_gene,
            owner_gene=pl.when(self._is_gene).then("id").otherwise(pl.coalesce("parent", "gene")),
            owner_class="class",
            partial_5="partial_5",
            partial_3="partial_3",
        )

    @cached_property
    def _assembled(self) -> _Transcripts:
        rows = self._without_proteins(self._rows.with_columns(owner=self._owners()))
        rows = rows.with_columns(name=self._isoform_names(rows))
        opens_run = rows.select(starts_run(*_IDENTITY)).to_series()
        runs = rows.select(*_IDENTITY, "owner", "gene", "class", "type").filter(opens_run)
        heads = runs.drop_nulls("name").unique(_IDENTITY, keep="first", maintain_order=True)
        heads = heads.sort(_is_whole, maintain_order=True).with_row_index("transcript")
        numbers = runs.join(heads, on=_IDENTITY, how="left", maintain_order="left")["transcript"]

        heads = heads.join(self._declared, on="owner", how="left", maintain_order="left")
        # A gene named like its transcript, as in UCSC's GTF, says nothing about isoforms.
        own_gene = pl.when(pl.col("gene") != pl.col("name")).then("gene")
        told = pl.when(pl.col("owner_is_gene") | (pl.col("owner_gene") != pl.col("name"))).then("owner_gene")
        heads = heads.select(
            "transcript",
            *_IDENTITY,
            pl.col("partial_5", "partial_3").fill_null(False),
            pl.coalesce("owner_class", "class").alias("class"),
            gene=pl.coalesce(told, own_gene),
        )
        # A transcript without a class of its own has its gene's.
        classes = self._declared.select("owner_class", gene="owner")
        heads = heads.join(classes, on="gene", how="left", maintain_order="left")
        heads = heads.with_columns(pl.coalesce("class", "owner_class")).drop("owner_class")
        return _Transcripts(heads, self._rows.with_columns(transcript=numbers.gather(opens_run.cum_sum() - 1)))

    def _owners(self) -> pl.Series:
        """The id of what each part belongs to. A transcript without parts stands for its own exon."""
        rows = self._rows.with_columns(
            owner=pl.when(_is_part).then(pl.coalesce("parent", "id", "gene")).when(_is_whole).then("id")
        )
        unnamed = rows.select((_is_part | _is_whole) & pl.col("owner").is_null()).to_series().arg_true()
        if len(unnamed):
            names = rows.select(PLACE)[unnamed].select(coordinates_name().cast(self._coded)).to_series()
            rows = rows.with_columns(rows["owner"].scatter(unnamed, names))
        with_parts = rows.select(pl.col("owner").filter(_is_part).unique()).to_series()
        has_parts = _is_whole & pl.col("owner").is_in(with_parts.implode())
        return rows.select(pl.when(~has_parts).then("owner")).to_series()

    def _without_proteins(self, rows: pl.DataFrame) -> pl.DataFrame:
        """TAIR gives each CDS its protein as a second parent."""
        owners = rows["owner"].unique().drop_nulls()
        declared = self._declared.filter(pl.col("owner_type").is_in(["protein", "polypeptide"]))["owner"]
        proteins = owners.filter(owners.cat.ends_with("-Protein") | owners.is_in(declared.implode()))
        if proteins.is_empty():
            return rows
        of_protein = pl.col("owner").is_in(proteins.implode())
        return rows.with_columns(owner=pl.when(~of_protein | of_protein.all().over("type", *PLACE)).then("owner"))

    def _isoform_names(self, rows: pl.DataFrame) -> pl.Series:
        """Each part's transcript. Without mRNA lines, the parts of a gene that share an ID are one isoform."""
        of_gene = pl.col("owner").is_in(self._declared.filter("owner_is_gene")["owner"].implode())
        wanted = rows.select(of_gene.fill_null(False)).to_series()
        if not wanted.any():
            return rows["owner"]
        direct = rows.select("owner", "type").filter(wanted)
        direct = direct.with_columns(row=wanted.arg_true(), part_id=self._part_ids.of(wanted))
        chained = (pl.len().over("owner", "part_id") > 1) & pl.col("part_id").is_not_null()
        with_its_exons = _is_exon.any().over("owner", "part_id") | ~_is_exon.any().over("owner")
        apart = direct.filter(chained & with_its_exons)
        return rows["owner"].clone().scatter(apart["row"], apart["part_id"].cast(self._coded))

    def _in_transcript_with(self, condition: pl.Expr) -> pl.Expr:
        """Whether a row's ``transcript`` has a part that meets the condition."""
        heads, rows = self._assembled
        meeting = rows.select(pl.col("transcript").filter(condition).drop_nulls()).to_series()
        return pl.lit(pl.repeat(False, heads.height, eager=True).scatter(meeting, True)).gather(pl.col("transcript"))

    def _merged(self, chosen: pl.Expr) -> pl.DataFrame:
        heads, rows = self._assembled
        wanted = rows.select(chosen & pl.col("transcript").is_not_null()).to_series()
        merged = merge_parts(rows.select("transcript", "start", "end").filter(wanted)).with_columns(*_as_given)
        sequences = heads.select("chrom", "strand").with_columns(*_as_given)[merged["transcript"]]
        return merged.hstack(sequences).select("transcript", *PLACE)

    def _genes_of_rows(self) -> pl.Series:
        """The gene that each row descends from, so that choosing rows by gene keeps whole genes."""
        rows = self._rows.select("parent", own="gene", gene=pl.when(self._is_gene).then("id"), is_part=_is_part)
        for _ in range(_DEPTH):
            rows = rows.join(self._declared, left_on="parent", right_on="owner", how="left", maintain_order="left")
            reached = pl.when("owner_is_gene").then("parent")
            rows = rows.select("own", "is_part", gene=pl.coalesce("gene", reached), parent="owner_gene")
        named = self._rows.join(self._declared, left_on="parent", right_on="owner", how="left", maintain_order="left")
        # Where genes have no lines, a transcript's parent is still its gene.
        told = named.select(pl.when(_is_part).then("owner_gene").when(_is_whole).then("parent"))
        return rows.select(pl.coalesce("gene", told.to_series(), "own")).to_series()
