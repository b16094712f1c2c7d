"""BED files: intervals, or with twelve columns, transcripts."""

from functools import cached_property

import polars as pl

from cpgkit.core.coordinates import MAX_COORDINATE
from cpgkit.core.errors import DataError
from cpgkit.io.annotation.model import PLACE, Annotation, coordinates_name, merge_parts
from cpgkit.io.text.reader import TableReader, refuse_rows

_start, _end = pl.col("start"), pl.col("end")


class BedAnnotation(Annotation):
    def __init__(self, table: TableReader) -> None:
        self.source = table.name
        layout = table.layout
        numeric = set(table.numeric_columns())
        if not {1, 2} <= numeric:
            raise DataError("this is not a GFF3, GTF or BED annotation. Check which file was given.", self.source)
        self._spliced = layout.width >= 12 and {6, 7, 9} <= numeric
        wanted = {"chrom": (0, str), "start": (1, int), "end": (2, int), "name": (3, str), "strand": (5, str)}
        if self._spliced:
            wanted |= {"thick_start": (6, int), "thick_end": (7, int), "sizes": (10, str), "offsets": (11, str)}
        rows = table.read({name: column for name, column in wanted.items() if column[0] < layout.width})
        rows = rows.with_columns(pl.lit(".").alias(name) for name in ("name", "strand") if name not in rows.columns)
        refuse_rows(
            rows,
            self.source,
            (
                ~((_start >= 0) & (_start < _end) & (_end <= MAX_COORDINATE)),
                f"a BED interval needs 0 <= start < end <= {MAX_COORDINATE:,}. Check the line.",
            ),
            (
                ~pl.col("strand").is_in(["+", "-", ".", "*", ""]),
                "column 6 of a BED file is the strand: +, - or a dot. Mend it, or keep only the first four columns.",
            ),
        )
        self._rows = rows.with_row_index("transcript").with_columns(
            name=pl.when(pl.col("name").is_in([".", ""])).then(coordinates_name()).otherwise("name"),
            strand=pl.when(pl.col("strand") == "-").then(pl.lit("-")).otherwise(pl.lit("+")),
        )

    @cached_property
    def owners(self) -> pl.DataFrame:
        return self._rows.select("transcript", "name", gene=pl.lit(None, pl.String))

    def _loci_of_unnamed(self) -> pl.Series:
        # Plain intervals are not isoforms, even where they share an edge or a name.
        return super()._loci_of_unnamed() if self._spliced else self._rows["transcript"]

    @cached_property
    def exons(self) -> pl.DataFrame:
        if not self._spliced:
            return self._rows.select("transcript", *PLACE)
        sizes, offsets = pl.col("sizes"), pl.col("offsets")
        rows = self._rows.with_columns(
            pl.col("sizes", "offsets").str.strip_chars(",").str.split(",").cast(pl.List(pl.Int64), strict=False)
        )
        cause = "the block sizes and starts do not describe this interval. Mend the line."
        refuse_rows(rows, self.source, (sizes.list.len() != offsets.list.len(), cause))
        blocks = rows.explode("sizes", "offsets", empty_as_null=True)
        refuse_rows(blocks, self.source, (~((sizes >= 0) & (offsets >= 0) & (_start + offsets + sizes <= _end)), cause))
        return merge_parts(blocks.with_columns(start=_start + offsets, end=_start + offsets + sizes))

    @cached_property
    def cds(self) -> pl.DataFrame:
        if not self._spliced:
            return self.exons.clear()
        thick = self._rows.select("transcript", "thick_start", "thick_end")
        clipped = self.exons.join(thick, on="transcript", maintain_order="left").with_columns(
            start=pl.max_horizontal("start", "thick_start"), end=pl.min_horizontal("end", "thick_end")
        )
        return clipped.filter(_start < _end).select("transcript", *PLACE)

    @cached_property
    def cds_ends(self) -> pl.DataFrame:
        return self.cds.select(pl.col("transcript").unique(), start_complete=True, end_complete=True)

    @cached_property
    def declared_genes(self) -> pl.DataFrame:
        return self._rows.select(*PLACE, gene="name").clear()

    def of_type(self, kind: str) -> pl.DataFrame:
        raise DataError(
            f"a BED file has no feature types such as {kind!r}. Ask for no feature, or give a GFF.", self.source
        )
