"""One file's sites laid on the genome, which settles their positions, strands and contexts."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np

from cpgkit.core import ledger
from cpgkit.core.arrays import Bools, Floats, Ints, joined_columns
from cpgkit.core.coordinates import SequenceIndex, position_of, sequence_of
from cpgkit.core.errors import DataError, examples
from cpgkit.io.calls.rules import Rules
from cpgkit.io.sequence.cytosines import Bases, Cytosines
from cpgkit.methylome.sites import CONTEXT_NAMES, Sites

_TRIAL_SITES = 20_000
_FEWEST_SITES_TO_SHIFT = 5
_FEWEST_SITES_TO_JUDGE_A_SEQUENCE = 100
#: Of the calls, the share that must lie on cytosines. Chance gives about 40%, and CpGs that are off by one about 70%.
_LEAST_FIT = 0.9
#: Calls count by their reads up to this many, since errors in long reads add rows of one read anywhere.
_FULL_WEIGHT = 10
_TOLERATED_SHARE = 0.01  # of the sites, on sequences that do not fit
_REMEDY = "Give the genome that the reads were aligned to."


class Placement:
    def __init__(self, genome: Cytosines, index: SequenceIndex, rules: Rules, source: str) -> None:
        self._genome, self._index, self._rules, self._source = genome, index, rules, source
        self.merged = rules.merged
        self._shift = 0
        # By sequence: its sites, the weight of those on known bases, and the weight of those that fit.
        self._sites: Floats = np.zeros(0)
        self._weights: Floats = np.zeros(0)
        self._fitting: Floats = np.zeros(0)

    def placed(self, blocks: Iterator[Sites], skipped: Counter[str]) -> Iterator[Sites]:
        """The sites that are cytosines. Where the genome says nothing, the file's strand and context stand."""
        first: list[Sites] = []
        for block in blocks:
            first.append(block)
            if sum(len(part.keys) for part in first) >= _TRIAL_SITES:
                break
        if first:
            self._settle(Sites(*joined_columns(first)).take(slice(_TRIAL_SITES)))
        for block in chain(first, blocks):
            sites = _shifted(block, self._shift)
            bases = self._genome.at(sites.keys)
            fits = _fits(sites, bases, self.merged)
            self._count(sites, bases.known, fits)
            contexts = np.where(bases.contexts, bases.contexts, sites.contexts)
            if self.merged:  # the first cytosine of a merged CHG can itself be a CG
                contexts = np.where(sites.contexts == CONTEXT_NAMES.index("CHG"), sites.contexts, contexts)
            sites = sites._replace(strands=np.where(bases.known, bases.strands, sites.strands), contexts=contexts)
            kept = fits | ~bases.known
            skipped["that are no cytosine in the genome"] += int(np.count_nonzero(~kept))
            yield sites if kept.all() else sites.take(kept)
        self._require_fit()

    def _settle(self, sites: Sites) -> None:
        """Find how the file counts its positions, by which reading puts its first sites on cytosines."""
        if self._rules.may_be_merged and self._fit(sites, -1, merged=True) >= _LEAST_FIT:
            self._shift, self.merged = -1, True
            ledger.assumed(self._source, "by the genome, the rows are merged CpGs, and their positions count from 1")
        elif len(sites.keys) >= _FEWEST_SITES_TO_SHIFT and self._fit(sites, 0, self.merged) < _LEAST_FIT:
            fit, shift = max((self._fit(sites, shift, self.merged), shift) for shift in (-1, 1))
            if fit >= _LEAST_FIT:
                self._shift = shift
                ledger.assumed(self._source, f"by the genome, the positions count from {1 if shift < 0 else 0}")

    def _fit(self, sites: Sites, shift: int, merged: bool) -> float:
        bases = self._genome.at(_shifted(sites, shift).keys)
        weights = _weights(sites, bases.known)
        return float(weights[_fits(sites, bases, merged)].sum() / max(weights.sum(), 1))

    def _count(self, sites: Sites, known: Bools, fits: Bools) -> None:
        sequences, weights, size = sequence_of(sites.keys), _weights(sites, known), len(self._index)

        def plus(totals: Floats, values: Ints | None) -> Floats:
            return np.pad(totals, (0, size - len(totals))) + np.bincount(sequences, values, size)

        self._sites = plus(self._sites, None)
        self._weights, self._fitting = plus(self._weights, weights), plus(self._fitting, weights * fits)

    def _require_fit(self) -> None:
        genome, names, sites = self._genome, np.array(self._index.names, object), self._sites
        names = names[: len(sites)]
        absent = (sites > 0) & ~genome.has(np.arange(len(sites)))
        if 2 * sites[absent].sum() > sites.sum():
            raise DataError(
                f"the genome does not match: {sites[absent].sum() / sites.sum():.0%} of the sites are on "
                f"{examples(names[absent])}, but {genome.name} has {examples(genome.lengths)}. {_REMEDY}",
                self._source,
            )
        if self._fitting.sum() < _LEAST_FIT * self._weights.sum():
            share = self._fitting.sum() / self._weights.sum()
            cause = f"the genome is another assembly: only {share:.0%} of the calls are on cytosines of {genome.name}."
            raise DataError(f"{cause} {_REMEDY}", self._source)
        differing = (sites >= _FEWEST_SITES_TO_JUDGE_A_SEQUENCE) & (self._fitting < _LEAST_FIT * self._weights)
        cause = f"the calls on {examples(names[differing])} are not on cytosines of {genome.name}"
        if sites[differing].sum() > _TOLERATED_SHARE * sites.sum():
            raise DataError(f"the genome is another assembly: {cause}. {_REMEDY}", self._source)
        if differing.any():
            ledger.warn(self._source, f"{cause}, so do not rely on those sequences")
        if absent.any():
            ledger.read(
                self._source, int(absent.sum()), f"sequence(s) that the genome lacks: {examples(names[absent])}"
            )


def _shifted(sites: Sites, shift: int) -> Sites:
    return sites._replace(keys=sites.keys + np.maximum(shift, -position_of(sites.keys))) if shift else sites


def _fits(sites: Sites, bases: Bases, merged: bool) -> Bools:
    if merged:
        return bases.strands > 0
    return (bases.strands != 0) & (bases.strands * sites.strands >= 0)


def _weights(sites: Sites, known: Bools) -> Ints:
    return np.minimum(sites.total, _FULL_WEIGHT) * known
