"""A sample's sites as a table with named columns, which reads back as the same sites."""

import polars as pl

from cpgkit.core.coordinates import position_of, sequence_of
from cpgkit.io.calls.options import CallsOptions
from cpgkit.methylome.sites import CONTEXT_NAMES
from cpgkit.methylome.store import Methylome, StoredSample


def calls_table(methylome: Methylome, sample: StoredSample, modification: str) -> pl.DataFrame:
    sites = methylome.pooled([sample])
    table = pl.DataFrame(
        {
            "chrom": pl.Series(methylome.index.names, dtype=pl.String).gather(sequence_of(sites.keys)),
            "pos": position_of(sites.keys) + 1,
            "strand": pl.Series(["-", ".", "+"]).gather(sites.strands + 1),
            "context": pl.Series([None, *CONTEXT_NAMES[1:]]).gather(sites.contexts),
        }
    )
    if sample.has_counts:
        table = table.with_columns(methylated=sites.methylated, total=sites.total)
    else:
        table = table.with_columns(fraction=sites.methylated)
    if sample.merged:
        table = table.with_columns(merged=True)
    if modification != CallsOptions.modification:
        table = table.with_columns(modification=pl.lit(modification))
    return table
