"""Regions that differ as BED, for a genome browser."""

from typing import IO

import polars as pl

from cpgkit.io.text.writer import write_table


def write_region_bed(regions: pl.DataFrame, stream: IO[bytes]) -> None:
    """Six columns, by position. The name is the direction and the rank, and the score is 1000 |difference|."""
    direction = pl.when(pl.col("difference") > 0).then(pl.lit("gain")).otherwise(pl.lit("loss"))
    bed = regions.with_row_index("rank", 1).select(
        "chrom",
        pl.col("start") - 1,
        "end",
        name=pl.concat_str(direction, "rank", separator="_"),
        score=(pl.col("difference").abs() * 1000).round().cast(pl.Int64),
        strand=pl.lit("."),
    )
    write_table(bed.sort("chrom", "start"), stream, header=False)
