"""Reading divergences: one column for gof, or whole sites for dmp."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from cpgkit.core.arrays import Floats
from cpgkit.core.coordinates import MAX_COORDINATE
from cpgkit.core.defaults import DEFAULT_DIVERGENCE
from cpgkit.core.errors import DataError
from cpgkit.io.calls.options import CONTEXTS
from cpgkit.io.kinds import DIVERGENCES, require_kind
from cpgkit.io.text.cells import DTYPES
from cpgkit.io.text.layout import NO_ROWS
from cpgkit.io.text.reader import TableReader, refuse_rows
from cpgkit.io.text.streams import Source

COUNTS = ("c1", "t1", "c2", "t2")
MOST_READS = 10**9


class Values(NamedTuple):
    numbers: Floats  # NaN where missing
    column: str | None  # a bare list has no label
    context: str | None = None


def read_values(source: Source, column: str | int | None, threads: int | None) -> Values:
    reader = _open(source)
    if reader.layout.header is None:
        _refuse_look_alikes(reader, column)
    place = reader.find(DEFAULT_DIVERGENCE) if column is None else reader.place(column)
    if place is None:
        place = reader.only_numeric_column("--column")
    blocks = [block["value"].to_numpy() for block in reader.blocks({"value": (place, float)}, threads)]
    named = reader.layout.header is not None or column is not None
    return Values(np.concatenate([np.empty(0), *blocks]), reader.labels[place] if named else None, _context(reader))


def read_sites(source: Source, column: str, threads: int | None) -> tuple[Iterator[pl.DataFrame], str | None]:
    """Blocks of chrom, pos, strand, the counts, p1, TV, ``divergence`` and ``line``; and the table's context.

    Where the strand, the counts or p1 are absent, they are null.
    """
    reader = _open(source)
    return _site_blocks(reader, column, threads), _context(reader)


def _open(source: Source) -> TableReader:
    require_kind(source, DIVERGENCES)
    return TableReader(source)


def _refuse_look_alikes(reader: TableReader, column: str | int | None) -> None:
    """Tables without a header whose numbers would fit well enough, and mean nothing."""
    rows = reader.layout.sample
    remedy = "Give the table that 'cpgkit divergence' makes from methylation calls."
    if rows and reader.layout.width >= 4 and all(_starts_with_interval(row) for row in rows):
        raise DataError(f"this looks like a bedGraph or BED file, not a divergence table. {remedy}", reader.name)
    if column is None and reader.layout.width == 2 and reader.numeric_columns() == [1]:
        raise DataError(
            f"this looks like the names and ratios of 'cpgkit cpgoe', not a divergence table. {remedy}", reader.name
        )


def _starts_with_interval(row: list[str]) -> bool:
    start, end = row[1:3]
    return start.isdecimal() and end.isdecimal() and int(start) < int(end)


def _context(reader: TableReader) -> str | None:
    place = reader.find("context")
    named = set() if place is None else {row[place] for row in reader.layout.sample}
    return named.pop() if len(named) == 1 and named <= set(CONTEXTS) else None


def _site_blocks(reader: TableReader, column: str, threads: int | None) -> Iterator[pl.DataFrame]:
    optional = {"strand": str, **dict.fromkeys(COUNTS, int), "p1": float}
    remedy = "Make it with 'cpgkit divergence'."
    wanted = reader.named({"chrom": str, "pos": int, "TV": float}, optional, "a divergence table", remedy)
    absent = {name: pl.lit(None, DTYPES[kind]) for name, kind in optional.items() if name not in wanted}
    c1, t1, c2, t2 = map(pl.col, COUNTS)
    checks = (
        (
            ~pl.col("pos").is_between(1, MAX_COORDINATE) | (pl.col("chrom") == ""),
            f"a site needs a sequence name and a position from 1 to {MAX_COORDINATE:,}. Mend the row.",
        ),
        (
            pl.any_horizontal(~pl.col(COUNTS).is_between(0, MOST_READS), c1 + t1 == 0, c2 + t2 == 0).fill_null(False),
            f"each side needs a read, and each count must be from 0 to {MOST_READS:,}. Mend the row.",
        ),
    )
    rows = 0
    for block in reader.blocks({**wanted, "divergence": (reader.place(column), float)}, threads):
        block = block.with_columns(**absent).select("chrom", "pos", "strand", *COUNTS, "p1", "TV", "divergence", "line")
        refuse_rows(block, reader.name, *checks)
        rows += block.height
        yield block
    if not rows:
        raise DataError(NO_ROWS, reader.name)
