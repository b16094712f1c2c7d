"""Tables that give each gene or region a class, such as kde's classes.tsv."""

import polars as pl

from cpgkit.core import ledger
from cpgkit.core.errors import DataError, examples
from cpgkit.io.kinds import GENE_CLASSES, require_kind
from cpgkit.io.text.reader import TableReader, refuse_rows
from cpgkit.io.text.streams import Source

# Ensembl's GFF3 files put these before the ids that its FASTA files and tables use.
_PREFIX = "^(gene|transcript):"


def read_classes(source: Source, column: str | int | None) -> pl.DataFrame:
    """``name`` and ``class``, each name once. Without ``column``, the class is in the one so named, or the second."""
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
    return classed.select("name", "class")


def with_classes(regions: pl.DataFrame, transcripts: pl.DataFrame, classes: pl.DataFrame, source: str) -> pl.DataFrame:
    """A region takes the class of its own name, or else of its gene, or else the one that its transcripts agree on."""

    def class_of(column: str, table: pl.DataFrame) -> pl.Expr:
        table = table.with_columns(pl.col("name").str.replace(_PREFIX, "")).unique("name", keep="none")
        ids = pl.col(column).str.replace(_PREFIX, "")
        return ids.replace_strict(table["name"], table["class"], default=None, return_dtype=pl.String)

    of_genes = transcripts.select(class_of("name", classes).alias("class"), name="gene").drop_nulls().unique()
    found = pl.coalesce(class_of("name", classes), class_of("gene", classes), class_of("gene", of_genes))
    regions = regions.with_columns(found.alias("class"))
    if regions["class"].is_null().all():
        raise DataError(
            f"no id joins: the classes are of {examples(classes['name'])}, and the regions are "
            f"{examples(regions['name'])}. Use one kind of id, as from 'cpgkit cpgoe' on this annotation.",
            source,
        )
    return regions
