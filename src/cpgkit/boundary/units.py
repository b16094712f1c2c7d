"""Which rows of a matrix are not independent, and an order of the rows that depends on nothing but their content."""

import numpy as np
import polars as pl

from cpgkit.core.arrays import Ints
from cpgkit.methylome.region_matrix import Matrix, region_fields

# No gene has this many exons, so a name on more rows stands for a class of regions.
_MOST_ROWS_OF_A_GENE = 400
# With long flanks, overlaps chain along whole chromosomes. Cutting the chains leaves about this many units at least.
_FEWEST_UNITS, _SHORTEST_CUT = 50, 20


def independent_units(matrix: Matrix) -> Ints:
    """A number for each row, shared by the rows of one gene and by those whose flanks overlap.

    Each gene spans the flanks of all its rows, and overlapping spans are merged. Rows whose names give no place are
    one unit only if their names are equal.
    """
    regions, before, after = matrix.regions, -int(matrix.edges[0]), int(matrix.edges[-1])
    coordinate, backward = pl.col("coordinate"), pl.col("strand") == "-"
    rows_of_gene = pl.len().over("gene")
    is_gene = pl.col("gene").is_not_null() & (rows_of_gene <= min(_MOST_ROWS_OF_A_GENE, len(regions) // 2))
    rows = region_fields(regions).select(
        chrom=pl.coalesce("chrom", "region"),
        gene=pl.when(is_gene).then("gene").otherwise("region"),
        start=(coordinate - pl.when(backward).then(after).otherwise(before)).fill_null(0),
        end=(coordinate + pl.when(backward).then(before).otherwise(after)).fill_null(1),
    )
    genes = rows.group_by("chrom", "gene").agg(pl.col("start").min(), pl.col("end").max(), size=pl.len())
    genes = genes.sort("chrom", "start", "end", "gene")
    opens_chain = (pl.col("start") >= pl.col("end").cum_max().shift().over("chrom")).fill_null(True)
    genes = genes.with_columns(chain=opens_chain.cum_sum())
    rows_before = (pl.col("size").cum_sum() - pl.col("size")).over("chain")
    piece = rows_before // max(len(regions) // _FEWEST_UNITS, _SHORTEST_CUT)
    units = genes.with_columns(piece=piece).select("chrom", "gene", unit=pl.struct("chain", "piece").rle_id())
    return rows.join(units, on=["chrom", "gene"], maintain_order="left")["unit"].to_numpy().astype(np.intp)


def content_order(matrix: Matrix) -> Ints:
    """The rows by two checksums of their cells, so that shuffles and folds do not depend on the file's order."""
    height = matrix.shape[0]
    weights = np.sqrt(np.arange(matrix.shape[1]) + np.pi)[matrix.columns]
    of_places = np.bincount(matrix.rows, weights, height)
    # In single precision, as a file holds them.
    of_levels = np.bincount(matrix.rows, weights * matrix.levels.astype(np.float32), height).round(3)
    return np.lexsort((pl.Series(matrix.regions).rank("dense").to_numpy(), of_levels, of_places))
