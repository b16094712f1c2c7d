"""Tables with a ratio or a methylation level for each gene, and how two of them are joined."""

import polars as pl

from cpgkit.core import ledger
from cpgkit.core.errors import DataError, examples
from cpgkit.io.stored.ratios import id_place, not_a_ratio, ratio_places
from cpgkit.io.text.reader import TableReader, refuse_rows
from cpgkit.io.text.streams import Source

# Ensembl's GFF3 files put these before the ids that its FASTA files and tables use.
_key = pl.col("name").str.replace("^(gene|transcript):", "").alias("key")


def read_gene_values(source: Source, columns: dict[str, str | None]) -> pl.DataFrame:
    """``name``, ``line``, and ``ratio`` or ``level`` or both, from the columns given or else the evident one."""
    table = TableReader(source)
    places = {}
    for kind, column in columns.items():
        places[kind], *others = ratio_places(table, column, f"--{kind}-column")
        if others:
            labels = examples(table.labels[place] for place in (places[kind], *others))
            raise DataError(
                f"there are several columns of ratios: {labels}. Choose one with --{kind}-column.", table.name
            )
    if len(set(places.values())) < len(places):
        raise DataError(
            "the ratios and the levels would be one column. Name both, or give the levels apart.", table.name
        )
    names = id_place(table, list(places.values()))
    rows = table.read(
        {kind: (place, float) for kind, place in places.items()} | ({} if names is None else {"name": (names, str)})
    )
    if "ratio" in places:
        refuse_rows(rows, table.name, not_a_ratio("ratio"))
    if "level" in places:
        outside = ~pl.col("level").is_between(0, 100).fill_null(True)
        refuse_rows(rows, table.name, (outside, "the level is neither a fraction nor a percentage. Check the column."))
        if (rows["level"] > 1).any():
            ledger.assumed(table.name, "some levels exceed 1, so all are read as percentages")
            rows = rows.with_columns(pl.col("level") / 100)
    return rows if names is not None else rows.with_columns(name=pl.concat_str(pl.lit("line_"), "line"))


def once_each(rows: pl.DataFrame, value: str, source: str) -> pl.DataFrame:
    """Rows fit for joining: an exact repeat counts once, and a name with two values is refused."""
    if rows["name"].str.contains(r"^line_\d+$").all():
        raise DataError("the table has no names to join by. Give one with a column of gene ids.", source)
    distinct = rows.unique(["name", value], keep="first", maintain_order=True)
    cause = "this name occurs above with another value, so the join is ambiguous. Give each gene once."
    refuse_rows(distinct, source, (~pl.col("name").is_first_distinct(), cause))
    ledger.left_out(source, rows.height - distinct.height, "row(s) that repeat another exactly")
    return distinct


def join_levels(ratios: pl.DataFrame, levels: pl.DataFrame, ratios_source: str, levels_source: str) -> pl.DataFrame:
    """The rows of ``ratios`` whose name is in ``levels``, once, with its columns."""
    unambiguous = levels.with_columns(_key).drop("name").unique().filter(pl.col("key").is_unique())
    rows = ratios.with_columns(_key)
    joined = rows.join(unambiguous, on="key", maintain_order="left").drop("key")
    if not joined.height:
        raise DataError(
            f"no id joins: {ratios_source} has {examples(ratios['name'])}, and {levels_source} has "
            f"{examples(levels['name'])}. Use one kind of id, for example by running cpgoe on this annotation."
        )
    if lost := rows.join(unambiguous, on="key", how="anti", maintain_order="left")["name"].to_list():
        missing = f"of {rows.height:,} ids that are not in {levels_source}, or not once: {examples(lost)}"
        ledger.left_out(ratios_source, len(lost), missing)
    return joined


def under_all_ids(genes: pl.DataFrame, transcripts: pl.DataFrame) -> pl.DataFrame:
    """Each gene's ``level`` and ``sites``, under its own ``name`` and those of its transcripts."""
    transcripts = transcripts.join(genes, on=["gene", "chrom", "strand"]).filter(
        pl.col("start").is_between("start_right", "end_right")
    )
    return pl.concat([genes.select("level", "sites", name="gene"), transcripts.select("level", "sites", "name")])
