"""Reading divergences: one column for gof, or whole sites for dmp."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from cpgkit.arrays import Floats
from cpgkit.errors import DataError, examples
from cpgkit.io.reader import TableReader
from cpgkit.io.text import Source
from cpgkit.signal.options import DEFAULT_DIVERGENCE
from cpgkit.signal.positions import MAX_POSITION

COUNTS = ("c1", "t1", "c2", "t2")


def read_values(source: Source, column: str | int | None, threads: int | None) -> tuple[Floats, str | None]:
    """A column, with NaN for missing values, and its label. A bare list has none."""
    reader = TableReader(source)
    place = reader.place(column) if column is not None else _default_place(reader)
    blocks = [block["value"].to_numpy() for block in reader.blocks({"value": (place, float)}, threads)]
    named = reader.layout.header is not None or column is not None
    return np.concatenate([np.empty(0), *blocks]), reader.labels[place] if named else None


def read_sites(source: Source, column: str, threads: int | None) -> Iterator[pl.DataFrame]:
    """Blocks of chrom, pos, strand, the counts, TV, ``divergence`` and ``line``. Strand and counts may be absent."""
    reader = TableReader(source)
    required: dict[str, type] = {"chrom": str, "pos": int, "TV": float}
    if lacking := [name for name in required if reader.find(name) is None]:
        raise DataError(
            f"this is not a divergence table: it has no column {examples(lacking)}. Make it with 'cpgkit divergence'.",
            reader.name,
        )
    kinds = {**required, "strand": str, **dict.fromkeys(COUNTS, int)}
    wanted = {name: (place, kind) for name, kind in kinds.items() if (place := reader.find(name)) is not None}
    absent = {name: pl.lit(None, pl.String if name == "strand" else pl.Int64) for name in kinds.keys() - wanted.keys()}
    rows = 0
    for block in reader.blocks({**wanted, "divergence": (reader.place(column), float)}, threads):
        misplaced = ~block["pos"].is_between(1, MAX_POSITION).fill_null(False) | (block["chrom"] == "")
        if misplaced.any():
            raise DataError(
                f"a site needs a sequence name and a position from 1 to {MAX_POSITION:,}. Mend the row.",
                reader.name,
                block["line"].filter(misplaced)[0],
            )
        rows += block.height
        yield block.with_columns(**absent).select("chrom", "pos", "strand", *COUNTS, "TV", "divergence", "line")
    if not rows:
        raise DataError("the table has no rows. Check the step that made it.", reader.name)


def _default_place(reader: TableReader) -> int:
    if (place := reader.find(DEFAULT_DIVERGENCE)) is not None:
        return place
    numeric = reader.numeric_columns()
    if len(numeric) == 1:
        return numeric[0]
    if not numeric:
        raise DataError("no column holds numbers. Give a table from 'cpgkit divergence', or a list.", reader.name)
    candidates = examples((reader.labels[place] for place in numeric), 20)
    raise DataError(
        f"there is no column {DEFAULT_DIVERGENCE!r}. Give a table from 'cpgkit divergence', "
        f"or choose one of {candidates} with --column.",
        reader.name,
    )
