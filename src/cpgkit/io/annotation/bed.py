"""Annotations with a row for each interval or transcript: BED, genePred, and their like."""

from functools import cached_property
from typing import Self

import polars as pl

from cpgkit.core import ledger
from cpgkit.core.coordinates import MAX_COORDINATE
from cpgkit.core.errors import DataError
from cpgkit.io.annotation.columns import Columns
from cpgkit.io.annotation.model import (
    NO_NAME,
    PLACE,
    STRANDS,
    ZERO_LENGTH,
    Annotation,
    coordinates_name,
    merge_parts,
)
from cpgkit.io.text.reader import TableReader, refuse_rows

_NUMBERS = ("start", "end", "thick_start", "thick_end")
_TEXTS = ("chrom", "strand", "name", "gene", "class")
_BLOCKS = ("block_sizes", "block_starts", "exon_starts", "exon_ends", "cds_start_stat", "cds_end_stat")

_start, _end = pl.col("start"), pl.col("end")


class BedAnnotation(Annotation):
    def __init__(self, source: str, rows: pl.DataFrame, in_file: list[str]) -> None:
        """``in_file`` names the columns of ``rows`` that the file has, in its order."""
        self.source = source
        self._rows, self._in_file = rows, in_file
        self._has_blocks = {"block_sizes", "block_starts"} <= set(rows.columns)
        self._spliced = self._has_blocks or {"exon_starts", "exon_ends"} <= set(rows.columns)

    @classmethod
    def read(cls, table: TableReader, columns: Columns, threads: int | None) -> Self:
        places = {role: place for role, place in columns.places.items() if role in (*_NUMBERS, *_TEXTS, *_BLOCKS)}
        wanted = {role: (place, int if role in _NUMBERS else str) for role, place in places.items()}
        in_file = _column_names(table, places)
        wanted |= {name: (place, str) for place, name in enumerate(in_file) if name not in wanted}
        rows = table.read(wanted, threads).with_columns(_start - columns.first_base)
        rows = rows.with_columns(pl.lit("").alias(role) for role in _TEXTS if role not in wanted)
        strand_place = places.get("strand", 0) + 1
        refuse_rows(
            rows,
            table.name,
            (
                ~((_start >= 0) & (_start <= _end) & (_end <= MAX_COORDINATE)),
                f"a BED interval needs 0 <= start < end <= {MAX_COORDINATE:,}. Check the line.",
            ),
            (
                ~pl.col("strand").is_in(list(STRANDS)),
                f"column {strand_place} is the strand: +, - or a dot. Mend it or, if it holds something else, "
                "name the columns in a header line (chrom, start, end, name and so on).",
            ),
        )
        rows = _without_empty(rows, table.name).with_row_index("transcript")
        rows = rows.with_columns(pl.col("name", "gene", "class").replace(NO_NAME, None))
        rows = rows.with_columns(
            name=pl.coalesce("name", "gene", coordinates_name()), strand=pl.col("strand").replace_strict(STRANDS)
        )
        return cls(table.name, rows, in_file)

    @property
    def types(self) -> list[str]:
        return []

    @property
    def has_gene_models(self) -> bool:
        return self._spliced

    def as_table(self) -> pl.DataFrame:
        rows = self._rows.join(self.transcripts.select("transcript", "gene"), on="transcript", maintain_order="left")
        rows = rows.with_columns(gene="gene_right")
        added = [role for role in _TEXTS if role not in self._in_file and rows[role].is_not_null().any()]
        others = [name for name in self._in_file if name not in (*_NUMBERS, *_TEXTS, *_BLOCKS)]
        return rows.select(*self._in_file, *added).with_columns(_numbers_if_all_are(rows[name]) for name in others)

    @cached_property
    def owners(self) -> pl.DataFrame:
        return self._rows.select("transcript", "name", "gene", "class")

    def _loci(self, transcripts: pl.DataFrame) -> pl.Series:
        # Plain intervals are not isoforms, even where they share an edge or a name.
        return super()._loci(transcripts) if self._spliced else transcripts["transcript"]

    @cached_property
    def exons(self) -> pl.DataFrame:
        if not self._spliced:
            return self._rows.select("transcript", *PLACE)
        lists = ("block_starts", "block_sizes") if self._has_blocks else ("exon_starts", "exon_ends")
        first, second = map(pl.col, lists)
        rows = self._rows.select("transcript", "line", *PLACE, *lists).with_columns(
            pl.col(lists).str.strip_chars(",").str.split(",").cast(pl.List(pl.Int64), strict=False)
        )
        cause = "the block sizes and starts do not describe this interval. Mend the line."
        refuse_rows(rows, self.source, (first.list.len() != second.list.len(), cause))
        blocks = rows.explode(*lists, empty_as_null=True)
        left, right = (_start + first, _start + first + second) if self._has_blocks else (first, second)
        refuse_rows(blocks, self.source, (~((_start <= left) & (left <= right) & (right <= _end)), cause))
        return merge_parts(blocks.select("transcript", "chrom", "strand", start=left, end=right))

    @cached_property
    def cds(self) -> pl.DataFrame:
        if not (self._spliced and {"thick_start", "thick_end"} <= set(self._rows.columns)):
            return self.exons.clear()
        thick = self._rows.select("transcript", "thick_start", "thick_end")
        clipped = self.exons.join(thick, on="transcript", maintain_order="left").with_columns(
            start=pl.max_horizontal("start", "thick_start"), end=pl.min_horizontal("end", "thick_end")
        )
        return clipped.filter(_start < _end).select("transcript", *PLACE)

    @cached_property
    def cds_ends(self) -> pl.DataFrame:
        # genePred speaks of the left and the right end, on either strand.
        left, right = (
            pl.col(name) != "incmpl" if name in self._rows.columns else pl.lit(True)
            for name in ("cds_start_stat", "cds_end_stat")
        )
        forward = pl.col("strand") == "+"
        return self._rows.join(self.cds, on="transcript", how="semi", maintain_order="left").select(
            "transcript",
            start_complete=pl.when(forward).then(left).otherwise(right),
            end_complete=pl.when(forward).then(right).otherwise(left),
        )

    @cached_property
    def declared_genes(self) -> pl.DataFrame:
        return self._rows.select(*PLACE, "gene", "class").clear()

    def of_type(self, kind: str) -> pl.DataFrame:
        raise DataError(
            f"a BED file has no feature types such as {kind!r}. Ask for no feature, or give a GFF.", self.source
        )


def _column_names(table: TableReader, places: dict[str, int]) -> list[str]:
    """Each column's role, or else its header or number. One that serves as the class keeps its own name."""
    roles = {place: role for role, place in places.items() if role != "class" or table.labels[place] == "class"}
    names: list[str] = []
    for place, label in enumerate(table.labels):
        is_free = not label.isdecimal() and label not in (*names, *_NUMBERS, *_TEXTS, *_BLOCKS, "line", "transcript")
        names.append(roles.get(place) or (label if is_free else f"column{place + 1}"))
    return names


def _without_empty(rows: pl.DataFrame, source: str) -> pl.DataFrame:
    empty = rows.filter(_start == _end)
    if 2 * empty.height > rows.height:
        raise DataError(
            "most intervals end where they start, so they hold no base. In BED, the first base is written as start 0 "
            "and end 1: subtract 1 from the starts.",
            source,
            empty["line"][0],
        )
    ledger.left_out(source, empty.height, ZERO_LENGTH)
    return rows.filter(_start < _end)


def _numbers_if_all_are(cells: pl.Series) -> pl.Series:
    cells = cells.replace(["", "NA"], None)
    for kind in (pl.Int64, pl.Float64):
        if (numbers := cells.cast(kind, strict=False)).null_count() == cells.null_count():
            return numbers
    return cells
