"""Reading divergences: one column for gof, or whole sites for dmp."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from cpgkit.core.arrays import Floats
from cpgkit.core.coordinates import MAX_COORDINATE
from cpgkit.core.defaults import DEFAULT_DIVERGENCE
from cpgkit.core.errors import DataError
from cpgkit.io.text.cells import DTYPES
from cpgkit.io.text.layout import NO_ROWS
from cpgkit.io.text.reader import TableReader, refuse_rows
from cpgkit.io.text.streams import Source

COUNTS = ("c1", "t1", "c2", "t2")


def read_values(source: Source, column: str | int | None, threads: int | None) -> tuple[Floats, str | None]:
    """A column, with NaN for missing values, and its label. A bare list has none."""
    reader = TableReader(source)
    place = reader.find(DEFAULT_DIVERGENCE) if column is None else reader.place(column)
    if place is None:
        place = reader.only_numeric_column("--column")
    blocks = [block["value"].to_numpy() for block in reader.blocks({"value": (place, float)}, threads)]
    named = reader.layout.header is not None or column is not None
    return np.concatenate([np.empty(0), *blocks]), reader.labels[place] if named else None


def read_sites(source: Source, column: str, threads: int | None) -> Iterator[pl.DataFrame]:
    """Blocks of chrom, pos, strand, the counts, TV, ``divergence`` and ``line``. Strand and counts may be absent."""
    reader = TableReader(source)
    optional = {"strand": str, **dict.fromkeys(COUNTS, int)}
    remedy = "Make it with 'cpgkit divergence'."
    wanted = reader.named({"chrom": str, "pos": int, "TV": float}, optional, "a divergence table", remedy)
    absent = {name: pl.lit(None, DTYPES[kind]) for name, kind in optional.items() if name not in wanted}
    misplaced = ~pl.col("pos").is_between(1, MAX_COORDINATE) | (pl.col("chrom") == "")
    cause = f"a site needs a sequence name and a position from 1 to {MAX_COORDINATE:,}. Mend the row."
    rows = 0
    for block in reader.blocks({**wanted, "divergence": (reader.place(column), float)}, threads):
        refuse_rows(block, reader.name, (misplaced, cause))
        rows += block.height
        yield block.with_columns(**absent).select("chrom", "pos", "strand", *COUNTS, "TV", "divergence", "line")
    if not rows:
        raise DataError(NO_ROWS, reader.name)
