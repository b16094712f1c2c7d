"""One piece of the genome: its sites' tests, and its best windows under each labelling."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cpgkit.core.arrays import Bools, Floats, Ints, joined_columns, ranges, take_columns
from cpgkit.differential.linear import LinearModel, group_levels, largest_change
from cpgkit.differential.moderated import SMALLEST_P, Tests, moderated_tests
from cpgkit.differential.noise import Noise
from cpgkit.differential.options import DiffOptions
from cpgkit.differential.sampling import sampling_p_values
from cpgkit.differential.stretches import RunningSums, Stretches, cluster_edges, single_sites, summands, windows
from cpgkit.differential.variance import Prior
from cpgkit.methylome.counts import Counts
from cpgkit.methylome.design import Design

#: Decoys' sites are tallied up to this p-value.
SITE_TAIL = 0.005
#: No window that scores less can become a region.
LOWEST_WINDOW_SCORE = 6.5


class TestedSites(NamedTuple):
    keys: Ints
    strands: Ints
    levels: Floats  # groups by sites
    information: Floats  # about the groups' difference, in reads
    scores: Floats  # -ln p

    def take(self, which: Ints | slice) -> "TestedSites":
        return TestedSites._make(take_columns(field, which) for field in self)


class Seeds(NamedTuple):
    """Windows that do not overlap, from which regions grow."""

    starts: Ints  # as places among the tested sites
    ends: Ints
    scores: Floats

    def take(self, which: Ints | Bools) -> "Seeds":
        return Seeds._make(field[which] for field in self)


class Scanned(NamedTuple):
    sites: TestedSites
    seeds: Seeds
    decoy_site_scores: Floats
    decoy_seed_scores: Floats
    window_tests: float  # the sum of the windows' weights
    summands: Floats  # of the sites, for genes


@dataclass(frozen=True)
class Scanner:
    design: Design
    model: LinearModel  # with the decoys
    noise: Noise
    options: DiffOptions

    @cached_property
    def _true_model(self) -> LinearModel:
        return LinearModel(self.design)

    def __call__(self, counts: Counts) -> Scanned:
        sites = single_sites(counts, self.noise.dispersion)
        fit = self._true_model.fit(sites.values, sites.weights)
        levels = group_levels(sites.level, fit.effects[:, 0], fit.group_weights[:, 0] / fit.weight)
        information = fit.information[:, 0].mean(axis=0)
        if not fit.estimable.all():  # no pair is complete, say
            kept = np.flatnonzero(fit.estimable[0])
            counts, sites, levels, information = counts.take(kept), sites.take(kept), levels[:, kept], information[kept]
        scores, decoy_scores = self._test_sites(counts)
        tested = TestedSites(counts.keys, counts.strands, levels, information, scores)
        # Offsets are too small to matter at one site, but add up over many.
        rows = summands(self.noise.shift.removed_from(sites))
        labellings, seeds, window_tests = self._best_windows(counts.keys, RunningSums(rows))
        true, decoys = seeds.take(labellings == 0), seeds.take(labellings > 0)
        return Scanned(tested, true, decoy_scores, _unexplained(decoys, true, len(scores)), window_tests, rows)

    def test_each(self, stretches: Stretches, prior: Prior, tail: float) -> tuple[Floats, Tests]:
        """Every stretch's score, which is 0 if it cannot be tested, and the decoys' up to the p-value ``tail``."""
        tests = moderated_tests(stretches, self.model, prior, tail, inflation=self.noise.inflation, every_true=True)
        true, decoys = tests.true_and_decoys()
        scores = np.zeros(len(stretches.level), np.float32)
        scores[true.stretch] = true.score
        return scores, self._large_enough(decoys)

    def _large_enough(self, tests: Tests) -> Tests:
        """Decoys meet the same condition as our calls, so that the false discovery rate holds for what is listed."""
        if not self.options.min_difference:
            return tests
        return tests.take(np.flatnonzero(np.abs(largest_change(tests.levels)[1]) >= self.options.min_difference))

    def _test_sites(self, counts: Counts) -> tuple[Floats, Floats]:
        if not self.design.residual_df:
            (first, second), (first_total, second_total) = counts.methylated, counts.total
            p_values = sampling_p_values(first, first_total, second, second_total)
            return -np.log(np.maximum(p_values, SMALLEST_P)).astype(np.float32), np.empty(0)
        sites = single_sites(counts, self.noise.of_sites.dispersion)
        by_reads = sites._replace(weights=counts.total.astype(np.float32))  # the test damps them itself
        scores, decoys = self.test_each(by_reads, self.noise.of_sites, SITE_TAIL)
        return scores, decoys.score[decoys.score > scores[decoys.stretch]]  # else the true change has leaked in

    def _best_windows(self, keys: Ints, sums: RunningSums) -> tuple[Ints, Seeds, float]:
        """A window's score is -ln(p / weight), as in a weighted Bonferroni test.

        Long windows weigh more, since fewer of them are independent. But only by the root of their size, because the
        same p-value means a smaller change in them.
        """
        found, window_tests = [], 0.0
        for size, starts, ends in windows(cluster_edges(keys, self.options.max_gap)):
            weight = np.sqrt(size)
            largest_p = weight * np.exp(-LOWEST_WINDOW_SCORE)
            stretches, prior = sums.between(starts, ends), self.noise.of_windows[size]
            tests = moderated_tests(stretches, self.model, prior, largest_p, inflation=self.noise.inflation)
            tests = self._large_enough(tests.take(np.flatnonzero(tests.score >= -np.log(largest_p))))
            found.append((tests.labelling, starts[tests.stretch], ends[tests.stretch], tests.score + np.log(weight)))
            window_tests += weight * len(starts)
        labellings, starts, ends, scores = joined_columns(found)
        apart = labellings * len(keys)  # so that only windows of one labelling compete
        best = best_without_overlap(starts + apart, ends + apart, scores)
        return labellings[best], Seeds(starts[best], ends[best], scores[best]), window_tests


def _unexplained(decoys: Seeds, true: Seeds, sites: int) -> Floats:
    """The scores of the decoys' windows, less those that overlap a better true one, whose change has leaked in."""
    true_scores, lengths = np.zeros(sites), true.ends - true.starts
    true_scores[ranges(true.starts, lengths)] = np.repeat(true.scores, lengths)
    lengths = decoys.ends - decoys.starts
    overlapped = np.maximum.reduceat(true_scores[ranges(decoys.starts, lengths)], np.cumsum(lengths) - lengths)
    return decoys.scores[decoys.scores > overlapped]


def best_without_overlap(starts: Ints, ends: Ints, scores: Floats) -> Ints:
    """The greedy choice, best first. Each round takes at once all intervals that no better one overlaps."""
    left = np.argsort(-scores, stable=True)
    chosen = [left[:0]]
    while len(left):
        lengths = ends[left] - starts[left]
        places, firsts = ranges(starts[left], lengths), np.cumsum(lengths) - lengths
        ranks = np.arange(len(left), dtype=np.int32)
        best_here = np.full(places.max() + 1, len(left), np.int32)
        np.minimum.at(best_here, places, np.repeat(ranks, lengths))
        rivals = best_here[places]
        wins = np.minimum.reduceat(rivals, firsts) == ranks
        chosen.append(left[wins])
        left = left[~np.logical_or.reduceat(wins[rivals], firsts)]
    best = np.concatenate(chosen)
    return best[np.argsort(starts[best])]
