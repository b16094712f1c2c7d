"""Whether the tables belong together, judged by their content: one reference, which holds none of the samples."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from cpgkit.core.errors import DataError, examples
from cpgkit.signal.scores import Reads

USE_DIFF = "Use 'cpgkit diff', which needs no reference, or make the reference from other samples."

#: Where this many sites should show that two sets of reads are independent and none does, the chance is 1 in 20,000.
CONVINCING_SITES = 10
_SKETCH_SITES, _FEWEST_TO_JUDGE = 5000, 50
_NEARLY_ALL = 0.95


def exceeds_reference(reads: Reads) -> bool:
    """Whether the sample anywhere has more reads of a kind than the reference, and so cannot be a part of its sum."""
    return bool((reads.c2 > reads.c1).any() or (reads.n2 - reads.c2 > reads.n1 - reads.c1).any())


def expected_excesses(reads: Reads) -> float:
    """At how many sites, at least, an independent sample of this depth would exceed the reference."""
    methylated = reads.margins
    unmethylated = methylated._replace(methylated=reads.n1 + reads.n2 - methylated.methylated)
    chances = (
        methylated.chance_of_at_least(np.maximum(methylated.methylated // 2 + 1, reads.min_methylated())),
        unmethylated.chance_of_at_least(unmethylated.methylated // 2 + 1),
    )
    return float(np.maximum(*chances).sum())


def sketch(sites: pl.DataFrame) -> pl.DataFrame:
    """The sites with the lowest hashes (a bottom-k sketch), so that different tables keep the same few."""
    return sites.select("chrom", "pos", "c1", "t1", "c2", "t2", "p1").bottom_k(
        _SKETCH_SITES, by=[pl.col("pos").hash(), "chrom"]
    )


def require_one_reference(sketches: Mapping[str, pl.DataFrame], *, must_overlap: bool) -> None:
    (first_name, first), *others = sketches.items()
    remedy = "Run 'cpgkit divergence' on every sample with the same reference and options."
    for name, other in others:
        ours, theirs = _at_shared_sites([first, other])
        if must_overlap and not ours.height and min(first.height, other.height) >= _FEWEST_TO_JUDGE:
            raise DataError(f"the tables of {first_name!r} and {name!r} have no site in common. {remedy}")
        differs = (ours["c1"] != theirs["c1"]) | (ours["t1"] != theirs["t1"])
        # Without counts, the level is plain, and so the same in every table.
        differs = differs.fill_null((ours["p1"] - theirs["p1"]).abs() > 1e-3)
        if differs.any():
            chrom, pos = ours.filter(differs).select("chrom", "pos").row(0)
            raise DataError(
                f"the tables of {first_name!r} and {name!r} were made against different references, "
                f"as {chrom}:{pos} shows. {remedy}"
            )


def refuse_their_centre(sketches: Mapping[str, pl.DataFrame]) -> None:
    """A reference that is the mean or median of these very samples. Version 0.1.0 made such tables."""
    if len(sketches) < 2:
        return
    tables = _at_shared_sites(list(sketches.values()))
    if tables[0].height < _FEWEST_TO_JUDGE:
        return
    reference = tables[0].select("c1", "t1").to_numpy()
    samples = np.array([table.select("c2", "t2").to_numpy() for table in tables])
    for pooling, centre in (("mean", samples.mean(axis=0)), ("median", np.median(samples, axis=0))):
        if (np.rint(centre) == reference).all(axis=1).mean() > _NEARLY_ALL:
            raise DataError(
                f"the samples {examples(sketches)} are in their own reference, which is their {pooling}. {USE_DIFF}"
            )


def _at_shared_sites(tables: Sequence[pl.DataFrame]) -> list[pl.DataFrame]:
    place = ["chrom", "pos"]
    distinct = [table.unique(place, keep="none") for table in tables]
    shared = pl.concat(distinct).group_by(place).len().filter(pl.col("len") == len(tables))
    return [table.join(shared, on=place, how="semi").sort(place) for table in distinct]
