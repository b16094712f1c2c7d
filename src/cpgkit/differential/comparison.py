"""Groups of samples compared along the whole genome: the scan, and then what passes the false discovery rate."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from cpgkit.core.arrays import Floats, Ints, joined_columns
from cpgkit.core.errors import DataError
from cpgkit.core.parallel import ordered_map
from cpgkit.differential.decoys import decoy_groups
from cpgkit.differential.discovery import QValues, ScoreTally, by_chance, by_decoys, gate
from cpgkit.differential.genes import GeneSums, TestedGenes
from cpgkit.differential.landscape import Landscape
from cpgkit.differential.linear import LinearModel, largest_change
from cpgkit.differential.noise import learn_noise
from cpgkit.differential.options import DiffOptions
from cpgkit.differential.pieces import TrainingSample, in_every_group, pieces
from cpgkit.differential.regions import CalledRegions, grow_regions
from cpgkit.differential.scan import LOWEST_WINDOW_SCORE, SITE_TAIL, Scanned, Scanner, Seeds, TestedSites
from cpgkit.differential.shift import Shift
from cpgkit.methylome.counts import Counts
from cpgkit.methylome.design import Design
from cpgkit.methylome.spool import Spool, Stored

#: Two kin in one group share C-to-T variants, which fewer decoys may miss. The false sites to expect are then those
#: that the decoys or the p-values say, whichever are more, times a margin.
_ENOUGH_DECOYS = 5
_MARGIN_FOR_KIN = 3
_NO_SHARED_SITES = (
    "no site has reads in every group, so nothing can be compared. "
    "Check that all samples were mapped to one genome, and what was excluded."
)

Found = TypeVar("Found", TestedSites, CalledRegions, TestedGenes)


@dataclass(frozen=True)
class Rated(Generic[Found]):
    found: Found
    q_values: Floats


@dataclass(frozen=True)
class Differences:
    sites: list[Rated[TestedSites]]  # in pieces: those that pass or, with ``all_sites``, all
    regions: Rated[CalledRegions]  # those that pass
    genes: Rated[TestedGenes] | None
    landscape: Landscape
    shift: Shift
    likelier_groups: Ints  # the samples' own, unless their labels look wrong
    decoys: int


def compare_groups(
    tables: Iterable[Counts],
    training: TrainingSample,
    design: Design,
    options: DiffOptions,
    genes: tuple[Ints, Ints] | None = None,
    threads: int | None = 1,
) -> Differences:
    """``training`` has seen the same ``tables``. ``genes`` are the keys of their starts and ends."""
    if not training.sites:
        raise DataError(_NO_SHARED_SITES)
    decoys = decoy_groups(design, options.seed)
    model = LinearModel(design, decoys)
    noise = learn_noise(training.counts, design, model, options.max_gap)
    scanner = Scanner(design, model, noise, options)
    gene_sums = GeneSums(*genes, scanner) if genes else None
    usable = (table.take(np.flatnonzero(in_every_group(table, design))) for table in tables)
    with closing(Spool()) as spool:
        genome = _ScannedGenome(spool, options, Landscape(len(design.levels), training.sites))
        for piece in ordered_map(scanner, pieces(usable, options.max_gap), threads):
            genome.add(piece)
            if gene_sums:
                gene_sums.add(piece)
        if not genome.landscape.sites:
            raise DataError(_NO_SHARED_SITES)
        sites, regions, rated_genes = _rated(genome, gene_sums.test() if gene_sums else None, len(decoys), options)
    return Differences(sites, regions, rated_genes, genome.landscape, noise.shift, noise.likelier_groups, len(decoys))


def _rated(
    genome: "_ScannedGenome", genes: TestedGenes | None, decoys: int, options: DiffOptions
) -> tuple[list[Rated[TestedSites]], Rated[CalledRegions], Rated[TestedGenes] | None]:
    false_sites, false_regions = genome.expected_by_chance(decoys)
    regions = genome.regions(QValues(genome.seeds, false_regions))
    rates = {
        "sites": QValues(genome.sites, false_sites),
        "regions": QValues(ScoreTally().add(regions.scores), false_regions),  # again: joined windows are fewer calls
    }
    if genes:
        rates["genes"] = QValues(ScoreTally().add(_scores_if_large(genes, options)[genes.sites > 0]), genes.expected)
    gate(rates.values())

    regions = regions.take(np.flatnonzero(rates["regions"](regions.scores) <= options.fdr))
    return (
        [_rated_sites(piece.sites, rates["sites"], options) for piece in genome.pieces()],
        Rated(regions, rates["regions"](regions.scores)),
        Rated(genes, np.where(genes.sites > 0, rates["genes"](_scores_if_large(genes, options)), np.nan))
        if genes
        else None,
    )


def _scores_if_large(found: TestedSites | CalledRegions | TestedGenes, options: DiffOptions) -> Floats:
    """The scores, but 0 for a change that is too small to count."""
    return np.where(np.abs(largest_change(found.levels)[1]) >= options.min_difference, found.scores, 0)


def _rated_sites(sites: TestedSites, rate: QValues, options: DiffOptions) -> Rated[TestedSites]:
    q_values = rate(_scores_if_large(sites, options))
    if options.all_sites:
        return Rated(sites, q_values)
    passing = np.flatnonzero(q_values <= options.fdr)
    return Rated(sites.take(passing), q_values[passing])


class _Piece(NamedTuple):
    sites: TestedSites
    seeds: Seeds


@dataclass
class _ScannedGenome:
    """No q-value is known before the scan ends. Until then the scores are tallied, and the sites wait in a file."""

    spool: Spool
    options: DiffOptions
    landscape: Landscape
    sites: ScoreTally = field(default_factory=ScoreTally)
    seeds: ScoreTally = field(default_factory=ScoreTally)
    _decoy_sites: ScoreTally = field(default_factory=ScoreTally)
    _decoy_seeds: ScoreTally = field(default_factory=ScoreTally)
    _window_tests: float = 0
    _stored: list[tuple[list[Stored], Seeds]] = field(default_factory=list)

    def add(self, piece: Scanned) -> None:
        if len(piece.sites.keys):
            self.sites.add(_scores_if_large(piece.sites, self.options))
            self.seeds.add(piece.seeds.scores)
            self._decoy_sites.add(piece.decoy_site_scores)
            self._decoy_seeds.add(piece.decoy_seed_scores)
            self._window_tests += piece.window_tests
            self.landscape.add(piece.sites)
            self._stored.append((self.spool.put(field.ravel() for field in piece.sites), piece.seeds))

    def expected_by_chance(self, decoys: int) -> tuple[Floats, Floats]:
        """False sites and false regions. Without decoys, every window counts as a test of its own."""
        if not decoys:
            return by_chance(self.landscape.sites), by_chance(self._window_tests)
        sites = by_decoys(self._decoy_sites, decoys, -np.log(SITE_TAIL), self.landscape.sites)
        if decoys < _ENOUGH_DECOYS:
            sites = _MARGIN_FOR_KIN * np.maximum(sites, by_chance(self.landscape.sites))
        return sites, by_decoys(self._decoy_seeds, decoys, LOWEST_WINDOW_SCORE, self._window_tests)

    def pieces(self) -> Iterator[_Piece]:
        for stored, seeds in self._stored:
            sites = TestedSites(*map(self.spool.get, stored))
            yield _Piece(sites._replace(levels=sites.levels.reshape(-1, len(sites.keys))), seeds)

    def regions(self, rate: QValues) -> CalledRegions:
        grown: list[CalledRegions] = []
        for sites, seeds in self._whole_clusters():
            passing = seeds.take(np.flatnonzero(rate(seeds.scores) <= self.options.fdr))
            if len(passing.scores) or not grown:
                grown.append(grow_regions(sites, passing, self.options.max_gap))
        regions = CalledRegions(*joined_columns(grown))
        return regions.take(np.flatnonzero(_scores_if_large(regions, self.options)))

    def _whole_clusters(self) -> Iterator[_Piece]:
        """Pieces that were cut between close sites are put together again, so that a region can span the cut."""
        held: list[_Piece] = []
        for piece in self.pieces():
            if held and piece.sites.keys[0] - held[-1].sites.keys[-1] > self.options.max_gap:
                yield _joined(held)
                held = []
            held.append(piece)
        yield _joined(held)


def _joined(parts: list[_Piece]) -> _Piece:
    offsets = np.cumsum([0, *(len(part.sites.keys) for part in parts[:-1])])
    seeds = [(seeds.starts + at, seeds.ends + at, seeds.scores) for (_, seeds), at in zip(parts, offsets, strict=True)]
    return _Piece(TestedSites(*joined_columns(part.sites for part in parts)), Seeds(*joined_columns(seeds)))
