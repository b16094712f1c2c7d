"""Regions cut into bins, with a scaled body between fixed flanks, and a sample's level in each bin."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cpgkit.core import ledger
from cpgkit.core.arrays import Bools, Floats, Ints
from cpgkit.core.coordinates import position_of
from cpgkit.methylome.regions import RegionFinder, Regions, bin_sums, running_sums
from cpgkit.methylome.sites import Sites
from cpgkit.survey.contexts import by_context, reported
from cpgkit.survey.layout import BinLayout


@dataclass(frozen=True)
class RegionBins:
    regions: Regions
    lows: Ints  # how far each region's flanks reach, to the left and the right
    highs: Ints
    layout: BinLayout

    @classmethod
    def around(cls, regions: Regions, neighbours: Regions | None, layout: BinLayout) -> "RegionBins":
        """A flank stops at the sequence's start and at any of the ``neighbours``, on either strand."""
        lows = regions.starts - np.minimum(layout.flank, position_of(regions.starts))
        highs = regions.ends + layout.flank
        if neighbours:
            lows = np.maximum(lows, _reach_from_left(regions.starts, neighbours.starts, neighbours.ends))
            highs = np.minimum(highs, -_reach_from_left(-regions.ends, -neighbours.ends, -neighbours.starts))
        return cls(regions, lows, highs, layout)

    @cached_property
    def finder(self) -> RegionFinder:
        return RegionFinder(self.lows, self.highs)

    @cached_property
    def present(self) -> Bools:
        """By region and bin, whether it has any bases. Those of a flank that was cut short have none."""
        left, right = self.regions.starts - self.lows, self.highs - self.regions.ends
        upstream, downstream = np.where(self.regions.forward, [left, right], [right, left])[..., None]
        distances = np.arange(0, self.layout.flank, self.layout.bin_size)
        body = np.ones((len(left), self.layout.body_bins), bool)
        return np.hstack([distances[::-1] < upstream, body, distances < downstream])

    def edges(self, which: Ints) -> Ints:
        """A row for each of these regions, from 5' to 3'."""
        regions = self.regions.take(which)
        body = regions.scaled_edges(self.layout.body_bins)
        steps = np.where(regions.forward, 1, -1)[:, None] * self.layout.bin_size
        steps = steps * np.arange(1, self.layout.flank_bins + 1)
        edges = np.hstack([body[:, :1] - steps[:, ::-1], body, body[:, -1:] + steps])
        return np.clip(edges, self.lows[which, None], self.highs[which, None])


def binned_levels(name: str, pieces: Iterable[Sites], bins: RegionBins, min_coverage: int) -> dict[str, Floats]:
    """For each context, a matrix of regions by bins: the mean level of the bin's sites, or NaN if it has none."""
    sums: dict[str, Floats] = defaultdict(lambda: np.zeros((2, *bins.present.shape), np.float32))
    used: Counter[str] = Counter()
    shallow = 0
    for sites in pieces:
        deep = np.flatnonzero(sites.total >= min_coverage)
        shallow += len(sites.keys) - len(deep)
        for context, part in by_context(sites.take(deep)):
            used[context] += len(part.keys)
            running = running_sums(np.stack([part.levels, np.ones(len(part.keys))]))
            for batch in bins.finder.batches(part.keys):
                sums[context][:, batch] += bin_sums(part.keys, running, bins.edges(batch))
    with np.errstate(invalid="ignore"):
        matrices = {context: np.minimum(np.divide(*sums.pop(context)), 1) for context in reported(sums)}
    ledger.left_out(name, shallow, f"sites with under {min_coverage} reads")
    ledger.left_out(name, sum(used[context] for context in sums), "sites of unknown context")
    return matrices


def _reach_from_left(places: Ints, starts: Ints, ends: Ints) -> Ints:
    """How near to each place come the intervals that start before it."""
    order = np.argsort(starts)
    reach = np.append(-np.iinfo(np.int64).max, np.maximum.accumulate(ends[order]))
    return np.minimum(reach[np.searchsorted(starts[order], places)], places)
