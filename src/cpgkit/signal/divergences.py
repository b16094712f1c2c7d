"""Pool a reference, pair its sites with a sample's, and measure how far apart their levels are."""

from collections.abc import Sequence

import numpy as np

from cpgkit.core.arrays import Floats, Ints
from cpgkit.methylome.sites import Sites, joined, run_starts, summed

Prior = tuple[float, float]


def pool(files: Sequence[Sites], how: str, *, has_counts: bool) -> Sites:
    """Over the files that cover each site. Levels cannot be summed, so ``sum`` gives their mean."""
    if len(files) == 1:
        return files[0]
    every = joined(files)
    sums = summed(every)
    if how == "sum" or not len(every.keys):
        return sums
    starts = run_starts(every.keys)
    covering = np.diff(starts, append=len(every.keys))

    def centre(values: Floats | Ints) -> Floats:
        if how == "mean":
            return np.add.reduceat(values, starts) / covering
        # Lifted above the site before, the values are nearly in order, which the stable sort is quick to finish.
        lift = np.repeat(np.arange(len(starts)) * (float(values.max()) + 1), covering)
        ordered = values[np.argsort(lift + values, stable=True)]
        return (ordered[starts + (covering - 1) // 2] + ordered[starts + covering // 2]) / 2

    if not has_counts:
        return sums._replace(methylated=centre(every.methylated), total=np.ones_like(sums.total))
    methylated, unmethylated = (
        np.rint(centre(part)).astype(np.int32) for part in (every.methylated, every.total - every.methylated)
    )
    return sums._replace(methylated=methylated, total=methylated + unmethylated)


def paired(reference: Sites, sample: Sites) -> tuple[Sites, Sites]:
    """The sites that both have, in the same order."""
    if not len(reference.keys):
        return reference, sample.take(slice(0))
    place = np.minimum(np.searchsorted(reference.keys, sample.keys), len(reference.keys) - 1)
    shared = np.flatnonzero(reference.keys[place] == sample.keys)
    return reference.take(place[shared]), sample.take(shared)


def divergences(reference: Sites, sample: Sites, priors: Sequence[Prior], *, weighted: bool) -> dict[str, Floats]:
    """A prior of (0, 0) gives plain levels. Without counts, ``hdiv`` is not ``weighted`` by coverage."""
    p1, p2 = (
        (a + side.methylated.astype(float)) / (a + b + side.total)
        for side, (a, b) in zip((reference, sample), priors, strict=True)
    )
    hellinger = (np.sqrt(p1) - np.sqrt(p2)) ** 2 + (np.sqrt(1 - p1) - np.sqrt(1 - p2)) ** 2
    if weighted:
        n1, n2 = reference.total + 1.0, sample.total + 1.0
        hellinger *= 2 * n1 * n2 / (n1 + n2)
    with np.errstate(divide="ignore", invalid="ignore"):
        jeffreys = np.where(p1 == p2, 0, (p1 - p2) / 2 * np.log2(p1 * (1 - p2) / (p2 * (1 - p1))))
    jeffreys[np.isinf(jeffreys)] = np.nan  # a plain level of 0 or 1
    return {
        "p1": p1,
        "p2": p2,
        "TV": sample.levels - reference.levels,
        "bay.TV": p2 - p1,
        "hdiv": hellinger,
        "jdiv": jeffreys,
    }
