"""Each sample's reads in and around the best regions, for the figure."""

from typing import NamedTuple

import numpy as np

from cpgkit.core.coordinates import position_of
from cpgkit.differential.regions import CalledRegions
from cpgkit.methylome.exclusion import Exclusion
from cpgkit.methylome.sites import Sites
from cpgkit.methylome.store import Methylome

SHOWN = 3
_LEAST_FLANK = 100


class CloseUp(NamedTuple):
    low: int  # keys
    high: int
    samples: list[Sites]


def close_ups(regions: CalledRegions, methylome: Methylome, exclusion: Exclusion) -> list[CloseUp]:
    """The best first, as in the table of regions."""
    best = regions.take(np.argsort(-regions.scores, stable=True)[:SHOWN])
    flanks = np.maximum(best.last_keys - best.first_keys, _LEAST_FLANK)
    lows, highs = best.first_keys - np.minimum(flanks, position_of(best.first_keys)), best.last_keys + flanks + 1
    found = []
    for low, high in zip(lows.tolist(), highs.tolist(), strict=True):
        samples = [sample.between(low, high) for sample in methylome.samples]
        found.append(CloseUp(low, high, [sites.take(~exclusion.holds(sites.keys)) for sites in samples]))
    return found
