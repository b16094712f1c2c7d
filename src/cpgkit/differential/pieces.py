"""The genome as it passes: in pieces that are scanned one by one, and as a sample from which the noise is learnt."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from cpgkit.core.arrays import Bools, joined_columns
from cpgkit.methylome.counts import Counts
from cpgkit.methylome.design import Design

PIECE_SITES = 32_768  # smaller ones leave threads waiting for the interpreter, and larger ones outgrow the cache
_PIECE_CELLS = 1_600_000  # samples times sites, which bounds the memory
_TRAINING_RUN = 256  # neighbouring sites
_TRAINING_SITES = 160_000
_TRAINING_CELLS = 4_000_000


def in_every_group(counts: Counts, design: Design) -> Bools:
    """The sites at which some sample of each group has reads."""
    covered = counts.total > 0
    return np.logical_and.reduce([covered[design.groups == group].any(axis=0) for group in range(len(design.levels))])


def pieces(tables: Iterable[Counts], max_gap: int) -> Iterator[Counts]:
    """Cut at gaps that no region spans. Only where the sites are dense for a whole piece is it cut between them."""
    held: Counts | None = None
    for table in tables:
        held = table if held is None else _joined([held, table])
        size = min(PIECE_SITES, _PIECE_CELLS // len(held.total))
        while len(held.keys) > size:
            gaps = np.flatnonzero(np.diff(held.keys[: size + 1]) > max_gap)
            cut = int(gaps[-1]) + 1 if len(gaps) else size
            yield held.take(slice(cut))
            held = held.take(slice(cut, None))
    if held is not None and len(held.keys):
        yield held


class TrainingSample:
    """Runs of sites spread evenly over a genome of unknown size: whenever they are too many, every other one goes."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._most = min(_TRAINING_SITES, _TRAINING_CELLS // len(design.names))
        self._parts: list[tuple[np.ndarray, Counts]] = []  # each site's run, and the sites
        self._every = 1
        self.sites = 0  # all that were seen in every group

    def add(self, counts: Counts) -> None:
        usable = np.flatnonzero(in_every_group(counts, self._design))
        runs = (self.sites + np.arange(len(usable))) // _TRAINING_RUN
        self.sites += len(usable)
        while self.sites > self._most * self._every:
            self._every *= 2
            kept = [(runs % self._every == 0, runs, part) for runs, part in self._parts]
            self._parts = [(runs[which], part.take(which)) for which, runs, part in kept]
        chosen = runs % self._every == 0
        self._parts.append((runs[chosen], counts.take(usable[chosen])))

    @property
    def counts(self) -> Counts:
        return _joined([part for _, part in self._parts])


def _joined(tables: Sequence[Counts]) -> Counts:
    return Counts(*joined_columns(tables))
