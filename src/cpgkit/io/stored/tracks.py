"""Levels of windows as bedGraph, for a genome browser."""

import re
from collections.abc import Iterable
from typing import IO

import polars as pl

from cpgkit.core.arrays import Floats
from cpgkit.io.text.writer import write_table

_LONGEST_STEM = 50  # letters, of up to four bytes each


def write_bedgraph(places: pl.DataFrame, levels: Floats, stream: IO[bytes]) -> None:
    """Sorted, without a header or the windows that have no level, as bedGraphToBigWig wants it."""
    rows = places.with_columns(level=pl.Series(levels, dtype=pl.Float64).fill_nan(None)).drop_nulls("level")
    write_table(rows.sort("chrom", "start"), stream, header=False)


def file_stems(names: Iterable[str]) -> dict[str, str]:
    """For each sample, a name that any file system takes and that no other has, in any letter case."""
    stems: dict[str, str] = {}
    taken = set()
    for number, name in enumerate(names, 1):
        stem = re.sub(r"^[.-]|[^\w.+-]", "_", name)[:_LONGEST_STEM]
        while stem.casefold() in taken:
            stem += f"-{number}"
        taken.add(stem.casefold())
        stems[name] = stem
    return stems
