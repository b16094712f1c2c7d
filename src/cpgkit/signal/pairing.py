"""Pair a sample's sites with a reference's, filter them, and make the table of divergences.

The coverage ceiling and the priors depend on all the sites, so the paired sites are set aside and read three times:
to tally coverage, to tally levels, and to compute the table.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np
import polars as pl

from cpgkit.core import ledger
from cpgkit.core.arrays import Bools, Floats, Ints
from cpgkit.core.coordinates import position_of, sequence_of
from cpgkit.core.errors import DataError, blaming
from cpgkit.core.frequencies import Frequencies
from cpgkit.core.parallel import ordered_map
from cpgkit.methylome.sites import Sites
from cpgkit.methylome.spool import Spool, Stored
from cpgkit.methylome.store import Methylome, StoredSample
from cpgkit.signal.divergences import Prior, divergences, paired, pool
from cpgkit.signal.options import DivergenceOptions
from cpgkit.signal.prior import fit_prior, smoothed_levels
from cpgkit.signal.provenance import USE_DIFF

_STRANDS = pl.Series(["-", ".", "+"], dtype=pl.Enum(["-", ".", "+"]))


def divergence_blocks(methylome: Methylome, options: DivergenceOptions, threads: int | None) -> Iterator[pl.DataFrame]:
    """The last of the methylome's samples is compared with the pool of the others."""
    with closing(Spool()) as spool:
        pairs = _Pairs(spool, options, threads)
        pairs.read(methylome)
        priors = pairs.priors()
        names = pl.Series(methylome.index.names, dtype=pl.String)

        def table(stored: StoredPair) -> pl.DataFrame:
            sides = pairs.below_ceiling(stored)
            keys, strands = sides[0].keys, np.sign(sides[0].strands + sides[1].strands)
            columns = {
                "chrom": names.gather(sequence_of(keys)),
                "pos": position_of(keys) + 1,
                "strand": _STRANDS.gather(strands + 1),
            }
            for number, (side, counted) in enumerate(zip(sides, pairs.counted, strict=True), 1):
                for letter, reads in (("c", side.methylated), ("t", side.total - side.methylated)):
                    columns[f"{letter}{number}"] = reads if counted else np.full(len(keys), np.nan)
            return pl.DataFrame(columns | divergences(sides[0], sides[1], priors, weighted=all(pairs.counted)))

        undefined = 0
        for block in ordered_map(table, pairs.stored, threads):
            undefined += int(block["jdiv"].is_nan().sum())
            yield block
        if undefined:
            ledger.assumed(None, f"jdiv is missing at {undefined:,} sites, where a level of 0 or 1 makes it infinite")


def _have_same_reads(first: Sites, second: Sites) -> bool:
    return all(np.array_equal(getattr(first, part), getattr(second, part)) for part in ("keys", "total", "methylated"))


class StoredPair(NamedTuple):
    """The same sites of one range of the genome, on either side."""

    reference: list[Stored]
    sample: list[Stored]


class _Pairs:
    """The sites that the reference and the sample share, on their way through the filters."""

    def __init__(self, spool: Spool, options: DivergenceOptions, threads: int | None) -> None:
        self._spool, self._options, self._threads = spool, options, threads
        self._removed: Counter[str] = Counter()
        self._sides: list[StoredSample] = []
        self._ceilings = [np.inf, np.inf]
        self.stored: list[StoredPair] = []

    @property
    def counted(self) -> list[bool]:
        return [file.has_counts for file in self._sides]

    def read(self, methylome: Methylome) -> None:
        self._sides = [methylome.samples[0], methylome.samples[-1]]
        coverages = Frequencies(), Frequencies()
        is_copy = np.ones(len(methylome.samples) - 1, bool)
        for *references, sample in methylome.by_range():
            is_copy &= [_have_same_reads(reference, sample) for reference in references]
            reference = pool(references, self._options.pool, has_counts=self.counted[0])
            sides = paired(reference, sample)
            self._removed["in the reference only"] += len(reference.keys) - len(sides[0].keys)
            self._removed["in the sample only"] += len(sample.keys) - len(sides[0].keys)
            for tally, side in zip(coverages, sides, strict=True):
                tally.add(*np.unique(side.total, return_counts=True))
            kept = np.flatnonzero(self._deep_enough(sides))
            self.stored.append(StoredPair(*(self._spool.put(side.take(kept)) for side in sides)))
        if not len(coverages[0].values):
            both = " and ".join(side.source for side in self._sides)
            raise DataError(f"{both} share no site. Check their formats and assembly.")
        if is_copy.any():
            self._report_copy(methylome.samples[int(is_copy.argmax())], alone=len(is_copy) == 1)
        self._ceilings = [
            tally.quantile(self._options.percentile) if counted else np.inf
            for tally, counted in zip(coverages, self.counted, strict=True)
        ]

    def below_ceiling(self, stored: StoredPair) -> list[Sites]:
        sides = [self._spool.sites(side) for side in stored]
        kept = (sides[0].total <= self._ceilings[0]) & (sides[1].total <= self._ceilings[1])
        return sides if kept.all() else [side.take(kept) for side in sides]

    def priors(self) -> list[Prior]:
        """Also reports the filters, whose counts are complete only now."""
        bayesian = all(self.counted) and not self._options.plain_levels

        def levels(stored: StoredPair) -> tuple[int, list[tuple[Floats, Ints]]]:
            sides = self.below_ceiling(stored)
            smoothed = (smoothed_levels(side.methylated, side.total) for side in sides if bayesian)
            return len(sides[0].keys), [np.unique(values, return_counts=True) for values in smoothed]

        tallies, kept = (Frequencies(), Frequencies()), 0
        for count, found in ordered_map(levels, self.stored, self._threads):
            kept += count
            for tally, (values, counts) in zip(tallies, found, strict=False):
                tally.add(values, counts)
        if any(self.counted):
            reason = "above the coverage ceiling (reference {:g}, sample {:g} reads)".format(*self._ceilings)
            self._removed[reason] = sum(stored.reference[0].length for stored in self.stored) - kept
        removed = "".join(f"\n  {count:,} removed: {reason}" for reason, count in self._removed.items())
        if not kept:
            raise DataError(f"no site passes the filters. Lower --min-coverage or --min-methylated.{removed}")
        for reason, count in self._removed.items():
            ledger.left_out(None, count, f"sites: {reason}")
        ledger.read(None, kept, "sites that pass the filters")
        if not bayesian:
            return [(0, 0), (0, 0)]
        priors = []
        for file, tally in zip(self._sides, tallies, strict=True):
            with blaming(file.source):
                priors.append(fit_prior(tally))
            ledger.assumed(file.source, "the prior of its levels is Beta({:.4g}, {:.4g})".format(*priors[-1]))
        return priors

    def _report_copy(self, reference: StoredSample, *, alone: bool) -> None:
        """dmp can tell from its table that a sample is part of a sum, and refuses it. A mean or median hides that."""
        cause = f"this sample is in its own reference, as {reference.source}"
        if not alone and not (self._options.pool == "sum" and all(self.counted)):
            raise DataError(f"{cause}, which hides its noise. {USE_DIFF}", self._sides[1].source)
        ledger.warn(self._sides[1].source, f"{cause}, so 'cpgkit dmp' will refuse it. {USE_DIFF.removesuffix('.')}")

    def _deep_enough(self, sides: tuple[Sites, Sites]) -> Bools:
        options = self._options
        counted = [side for side, has_counts in zip(sides, self.counted, strict=True) if has_counts]
        filters = {}
        if counted:
            filters[f"under {options.min_coverage} reads"] = np.all(
                [side.total >= options.min_coverage for side in counted], 0
            )
        if len(counted) == 2:
            methylated = np.maximum(sides[0].methylated, sides[1].methylated) >= options.min_methylated
            filters[f"under {options.min_methylated} methylated reads in both"] = methylated
        kept = np.ones(len(sides[0].keys), bool)
        for reason, passes in filters.items():
            self._removed[reason] += int(np.count_nonzero(kept & ~passes))
            kept &= passes
        return kept
