"""From sites to differentially methylated positions, and their counts in genes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from cpgkit.core.arrays import Ints
from cpgkit.core.coordinates import SequenceIndex
from cpgkit.core.errors import DataError
from cpgkit.signal.chosen_models import ChosenModel
from cpgkit.signal.options import DmpOptions

HYPER, HYPO, NEITHER = "hyper", "hypo", "none"


@dataclass(frozen=True)
class Screening:
    potential: pl.DataFrame  # by position, with wprob and direction
    critical_value: float
    sites: int
    missing: int
    positive: int
    below_tv_cut: int
    sequences: set[str]


def screen(blocks: Iterable[pl.DataFrame], model: ChosenModel, options: DmpOptions) -> Screening:
    """Keep the sites that the noise is unlikely to explain. Nothing else stays in memory."""
    critical_value = model.distribution.critical_value(options.significance)
    kept, sequences = [], set[str]()
    sites = missing = positive = below_tv_cut = 0
    for block in blocks:
        if model.absolute:
            block = block.with_columns(pl.col("divergence").abs())
        values = block["divergence"]
        if (impossible := (values < 0) | values.is_infinite()).any():
            raise DataError(
                f"{model.column} is negative or infinite, so the model cannot be of this table. Run gof on it.",
                line=block["line"].filter(impossible)[0],
            )
        sites += block.height
        missing += values.null_count()
        positive += int((values > 0).sum())
        sequences.update(block["chrom"].unique())
        # The critical value only spares most sites the costly function. The probability itself decides.
        block = block.filter(values >= critical_value * (1 - 1e-6))
        block = block.with_columns(wprob=model.distribution.survival(block["divergence"].to_numpy()))
        block = block.filter(pl.col("wprob") < options.significance)
        kept.append(block if options.tv_cut is None else block.filter(pl.col("TV").abs() > options.tv_cut))
        below_tv_cut += block.height - kept[-1].height
    potential = pl.concat(kept).sort("chrom", "pos", "strand", maintain_order=True)
    _refuse_repeats(potential)
    change = pl.col("TV")
    direction = pl.when(change > 0).then(pl.lit(HYPER)).when(change < 0).then(pl.lit(HYPO)).otherwise(pl.lit(NEITHER))
    potential = potential.drop("line").with_columns(direction=direction)
    return Screening(potential, critical_value, sites, missing, positive, below_tv_cut, sequences)


def count_in_genes(dmps: pl.DataFrame, genes: pl.DataFrame, samples: Sequence[str]) -> pl.DataFrame:
    """A row for each gene and sample. A DMP counts on either strand, and in every gene that covers it."""
    index = SequenceIndex()
    starts, ends = (index.keys(genes["chrom"], genes[edge].to_numpy()) for edge in ("start", "end"))
    groups = dmps.partition_by("sample", "direction", as_dict=True)

    def count(sample: str, direction: str) -> Ints:
        group = groups.get((sample, direction), dmps.clear())
        places = np.sort(index.keys(group["chrom"], group["pos"].to_numpy() - 1))
        return np.searchsorted(places, ends) - np.searchsorted(places, starts)

    shown = genes.select("gene", "chrom", pl.col("start") + 1, "end", "strand")
    return pl.concat(
        shown.with_columns(sample=pl.lit(sample), hyper=count(sample, HYPER), hypo=count(sample, HYPO))
        for sample in samples
    )


def _refuse_repeats(ordered: pl.DataFrame) -> None:
    repeats = ordered.filter(*(pl.col(name).eq_missing(pl.col(name).shift()) for name in ("chrom", "pos", "strand")))
    if repeats.height:
        chrom, pos, line = repeats.select("chrom", "pos", "line").row(0)
        raise DataError(f"the site {chrom}:{pos} is listed twice. Give one table for each sample.", line=line)
