"""One sample's levels in each context: overall, by kind of region, by gene and by window, in one pass."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cpgkit.core import ledger
from cpgkit.core.arrays import Bools, Floats, Ints
from cpgkit.core.coordinates import sequence_of
from cpgkit.methylome.regions import RegionFinder, Regions, RegionTotals, running_sums
from cpgkit.methylome.sites import Sites
from cpgkit.survey.arithmetic import ratio
from cpgkit.survey.averages import Averages, AverageSums
from cpgkit.survey.contexts import by_context, reported
from cpgkit.survey.genome import Windows
from cpgkit.survey.options import LevelsOptions

DISTRIBUTION_BINS = 10


@dataclass(frozen=True)
class Targets:
    """What is measured in every sample."""

    features: Mapping[str, Regions]
    genes: Regions | None
    windows: Windows
    controls: Ints  # the numbers of the control sequences

    @cached_property
    def finders(self) -> dict[str, RegionFinder]:
        return {name: RegionFinder(regions.starts, regions.ends) for name, regions in self.features.items()}

    def in_controls(self, keys: Ints) -> Bools:
        return np.isin(sequence_of(keys), self.controls)


@dataclass(frozen=True)
class ContextLevels:
    sites: int
    methylated: float
    reads: int
    mean_level: float  # of the sites with enough reads
    distribution: Ints  # how many of those lie in each tenth of the scale
    features: dict[str, Averages]
    genes: Floats
    windows: Floats

    @property
    def level(self) -> float:
        return self.methylated / self.reads


@dataclass(frozen=True)
class SampleLevels:
    name: str
    has_counts: bool  # if not, each site stands as one read
    contexts: dict[str, ContextLevels]
    control: dict[str, Floats]  # by context, the methylated and all reads of the control sequences

    def non_conversion(self, context: str | None = None) -> float:
        """In one context, or in all together."""
        chosen = [reads for name, reads in self.control.items() if context in (None, name)]
        return float(ratio(*np.sum(chosen, axis=0))) if chosen else np.nan

    def level(self, context: str) -> float:
        return self.contexts[context].level if context in self.contexts else np.nan

    @property
    def depth(self) -> float:
        """The mean reads at a site that has any."""
        parts = self.contexts.values()
        return sum(part.reads for part in parts) / sum(part.sites for part in parts) if self.has_counts else np.nan


def measure_sample(
    name: str, pieces: Iterable[Sites], has_counts: bool, targets: Targets, options: LevelsOptions
) -> SampleLevels:
    min_coverage = options.min_coverage if has_counts else 1
    sums: dict[str, _ContextSums] = defaultdict(lambda: _ContextSums(targets, min_coverage))
    control: dict[str, Floats] = defaultdict(lambda: np.zeros(2))
    for sites in pieces:
        if len(targets.controls) and (spiked := targets.in_controls(sites.keys)).any():
            for context, part in by_context(sites.take(spiked)):
                control[context] += part.methylated.sum(dtype=float), part.total.sum()
            sites = sites.take(~spiked)
        for context, part in by_context(sites):
            sums[context].add(part)
    contexts = {context: sums.pop(context).result(options.min_sites) for context in reported(sums)}
    ledger.left_out(name, sum(rest.sites for rest in sums.values()), "sites of unknown context")
    shallow = sum(levels.sites - int(levels.distribution.sum()) for levels in contexts.values())
    ledger.left_out(name, shallow, f"sites with under {min_coverage} reads, except from overall and window levels")
    return SampleLevels(name, has_counts, contexts, dict(control))


class _ContextSums:
    def __init__(self, targets: Targets, min_coverage: int) -> None:
        self.sites = self._reads = 0
        self._methylated = self._levels = 0.0
        self._min_coverage = min_coverage
        self._distribution = np.zeros(DISTRIBUTION_BINS, np.int64)
        self._features = {name: AverageSums(targets.features[name], finder) for name, finder in targets.finders.items()}
        self._genes = targets.genes and RegionTotals(targets.genes.starts, targets.genes.ends, (3,))
        self._windows = RegionTotals(targets.windows.starts, targets.windows.ends, (2,))

    def add(self, sites: Sites) -> None:
        self.sites += len(sites.keys)
        self._methylated += float(sites.methylated.sum(dtype=float))
        self._reads += int(sites.total.sum())
        self._windows.add(sites.keys, np.stack([sites.methylated, sites.total]))

        deep = sites.take(np.flatnonzero(sites.total >= self._min_coverage))
        levels, ones = deep.levels, np.ones_like(deep.total)
        self._levels += float(levels.sum())
        # The small excess puts a level of 0.7 in the bin that starts there, however it was rounded.
        tenths = np.minimum((levels * (DISTRIBUTION_BINS + 1e-6)).astype(np.intp), DISTRIBUTION_BINS - 1)
        self._distribution += np.bincount(tenths, minlength=DISTRIBUTION_BINS)
        if self._genes:
            self._genes.add(deep.keys, np.stack([deep.methylated, deep.total, ones]))
        if self._features:
            running = running_sums(np.stack([levels, ones]))
            for feature in self._features.values():
                feature.add(deep.keys, running)

    def result(self, min_sites: int) -> ContextLevels:
        methylated, reads, sites = self._genes.totals if self._genes else np.zeros((3, 0))
        return ContextLevels(
            sites=self.sites,
            methylated=self._methylated,
            reads=self._reads,
            mean_level=float(ratio(self._levels, self._distribution.sum())),
            distribution=self._distribution,
            features={name: feature.result() for name, feature in self._features.items()},
            genes=np.where(sites >= min_sites, ratio(methylated, reads), np.nan),
            windows=ratio(*self._windows.totals).astype(np.float32),
        )
