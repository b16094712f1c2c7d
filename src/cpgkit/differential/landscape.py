"""The groups' levels over the whole genome, in brief: for the answer and the figure."""

import numpy as np

from cpgkit.core.arrays import Floats, Ints
from cpgkit.core.coordinates import sequence_of
from cpgkit.differential.regions import level_summands, mean_levels
from cpgkit.differential.scan import TestedSites
from cpgkit.methylome.sites import run_starts

TILE_SITES = 10  # one site's level is too coarse to plot
_MOST_TILES = 50_000


class Landscape:
    """Mean levels over all tested sites, and over an even sample of tiles of neighbouring sites."""

    def __init__(self, groups: int, expected_sites: int) -> None:
        self.sites = 0
        self._level_sums = np.zeros(groups)
        self._every = expected_sites // (TILE_SITES * _MOST_TILES) + 1
        self._tiles: list[tuple[Ints, Floats]] = []
        self._outer_keys: list[Ints] = []  # the first and the last of each piece's sequences

    def add(self, sites: TestedSites) -> None:
        self.sites += len(sites.keys)
        self._level_sums += sites.levels.sum(axis=1, dtype=float)
        starts = np.arange(0, len(sites.keys), TILE_SITES)
        sums = np.add.reduceat(level_summands(sites), starts, axis=1)
        self._tiles.append((sites.keys[starts[:: self._every]], mean_levels(sums[:, :: self._every])))
        self._outer_keys.extend(_firsts_and_lasts(sites.keys))

    @property
    def levels(self) -> Floats:
        """Each group's mean over the sites."""
        return self._level_sums / self.sites

    @property
    def tiles(self) -> tuple[Ints, Floats]:
        """Their first keys, and the groups' levels."""
        keys, levels = zip(*self._tiles, strict=True)
        return np.concatenate(keys), np.hstack(levels)

    @property
    def extents(self) -> tuple[Ints, Ints]:
        """The keys of each sequence's first and last tested site."""
        return _firsts_and_lasts(np.sort(np.concatenate(self._outer_keys)))


def _firsts_and_lasts(keys: Ints) -> tuple[Ints, Ints]:
    firsts = run_starts(sequence_of(keys))
    return keys[firsts], keys[np.append(firsts[1:], len(keys)) - 1]
