"""Tables that give each gene or region a class, such as kde's classes.tsv."""

from typing import NamedTuple

import polars as pl

from cpgkit.core import ledger
from cpgkit.core.errors import DataError, examples
from cpgkit.io.kinds import GENE_CLASSES, require_kind
from cpgkit.io.text.reader import TableReader, refuse_rows
from cpgkit.io.text.streams import Source

# Ensembl's GFF3 files put these before the ids that its FASTA files and tables use.
_PREFIX = "^(gene|transcript):"


class Classes(NamedTuple):
    source: str
    rows: pl.DataFrame  # name and class, each name once
    by_ratio: bool  # whether they are kde's


def read_classes(source: Source, column: str | int | None) -> Classes:
    """Without ``column``, the class is in the one so named, or else in the second of two."""
    require_kind(source, GENE_CLASSES)
    table = TableReader(source, is_header=lambda cells: bool({"class", str(column).lower()} & {*map(str.lower, cells)}))
    place = table.find("class") if column is None else table.place(column)
    if place is None and table.layout.width != 2:
        cause = f"no column is named 'class'. Choose one of {examples(table.labels, 20)} with --class-column."
        raise DataError(cause, table.name)
    names = next((found for name in ("name", "gene", "id") if (found := table.find(name)) is not None), 0)
    rows = table.read({"name": (names, str), "class": (1 if place is None else place, str)})
    classed = rows.filter(~pl.col("class").is_in(["", "NA", "."])).unique(["name", "class"], keep="first").sort("line")
    cause = "this name has another class above. Give the classes of one sample, with each name once."
    refuse_rows(classed, table.name, (~pl.col("name").is_first_distinct(), cause))
    ledger.read(table.name, classed.height, "names with a class")
    by_ratio = table.find("ratio") is not None and set(classed["class"]) <= {"low", "high"}
    return Classes(table.name, classed.select("name", "class"), by_ratio)


def with_classes(regions: pl.DataFrame, transcripts: pl.DataFrame, classes: Classes) -> pl.DataFrame:
    """A region takes the class of its own name, or else of its gene, or else the one that its transcripts agree on."""

    def class_of(column: str, table: pl.DataFrame) -> pl.Expr:
        table = table.with_columns(pl.col("name").str.replace(_PREFIX, "")).unique("name", keep="none")
        ids = pl.col(column).str.replace(_PREFIX, "")
        return ids.replace_strict(table["name"], table["class"], default=None, return_dtype=pl.String)

    of_genes = transcripts.select(class_of("name", classes.rows).alias("class"), name="gene").drop_nulls().unique()
    found = pl.coalesce(class_of("name", classes.rows), class_of("gene", classes.rows), class_of("gene", of_genes))
    regions = regions.with_columns(found.alias("class"))
    if regions["class"].is_null().all():
        raise DataError(
            f"no id joins: the classes are of {examples(classes.rows['name'])}, and the regions are "
            f"{examples(regions['name'])}. Use one kind of id, as from 'cpgkit cpgoe' on this annotation.",
            classes.source,
        )
    return regions
