"""All four estimates of the step across a boundary, from one matrix."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cpgkit.boundary.agreement import Agreement, agreement
from cpgkit.boundary.averaging import mann_whitney, naive_estimate, paired_estimate, paired_rows
from cpgkit.boundary.completion import Completion, complete, cross_validate
from cpgkit.boundary.corrected import Summary, corrected_estimate, summarise
from cpgkit.boundary.features import Terms
from cpgkit.boundary.options import CompareOptions
from cpgkit.boundary.permutation import expected_levels
from cpgkit.boundary.shape import Shape, fit_shape
from cpgkit.boundary.sides import SIDES, Side, compared_columns, split
from cpgkit.boundary.steps import Clusters, Estimate, Finding
from cpgkit.boundary.units import content_order, independent_units
from cpgkit.core import ledger
from cpgkit.core.arrays import Bools, Floats, Ints
from cpgkit.core.errors import DataError
from cpgkit.core.parallel import ordered_map
from cpgkit.methylome.region_matrix import Matrix

METHODS = ("naive", "permuted", "paired", "compare")
_COMPLETED_CELLS = 1 << 21
_LISTED_POSITIONS = 10


@dataclass(frozen=True)
class Steps:
    """What each method makes of one sample."""

    estimates: dict[str, Estimate]
    units: Ints  # each row's
    counts: Ints  # of each column's values
    profiles: dict[str, Floats]  # naive, permuted and compare
    mann_whitney_p: float
    conf_level: float

    def clusters(self, method: str) -> Clusters:
        return Clusters(self.units, self.estimates[method].rows)

    @cached_property
    def findings(self) -> dict[str, Finding]:
        return {
            method: self.clusters(method).test(estimate.step, self.conf_level, estimate.allowance).within(1)
            for method, estimate in self.estimates.items()
        }


@dataclass(frozen=True)
class Comparison:
    """Each tuple holds the upstream side, then the downstream one."""

    matrix: Matrix  # as it was given
    used: Matrix  # the rows that count, in the order of ``content_order``
    options: CompareOptions
    steps: Steps
    sides: tuple[Side, Side]
    completions: tuple[Completion, ...]
    held_out: tuple[Floats, ...]  # each observed cell's tendency in the cross-validation

    @cached_property
    def shape(self) -> Shape:
        return fit_shape(self.used, self.steps.units, self.options)

    @cached_property
    def agreements(self) -> list[Agreement]:
        """Of each side, then of both together."""
        levels = [side.levels for side in self.sides]
        return list(map(agreement, [*levels, np.concatenate(levels)], [*self.held_out, np.concatenate(self.held_out)]))

    @cached_property
    def given_sides(self) -> tuple[Side, Side]:
        """With the rows as they were given."""
        return split(self.matrix, np.concatenate([side.compared for side in self.sides]))

    def tendencies(self) -> Iterator[tuple[list[str], Floats]]:
        """The completed matrix in runs of rows, each with its regions."""
        height = max(_COMPLETED_CELLS // self.matrix.shape[1], 1)
        up, down = self.given_sides
        runs = (
            completion.tendencies(Terms(side, other, self.options), height)
            for completion, side, other in zip(self.completions, (up, down), (down, up), strict=True)
        )
        unused = ~_rows_that_count(self.matrix, self.options)
        for index, halves in enumerate(zip(*runs, strict=True)):
            rows, block = slice(index * height, (index + 1) * height), np.hstack(halves)
            block[unused[rows]] = np.nan
            yield self.matrix.regions[rows], block


def compare_sides(matrix: Matrix, options: CompareOptions, threads: int | None = 1) -> Comparison:
    require_both_sides(matrix)
    order = content_order(matrix)
    used = matrix.take(order[_rows_that_count(matrix, options)[order]])
    sides = split(used, compared_columns(used, options))
    units = independent_units(used)
    steps, completions, held_out = estimate_steps(used, sides, paired_rows(*sides), units, options, threads)
    return Comparison(matrix, used, options, steps, sides, completions, held_out)


def estimate_steps(
    matrix: Matrix, sides: tuple[Side, Side], pairs: Bools, units: Ints, options: CompareOptions, threads: int | None
) -> tuple[Steps, tuple[Completion, ...], tuple[Floats, ...]]:
    """Also each side's completion and held-out tendencies. ``pairs`` are the rows for the paired step."""

    def complete_side(index: int) -> tuple[Summary, Floats]:
        completion = complete(sides[index], sides[1 - index], options)
        held_out = cross_validate(completion, np.random.default_rng([options.seed, 0, index]))
        return summarise(completion, held_out), held_out

    summaries, held_out = zip(*ordered_map(complete_side, range(2), threads), strict=True)
    row_means = expected_levels(matrix)
    expected = [side.refilled(row_means) for side in sides]
    as_published = not options.pooled
    steps = Steps(
        estimates={
            "naive": naive_estimate(*sides, all_columns=as_published),
            "permuted": naive_estimate(*expected, all_columns=as_published),
            "paired": paired_estimate(*sides, pairs),
            "compare": corrected_estimate(matrix, summaries, options, threads),
        },
        units=units,
        counts=np.concatenate([side.column_counts for side in sides]),
        profiles={
            "naive": np.concatenate([side.column_means for side in sides]),
            "permuted": np.concatenate([side.column_means for side in expected]),
            "compare": np.concatenate([summary.profile for summary in summaries]),
        },
        mann_whitney_p=mann_whitney(*(side.row_means[pairs] for side in sides)),
        conf_level=options.conf_level,
    )
    return steps, tuple(summary.completion for summary in summaries), held_out


def require_both_sides(matrix: Matrix) -> None:
    upstream = matrix.columns < matrix.upstream_width
    for name, cells in zip(SIDES, (upstream, ~upstream), strict=True):
        if not cells.any():
            raise DataError(
                f"there is no value {name} of the boundary, so there is nothing to compare. "
                "Check that the calls cover these regions, in the same assembly."
            )


def note_counts(comparison: Comparison) -> None:
    matrix, steps = comparison.matrix, comparison.steps
    height, width = matrix.shape
    filled = int(np.count_nonzero(matrix.row_counts))
    ledger.read(None, height, f"regions by {width:,} positions, with {len(matrix.levels):,} values")
    ledger.read(None, int(steps.estimates["paired"].rows.sum()), "regions with values on both sides")
    ledger.left_out(None, height - filled, "regions without values")
    if (units := steps.clusters("naive").count) < filled:
        ledger.assumed(None, f"regions of one gene, or that overlap, count as one in the errors: {units:,} in all")
    note_columns(matrix.positions, np.concatenate([side.compared for side in comparison.sides]))


def note_columns(positions: Ints, compared: Bools) -> None:
    sparse = positions[~compared]
    listed = ", ".join(map(str, sparse[:_LISTED_POSITIONS])) + (", ..." if len(sparse) > _LISTED_POSITIONS else "")
    ledger.left_out(None, len(sparse), f"positions with too few values: {listed}")


def _rows_that_count(matrix: Matrix, options: CompareOptions) -> Bools:
    """The paper also completes rows without any value. Those guesses dilute a true step and add a false one."""
    return matrix.row_counts > 0 if options.pooled else np.ones(matrix.shape[0], bool)
