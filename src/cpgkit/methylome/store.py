"""The sites of any number of samples, merged in genome order.

This is an external merge sort. Each sample is read once, alone, into sorted runs in one temporary file. Ranges of the
genome are then gathered from all samples at a time, so neither memory nor the number of open files grows with the data.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import compress
from typing import NamedTuple, Protocol, Self

import numpy as np

from cpgkit.core import ledger
from cpgkit.core.arrays import Bools
from cpgkit.core.coordinates import SequenceIndex, position_of, sequence_of
from cpgkit.core.errors import DataError
from cpgkit.core.intervals import Cover
from cpgkit.methylome.counts import Counts, aligned
from cpgkit.methylome.sites import CONTEXT_NAMES, ConflictingRows, Sites, distinct_sites, joined, no_sites, summed
from cpgkit.methylome.spool import SortedRuns, Spool, key_ranges


class Strands(Enum):
    """Whether a site stands for the cytosines of both strands. Where a file does not say, its spacing may suggest."""

    MERGED = auto()
    SEEM_MERGED = auto()
    SEEM_APART = auto()
    APART = auto()


class FileFacts(NamedTuple):
    """What is known of a sample only once all of it has been read."""

    mentioned: Bools  # by sequence number, whether any site lies on it
    strands: Strands = Strands.APART
    context: str | None = None  # of all its sites, if they came without
    level_scale: int = 1  # what levels without counts are yet to be divided by
    scale_is_sure: bool = True


class Calls(Protocol):
    """A source of one sample's sites."""

    @property
    def name(self) -> str: ...

    @property
    def has_counts(self) -> bool: ...

    @property
    def facts(self) -> FileFacts: ...

    def blocks(self) -> Iterator[Sites]:
        """The sites that have reads, in any order."""


@dataclass(frozen=True)
class StoredSample:
    name: str
    source: str  # its file, for messages
    has_counts: bool
    facts: FileFacts
    runs: SortedRuns

    @property
    def merged(self) -> bool:
        return self.facts.strands is Strands.MERGED

    def between(self, low: int, high: int) -> Sites:
        sites = joined(self.runs.between(low, high) or [no_sites()])
        if self.merged:
            sites = sites._replace(strands=np.zeros_like(sites.strands))
        if context := self.facts.context:
            sites = sites._replace(contexts=np.full_like(sites.contexts, CONTEXT_NAMES.index(context)))
        if not self.has_counts:
            sites = sites._replace(methylated=np.minimum(sites.methylated / self.facts.level_scale, 1))
        return sites


class Methylome:
    """Add the samples, then go through them as often as needed. Closing frees the temporary file."""

    def __init__(self, index: SequenceIndex) -> None:
        self.index = index
        self.samples: list[StoredSample] = []
        self._spool = Spool()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._spool.close()

    def add(self, name: str, calls: Calls, within: Cover | None = None) -> StoredSample:
        """Only the sites ``within`` are kept."""
        self.samples.append(self.stored(name, calls, within))
        return self.samples[-1]

    def stored(self, name: str, calls: Calls, within: Cover | None = None) -> StoredSample:
        """The same, for a sample that may yet be left out of ``samples``."""
        blocks = calls.blocks()
        if within:
            ordered = (joined([block]) for block in blocks)  # sorted keys are much quicker to look up
            blocks = (block.take(within.overlaps(block.keys, block.keys + 1)) for block in ordered)
        runs = SortedRuns(self._spool, blocks)
        if not runs.ascending:
            runs = SortedRuns(self._spool, self._each_once(runs, calls.name))
        return StoredSample(name, calls.name, calls.has_counts, calls.facts, runs)

    def sequences(self, samples: Sequence[StoredSample] | None = None) -> list[str]:
        """Those on which these samples have any site, also outside the regions that were kept."""
        mentioned = np.zeros(len(self.index), bool)
        for sample in samples or self.samples:
            mentioned[: len(sample.facts.mentioned)] |= sample.facts.mentioned
        return list(compress(self.index.names, mentioned))

    def by_range(self, samples: Sequence[StoredSample] | None = None) -> Iterator[list[Sites]]:
        """For one range of the genome after another, each sample's sorted sites."""
        samples = samples or self.samples
        for low, high in key_ranges([sample.runs for sample in samples]):
            yield [sample.between(low, high) for sample in samples]

    def counts(self, samples: Sequence[StoredSample] | None = None) -> Iterator[Counts]:
        """Tables of samples by sites, in genome order. A site that any of the samples covers is in one of them."""
        for sites in self.by_range(samples):
            yield from aligned(sites)

    def pooled(self, samples: Sequence[StoredSample] | None = None) -> Sites:
        """The samples' reads added up, all in memory."""
        return joined([summed(joined(sites)) for sites in self.by_range(samples)])

    def _each_once(self, runs: SortedRuns, source: str) -> Iterator[Sites]:
        repeated = 0
        for low, high in key_ranges([runs]):
            try:
                sites, repeats = distinct_sites(runs.between(low, high))
            except ConflictingRows as conflict:
                site = f"{self.index.names[sequence_of(conflict.key)]}:{position_of(conflict.key) + 1}"
                raise DataError(
                    f"the site {site} is listed twice, with different values. "
                    "Keep one row or, if replicates were joined, give them as separate files.",
                    source,
                ) from None
            repeated += repeats
            yield sites
        ledger.left_out(source, repeated, "row(s) that repeat another exactly")
