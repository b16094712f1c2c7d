"""The few attributes of GFF3 and GTF lines that tie them together, from their last column.

This is most of the work of reading an annotation. Patterns without groups are twice as fast as those with, so each
attribute is first cut out with its key, and its value is taken once for each run of equal ones.
"""

import re
from contextlib import suppress
from urllib.parse import unquote

import polars as pl

_MARKS = r"partial=true|_range=|_NF|ircular=true"


def read_attributes(cells: pl.DataFrame, class_attribute: str | None) -> list[pl.Series]:
    """``id``, ``parent``, ``transcript_id``, ``gene``, ``class``, ``bare`` and the marks, as text or truth values."""
    text = cells["attributes"].rechunk()
    assigning = _only(text, text.str.contains("=", literal=True))
    ids = assigning.str.extract(r'(?:^|[;" ])(?:ID|Id|id)=[^;"]+', 0).str.strip_chars(';" ').str.slice(len("ID="))
    parents = _values(assigning, "(?:[Pp]arent|PARENT)=")
    unlinked = _only(text, parents.is_null())
    found = {
        "id": ids.str.strip_chars(),
        "parent": parents,
        "transcript_id": _values(unlinked, 'transcript_?[iI]d +"*'),
        "gene": _values(text, 'gene(?:_id|ID)[ =]+"*'),
        "class": _values(text, f'(?i:{re.escape(class_attribute)})[ =]+"*')
        if class_attribute
        else text.clear(len(text)),
    }
    # Some gene finders write an id and nothing else.
    unnamed = _only(unlinked, found["id"].is_null() & found["gene"].is_null())
    found["bare"] = unnamed.str.extract(r"^([^=; .][^=; ]*);?\s*$")
    marks = _marks(cells.with_columns(attributes=_only(text, text.str.contains(_MARKS))))
    return [*(values.alias(name) for name, values in found.items()), *marks]


def unescaped(names: pl.Series) -> pl.Series:
    """GFF3 writes a semicolon as %3B, and so on."""
    escaped = names.filter(names.str.contains("%", literal=True)).unique()
    plain = {}
    for name in escaped:
        with suppress(UnicodeDecodeError):  # such as "50%AC", which is no escape
            plain[name] = unquote(name, errors="strict")
    return names.replace(plain) if plain else names


def _only(text: pl.Series, wanted: pl.Series) -> pl.Series:
    """With the other rows missing, which costs a pattern nothing."""
    return text.zip_with(wanted.fill_null(False), text.clear(len(text)))


def _values(text: pl.Series, key: str) -> pl.Series:
    pairs = text.str.extract(rf'(?:^|[;" ]){key}[^;"]+', 0)
    values = pairs.rle().struct.field("value").str.extract(f'{key}([^;"]+)').str.strip_chars()
    return values.gather(pairs.rle_id())


def _marks(cells: pl.DataFrame) -> list[pl.Series]:
    def has(mark: str) -> pl.Expr:
        return pl.col("attributes").str.contains(mark, literal=True).fill_null(False)

    # NCBI marks a CDS's left or right end as open, and Ensembl tags the transcript's start or end as not found.
    is_cds, forward = pl.col("type") == "cds", pl.col("strand") == "+"
    left, right = is_cds & has("start_range="), is_cds & has("end_range=")
    return cells.select(
        partial=has("partial=true"),
        partial_5=pl.when(forward).then(left).otherwise(right) | has("cds_start_NF"),
        partial_3=pl.when(forward).then(right).otherwise(left) | has("cds_end_NF"),
        circular=has("ircular=true"),
    ).get_columns()
