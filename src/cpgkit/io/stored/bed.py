"""DMPs as BED, for a genome browser."""

from typing import IO

import polars as pl

from cpgkit.io.text.writer import write_table


def write_dmp_bed(dmps: pl.DataFrame, stream: IO[bytes]) -> None:
    """Six columns, by position. The name is ``sample:direction`` and the score is 1000 |TV|."""
    bed = dmps.sort("chrom", "pos", maintain_order=True).select(
        "chrom",
        start=pl.col("pos") - 1,
        end="pos",
        # Some browsers split a line at any space.
        name=pl.col("sample").str.replace_all(r"\s", "_") + ":" + pl.col("direction"),
        score=(pl.col("TV").abs() * 1000).fill_null(0).clip(0, 1000).round().cast(pl.Int64),
        strand=pl.when(pl.col("strand").is_in(["+", "-"])).then("strand").otherwise(pl.lit(".")),
    )
    write_table(bed, stream, header=False)
