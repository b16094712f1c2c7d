"""Which column of a table names its genes, and how two tables are joined by those names."""

from collections.abc import Collection, Sequence
from itertools import product

import polars as pl

from cpgkit.core import ledger
from cpgkit.core.errors import DataError, examples
from cpgkit.io.text.layout import MISSING
from cpgkit.io.text.reader import TableReader, refuse_rows


def id_places(table: TableReader, taken: Collection[int], column: str | None) -> list[int]:
    """The column that the user named, or else the candidates: those with text, and a first one of whole numbers."""
    if column is not None:
        return [table.place(column)]
    free = [place for place in range(table.layout.width) if place not in taken]
    numeric = table.numeric_columns()
    texts = [place for place in free if place not in numeric]
    if not free or free[0] in texts:
        return texts
    first = [row[free[0]] for row in table.layout.sample]
    counts_rows = first == [str(number) for number in range(1, len(first) + 1)]
    return [*texts, free[0]] if all(map(str.isdecimal, first)) and not (texts and counts_rows) else texts


def most_distinct(rows: pl.DataFrame, candidates: Sequence[str]) -> str:
    """The column that tells most rows apart. Of equals, the first."""
    return max(candidates, key=lambda name: len(_keys(rows[name])))


def best_joining(ours: pl.DataFrame, theirs: pl.DataFrame) -> tuple[str, str]:
    """Of two tables of candidates, the column of each that shares most names with the other."""
    our_keys, their_keys = ({ids.name: _keys(ids) for ids in table} for table in (ours, theirs))

    def merit(pair: tuple[str, str]) -> tuple[int, int]:
        left, right = our_keys[pair[0]], their_keys[pair[1]]
        return len(left & right), len(left) + len(right)

    return max(product(our_keys, their_keys), key=merit)


def once_each(rows: pl.DataFrame, value: str, source: str, option: str) -> pl.DataFrame:
    """Rows fit for joining: an exact repeat counts once, and a name with two values is refused."""
    named = rows.filter(~_is_missing(pl.col("name")))
    ledger.left_out(source, rows.height - named.height, "row(s) without an id")
    distinct = named.unique(["name", value], keep="first", maintain_order=True)
    cause = (
        "this name occurs above with another value, so the join is ambiguous. "
        f"Give each gene once, or choose another column with {option}."
    )
    refuse_rows(distinct, source, (~pl.col("name").is_first_distinct(), cause))
    ledger.left_out(source, named.height - distinct.height, "row(s) that repeat another exactly")
    return distinct


def join_levels(ratios: pl.DataFrame, levels: pl.DataFrame, ratios_source: str, levels_source: str) -> pl.DataFrame:
    """The rows of ``ratios`` whose name is in ``levels``, once, with its columns."""
    key = _key(pl.col("name")).alias("key")
    unambiguous = levels.with_columns(key).drop("name").unique().filter(pl.col("key").is_unique())
    rows = ratios.with_columns(key)
    joined = rows.join(unambiguous, on="key", maintain_order="left").drop("key")
    if not joined.height:
        raise DataError(
            f"no id joins: {ratios_source} has {examples(ratios['name'])}, and {levels_source} has "
            f"{examples(levels['name'])}. Use one kind of id or, to join transcripts to their genes, give --annotation."
        )
    if lost := rows.join(unambiguous, on="key", how="anti", maintain_order="left")["name"].to_list():
        missing = f"of {rows.height:,} ids that are not in {levels_source}, or not once: {examples(lost)}"
        ledger.left_out(ratios_source, len(lost), missing)
    return joined


def with_transcripts(levels: pl.DataFrame, transcripts: pl.DataFrame) -> pl.DataFrame:
    """The genes' rows, and the same again under the ``name`` of each of their transcripts."""
    by_gene = levels.with_columns(gene=_key(pl.col("name"))).drop("name")
    more = transcripts.select("name", gene=_key(pl.col("gene"))).join(by_gene, on="gene", maintain_order="left")
    return pl.concat([levels, more.select(levels.columns)])


def _key(ids: pl.Expr) -> pl.Expr:
    """Ensembl's GFF3 files put a prefix before the ids that its FASTA files and tables use."""
    return ids.str.replace("^(gene|transcript):", "")


def _is_missing(ids: pl.Expr) -> pl.Expr:
    return ids.str.to_lowercase().is_in(MISSING)


def _keys(ids: pl.Series) -> set[str]:
    return set(pl.select(_key(pl.lit(ids)).filter(~_is_missing(pl.lit(ids)))).to_series().to_list())
