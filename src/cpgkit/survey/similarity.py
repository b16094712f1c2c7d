"""How alike samples are: correlations and principal components, from sums gathered while the genome passes.

Each pair of samples is compared on the sites that both cover, so one shallow sample costs the others nothing. The
components come from classical scaling of the pairs' mean squared differences, which for complete data is the PCA of the
sites' levels. Each pair's binomial sampling noise is first replaced by that of the median pair, as if all samples were
equally deep. Otherwise the first component would merely single out the shallowest sample.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cpgkit.core.arrays import Columns, Floats
from cpgkit.core.defaults import MIN_COVERAGE
from cpgkit.methylome.counts import Counts
from cpgkit.survey.arithmetic import ratio

MIN_SHARED_SITES = 20
COMPONENTS = 3

# A site is taken as unmethylated where the other samples have this many reads together, and at most this level.
_UNMETHYLATED_READS, _UNMETHYLATED_LEVEL = 8, 0.05
_MIN_BACKGROUND_READS = 1000
_CELLS_AT_ONCE = 60_000  # fits the processor's cache


@dataclass(frozen=True)
class Similarity:
    """Vectors run over the samples, and matrices over their pairs. NaN stands for too little data."""

    names: list[str]
    reads: Floats
    levels: Floats  # methylated reads over all reads
    background: Floats  # the level at sites that are unmethylated in the other samples
    shared: Floats  # the sites with enough reads in both
    correlation: Floats  # Pearson's, of the levels at those sites
    squared_difference: Floats  # its mean over those sites
    noise: Floats  # the part of that which the sampling of reads explains

    @property
    def distance(self) -> Floats:
        """The mean squared difference of the true levels."""
        return np.maximum(self.squared_difference - self.noise, 0)

    @cached_property
    def components(self) -> tuple[Floats, Floats]:
        """Each sample's scores, and each component's share of the variance.

        Samples are set aside, with scores of NaN, until all the others share enough sites with each other.
        """
        kept = np.arange(len(self.names))
        while (gaps := np.isnan(self.distance[np.ix_(kept, kept)]).sum(axis=1)).any():
            kept = np.delete(kept, np.lexsort((-self.reads[kept], gaps))[-1])
        scores, shares = np.full((len(self.names), COMPONENTS), np.nan), np.full(COMPONENTS, np.nan)
        if len(kept) > 1:
            pairs, apart = np.ix_(kept, kept), ~np.eye(len(kept), dtype=bool)
            noise = self.noise[pairs]
            evened = self.squared_difference[pairs] - noise + np.median(noise[apart])
            scores[kept], shares = _classical_scaling(np.where(apart, np.maximum(evened, 0), 0))
        return scores, shares

    def components_table(self) -> Columns:
        scores, shares = self.components
        table = {f"PC{number + 1}": scores[:, number] for number in range(COMPONENTS)}
        explained = {f"PC{number + 1}_share": np.full(len(scores), shares[number]) for number in range(COMPONENTS)}
        return {"sample": self.names, **table, **explained}

    def pairs_table(self) -> Columns:
        first, second = np.triu_indices(len(self.names), 1)
        return {
            "sample": [self.names[index] for index in first],
            "other": [self.names[index] for index in second],
            "correlation": self.correlation[first, second],
            "distance": np.sqrt(self.distance[first, second]),
            "sites": self.shared[first, second].astype(np.int64),
        }


class SimilaritySums:
    """Add the genome's counts piece by piece. Memory grows with the square of the samples, and not with the sites."""

    def __init__(
        self, names: Sequence[str], has_counts: Sequence[bool] | None = None, min_coverage: int = MIN_COVERAGE
    ) -> None:
        """A sample without counts has levels alone, which are taken as exact."""
        size = len(names)
        self._names = list(names)
        self._has_counts = np.ones(size, bool) if has_counts is None else np.array(has_counts)
        # A variance takes two reads.
        self._needed = np.where(self._has_counts, max(min_coverage, 2), 1)[:, None]
        self._methylated, self._reads, self._background_methylated, self._background_reads = np.zeros((4, size))
        # Row i and column j hold a sum over the sites that i shares with j.
        self._shared, self._levels, self._squares, self._products, self._variances = np.zeros((5, size, size))

    def add(self, counts: Counts) -> None:
        width = max(_CELLS_AT_ONCE // len(self._names), 1)
        for start in range(0, len(counts.keys), width):
            part = slice(start, start + width)
            self._add(counts.methylated[:, part].astype(float), counts.total[:, part].astype(float))

    def result(self) -> Similarity:
        shared = np.where(self._shared >= MIN_SHARED_SITES, self._shared, np.nan)
        means, squares, products = self._levels / shared, self._squares / shared, self._products / shared
        variances = squares - means**2
        variances[variances < 1e-12] = np.nan  # a constant, but for rounding
        enough = self._has_counts & (self._background_reads >= _MIN_BACKGROUND_READS)
        return Similarity(
            names=self._names,
            reads=np.where(self._has_counts, self._reads, np.nan),
            levels=ratio(self._methylated, self._reads),
            background=np.where(enough, ratio(self._background_methylated, self._background_reads), np.nan),
            shared=self._shared,
            correlation=np.clip((products - means * means.T) / np.sqrt(variances * variances.T), -1, 1),
            squared_difference=squares + squares.T - 2 * products,
            noise=(self._variances + self._variances.T) / shared,
        )

    def _add(self, methylated: Floats, reads: Floats) -> None:
        self._methylated += methylated.sum(axis=1)
        self._reads += reads.sum(axis=1)
        covered = (reads >= self._needed).astype(float)
        levels = covered * methylated / np.maximum(reads, 1)
        squares = levels**2
        variances = (levels - squares) / np.maximum(reads - 1, 1)
        variances[~self._has_counts] = 0
        self._shared += covered @ covered.T
        self._levels += levels @ covered.T
        self._squares += squares @ covered.T
        self._products += levels @ levels.T
        self._variances += variances @ covered.T

        others_reads = reads.sum(axis=0) - reads
        unmethylated = others_reads >= _UNMETHYLATED_READS
        unmethylated &= methylated.sum(axis=0) - methylated <= _UNMETHYLATED_LEVEL * others_reads
        unmethylated &= levels <= 0.5  # failed conversion is spread thinly, unlike a sample's own methylation
        counted = covered * unmethylated
        self._background_methylated += np.vecdot(counted, methylated)
        self._background_reads += np.vecdot(counted, reads)


def _classical_scaling(squared_distances: Floats) -> tuple[Floats, Floats]:
    size = len(squared_distances)
    centring = np.eye(size) - 1 / size
    variances, vectors = np.linalg.eigh(-0.5 * centring @ squared_distances @ centring)
    variances, vectors = np.where(variances > 1e-12, variances, 0)[::-1], vectors[:, ::-1]
    # A component's sign is arbitrary: put the first sample on the left.
    scores = vectors * np.sqrt(variances) * np.where(vectors[0] > 0, -1, 1) + 0.0
    lacking = max(COMPONENTS - size, 0)
    shares = ratio(np.pad(variances, (0, lacking)), variances.sum())
    return np.pad(scores, ((0, 0), (0, lacking)))[:, :COMPONENTS], shares[:COMPONENTS]
