"""The few attributes of GFF3 and GTF lines that tie them together, from their last column.

This is most of the work of reading an annotation, so it has two steps. ``cut_out`` keeps the little that matters of the
long text, with patterns that have no groups, which are twice as fast. ``read_values`` does the rest for many blocks at
a time, and once for each run of equal cells, since a transcript's lines repeat its ids.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from urllib.parse import unquote

import numpy as np
import polars as pl

#: Something of the feature is missing; its 5' end is; its 3' end is; it is a whole circular sequence.
MARKS = ("partial", "partial_5", "partial_3", "circular")

_KEYS = {
    "id": "(?:ID|Id|id)=",
    "parent": "(?:[Pp]arent|PARENT)=",
    "transcript_id": 'transcript_?[iI]d +"*',
    "gene": 'gene(?:_id|ID)[ =]+"*',
}
_MARKED = "partial=true|(?:start|end)_range=|cds_(?:start|end)_NF|ircular=true"


def cut_out(cells: pl.DataFrame, class_attribute: str | None, *, assigns: bool = True) -> pl.DataFrame:
    """In place of ``attributes``: each wanted pair of key and value, a ``bare`` id, and the text of the ``marks``.

    Text that never ``assigns`` with an equals sign has no ID or Parent.
    """
    text, nothing = pl.col("attributes"), pl.lit(None, pl.String)
    keys = _keys(class_attribute)

    def pair(name: str, where: pl.Expr | None = None) -> pl.Expr:
        within = text if where is None else pl.when(where).then(text)
        return within.str.extract(rf'(?:^|[;" ]){keys[name]}[^;"]+', 0)

    def leading(name: str, place: str, start: str, where: pl.Expr | None = None) -> pl.Expr:
        """Where a pair stands in its usual place, no pattern has to look for it."""
        is_usual = pl.col(place).str.starts_with(start).fill_null(False)
        return pl.when(is_usual).then(place).otherwise(pair(name, ~is_usual if where is None else ~is_usual & where))

    found = cells.lazy().with_columns(
        text.str.split_exact(";", 1).struct.rename_fields(["first", "second"]).struct.unnest()
    )
    unlinked = pl.col("parent").is_null()
    if assigns:
        found = found.with_columns(
            id=leading("id", "first", "ID="), parent=leading("parent", "second", "Parent="), gene=pair("gene")
        )
    else:
        found = found.with_columns(id=nothing, parent=nothing, gene=leading("gene", "first", 'gene_id "'))
    found = found.with_columns(
        *([pair("class").alias("class")] if class_attribute else []),
        transcript_id=leading("transcript_id", "second", ' transcript_id "', unlinked),
        # Some gene finders write an id and nothing else.
        bare=pl.when(unlinked & pl.col("gene").is_null()).then(text).str.extract(r"^([^=; .][^=; ]*);?\s*$"),
        marks=pl.when(text.str.contains(_MARKED)).then(text) + "",  # a copy, which lets go of the block
    )
    return found.drop("attributes", "first", "second").collect(engine="in-memory")


def read_values(cells: pl.DataFrame, class_attribute: str | None) -> pl.DataFrame:
    """From what was cut out: ``id``, ``parent``, ``transcript_id``, ``gene``, any ``class``, and the ``MARKS``."""

    def values(key: str, pairs: pl.Series) -> pl.Series:
        return pairs.str.replace(f'^[;" ]?{key}', "").str.replace('".*', "").str.strip_chars()

    keys = _keys(class_attribute)
    del keys["id"]  # which seldom repeats, and whose keys have one length
    ids = pl.col("id").str.strip_chars_start(';" ').str.slice(len("ID=")).str.strip_chars('" ')
    links = [by_runs(cells[name], partial(values, key)) for name, key in keys.items()]
    return cells.with_columns(*links, *_marks(cells), id=pl.coalesce(ids, "bare"))


def _keys(class_attribute: str | None) -> dict[str, str]:
    return _KEYS | ({"class": f'(?i:{re.escape(class_attribute)})[ =]+"*'} if class_attribute else {})


def _marks(cells: pl.DataFrame) -> list[pl.Series]:
    """NCBI marks a CDS's left or right end as open, and Ensembl tags a transcript's start or end as not found."""

    def has(mark: str) -> pl.Expr:
        return pl.col("marks").str.contains(mark, literal=True)

    is_cds, forward = pl.col("type") == "cds", pl.col("strand") == "+"
    left, right = is_cds & has("start_range="), is_cds & has("end_range=")
    marks = cells.select(
        partial=has("partial=true"),
        partial_5=pl.when(forward).then(left).otherwise(right) | has("cds_start_NF"),
        partial_3=pl.when(forward).then(right).otherwise(left) | has("cds_end_NF"),
        circular=has("ircular=true"),
    )
    return marks.fill_null(False).get_columns()


def by_runs(cells: pl.Series, work: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """``work(cells)``, done once for each run of equal cells."""
    lengths, values = cells.rle().struct.unnest().iter_columns()
    return work(values).gather(np.repeat(np.arange(len(values), dtype=np.uint32), lengths.to_numpy())).alias(cells.name)


def unescaped(names: pl.Series) -> pl.Series:
    """GFF3 writes a semicolon as %3B, and so on."""
    plain = {}
    for name in names.filter(names.str.contains("%", literal=True)):
        with suppress(UnicodeDecodeError):  # such as "50%AC", which is no escape
            plain[name] = unquote(name, errors="strict")
    return names.replace(plain) if plain else names
