"""Genes, or any other given regions: each is tested as a whole, as a window is."""

from typing import NamedTuple

import numpy as np

from cpgkit.core.arrays import Floats, Ints
from cpgkit.differential.discovery import ScoreTally, by_chance, by_decoys
from cpgkit.differential.regions import level_summands, mean_levels
from cpgkit.differential.scan import Scanned, Scanner
from cpgkit.differential.stretches import from_sums
from cpgkit.methylome.regions import RegionTotals

_DECOY_TAIL = 0.05


class TestedGenes(NamedTuple):
    """Where no site was tested, the levels and the score are NaN."""

    sites: Ints
    levels: Floats  # groups by genes
    scores: Floats
    expected: Floats  # false calls, as the module discovery tabulates them


class GeneSums:
    def __init__(self, starts: Ints, ends: Ints, scanner: Scanner) -> None:
        self._scanner, self._groups = scanner, len(scanner.design.levels)
        self._starts, self._ends = starts, ends
        self._totals: RegionTotals | None = None

    def add(self, piece: Scanned) -> None:
        sites = piece.sites
        rows = np.vstack([np.ones_like(sites.information), level_summands(sites), piece.summands])
        self._totals = self._totals or RegionTotals(self._starts, self._ends, rows.shape[:1])
        self._totals.add(sites.keys, rows)

    def test(self) -> TestedGenes:
        assert self._totals
        scanner, (counts, level_sums, sums) = self._scanner, np.split(self._totals.totals, [1, self._groups + 2])
        sites = counts[0].round().astype(np.int64)
        tested = np.flatnonzero(sites)
        levels, scores = np.full((self._groups, len(sites)), np.nan), np.full(len(sites), np.nan)
        levels[:, tested] = mean_levels(level_sums[:, tested])
        genes, decoys = from_sums(sums[:, tested]), ScoreTally()
        for members, prior in scanner.noise.of_genes(genes, sites[tested], scanner.design):
            scores[tested[members]], decoy_tests = scanner.test_each(genes.take(members), prior, _DECOY_TAIL)
            decoys.add(decoy_tests.score)
        # Genes may be few, and their decoys' tail is then unsure. So it may only add to what the p-values say.
        expected = by_chance(len(tested))
        if count := scanner.model.labellings - 1:
            expected = np.maximum(expected, by_decoys(decoys, count, -np.log(_DECOY_TAIL), len(tested)))
        return TestedGenes(sites, levels, scores, expected)
