"""Lists of differentially methylated positions: their order, their directions and their counts in genes."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from cpgkit.core.arrays import Ints
from cpgkit.core.coordinates import SequenceIndex
from cpgkit.core.errors import DataError

HYPER, HYPO, NEITHER = "hyper", "hypo", "none"
CONTROL, TREATMENT, UNGROUPED = "control", "treatment", "sample"

_PLACE = ("chrom", "pos", "strand")


def listed_by_position(blocks: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """The sites in order, each with its ``direction``. That comes from TV, and so from the reads alone."""
    sites = pl.concat(blocks).sort(_PLACE, maintain_order=True)
    repeats = sites.filter(*(pl.col(name).eq_missing(pl.col(name).shift()) for name in _PLACE))
    if repeats.height:
        chrom, pos, line = repeats.select("chrom", "pos", "line").row(0)
        raise DataError(f"the site {chrom}:{pos} is listed twice. Give one table for each sample.", line=line)
    change = pl.col("TV")
    direction = pl.when(change > 0).then(pl.lit(HYPER)).when(change < 0).then(pl.lit(HYPO)).otherwise(pl.lit(NEITHER))
    return sites.drop("line").with_columns(direction=direction)


def count_in_genes(
    dmps: pl.DataFrame, genes: pl.DataFrame, samples: Sequence[str], spellings: Mapping[str, str]
) -> pl.DataFrame:
    """A row for each gene and sample. A DMP counts on either strand, and in every gene that covers it.

    ``spellings`` gives the annotation's name for each of the DMPs' sequences.
    """
    index = SequenceIndex()
    starts, ends = (index.keys(genes["chrom"], genes[edge].to_numpy()) for edge in ("start", "end"))
    groups = dmps.with_columns(pl.col("chrom").replace(spellings)).partition_by("sample", "direction", as_dict=True)

    def count(sample: str, direction: str) -> Ints:
        group = groups.get((sample, direction), dmps.clear())
        places = np.sort(index.keys(group["chrom"], group["pos"].to_numpy() - 1))
        return np.searchsorted(places, ends) - np.searchsorted(places, starts)

    shown = genes.select("gene", "chrom", pl.col("start") + 1, "end", "strand")
    return pl.concat(
        shown.with_columns(sample=pl.lit(sample), hyper=count(sample, HYPER), hypo=count(sample, HYPO))
        for sample in samples
    )
