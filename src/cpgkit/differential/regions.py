"""From the windows that pass to regions: edges are moved to where the change ends, and neighbours are joined."""

from typing import NamedTuple

import numpy as np

from cpgkit.core.arrays import Floats, Ints, take_columns
from cpgkit.differential.scan import Seeds, TestedSites
from cpgkit.differential.stretches import FEWEST_SITES, cluster_edges, precision
from cpgkit.methylome.regions import region_sums

_SLACK = 8  # sites beyond a window's own length, each way, among which its edges are sought
#: Two stretches of change are one region, unless the sites between them speak against it by this log likelihood.
_BREAK = 3
_SEEDS_AT_ONCE = 2000


class CalledRegions(NamedTuple):
    first_keys: Ints
    last_keys: Ints
    sites: Ints
    levels: Floats  # groups by regions
    scores: Floats

    def take(self, which: Ints) -> "CalledRegions":
        return CalledRegions._make(take_columns(field, which) for field in self)


def level_summands(sites: TestedSites) -> Floats:
    """All groups weigh a site alike, so that a mean of their levels is free of Simpson's paradox."""
    return np.vstack([sites.levels * sites.information, sites.information])


def mean_levels(sums: Floats) -> Floats:
    return np.clip(sums[:-1] / sums[-1], 0, 1)


def grow_regions(sites: TestedSites, seeds: Seeds, max_gap: int) -> CalledRegions:
    places, summands = np.arange(len(sites.keys)), level_summands(sites)
    levels = mean_levels(region_sums(places, summands, seeds.starts, seeds.ends))
    change = _Change(levels.argmax(axis=0), levels.argmin(axis=0), np.ptp(levels, axis=0))
    edges = cluster_edges(sites.keys, max_gap)
    cluster = np.searchsorted(edges, seeds.starts, "right") - 1
    reach = (seeds.ends - seeds.starts) // 2 + _SLACK
    starts, ends = np.maximum(seeds.starts - reach, edges[cluster]), np.minimum(seeds.ends + reach, edges[cluster + 1])
    for first in range(0, len(starts), _SEEDS_AT_ONCE):
        some = slice(first, first + _SEEDS_AT_ONCE)
        starts[some], ends[some] = _likeliest_runs(sites, starts[some], ends[some], change.take(some))

    joined: list[_Run] = []
    for seed in np.argsort(starts, stable=True).tolist():
        run = _Run(starts[seed], ends[seed], seeds.scores[seed], cluster[seed], change.take(seed))
        if joined and _continues(sites, last := joined[-1], run):
            joined[-1] = last._replace(end=max(last.end, run.end), score=max(last.score, run.score), change=run.change)
        elif not joined or run.end > joined[-1].end:
            joined.append(run._replace(start=max(run.start, joined[-1].end)) if joined else run)
    joined = [run for run in joined if run.end - run.start >= FEWEST_SITES]
    starts, ends = np.array([run.start for run in joined], int), np.array([run.end for run in joined], int)
    levels = mean_levels(region_sums(places, summands, starts, ends))
    scores = np.array([run.score for run in joined], float)
    return CalledRegions(sites.keys[starts], sites.keys[ends - 1], ends - starts, levels, scores)


class _Change(NamedTuple):
    """Between the groups with the highest and the lowest level."""

    higher: Ints
    lower: Ints
    size: Floats

    def take(self, which: int | slice) -> "_Change":
        return _Change(self.higher[which], self.lower[which], self.size[which])

    def evidence(self, sites: TestedSites, places: Ints) -> Floats:
        """The normal log likelihood ratio of this change to none. The last axis of ``places`` runs over the changes."""
        higher, lower = sites.levels[self.higher, places], sites.levels[self.lower, places]
        weights = sites.information[places] * precision((higher + lower) / 2)
        return weights * self.size * (higher - lower - self.size / 2)


class _Run(NamedTuple):
    start: int
    end: int
    score: float
    cluster: int
    change: _Change


def _likeliest_runs(sites: TestedSites, starts: Ints, ends: Ints, change: _Change) -> tuple[Ints, Ints]:
    """Within each range, the run of sites with the largest sum of evidence: the maximum subarray."""
    places = starts + np.arange((ends - starts).max())[:, None]
    evidence = np.where(places < ends, change.evidence(sites, np.minimum(places, ends - 1)), 0)
    running = np.vstack([np.zeros(len(starts)), np.cumsum(evidence, axis=0, dtype=float)])
    last = (running - np.minimum.accumulate(running, axis=0)).argmax(axis=0)
    first = np.where(np.arange(len(running))[:, None] <= last, running, np.inf).argmin(axis=0)
    return starts + first, starts + last


def _continues(sites: TestedSites, before: _Run, after: _Run) -> bool:
    one, other = before.change, after.change
    if before.cluster != after.cluster or (one.higher != other.higher and one.lower != other.lower):
        return False
    weaker = one if one.size < other.size else other
    return bool(after.start <= before.end or weaker.evidence(sites, np.arange(before.end, after.start)).sum() > -_BREAK)
