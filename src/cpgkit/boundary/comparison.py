"""All four estimates of the step across a boundary, from one matrix."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cpgkit.boundary.agreement import Agreement, agreement
from cpgkit.boundary.completion import Completion, Summary, complete, cross_validate
from cpgkit.boundary.corrected import corrected_step
from cpgkit.boundary.options import CompareOptions
from cpgkit.boundary.permutation import expected_levels
from cpgkit.boundary.sides import Side, split
from cpgkit.boundary.steps import Step, mann_whitney, naive_step, paired_means, paired_step
from cpgkit.core import ledger
from cpgkit.core.arrays import Floats
from cpgkit.core.errors import DataError
from cpgkit.core.parallel import ordered_map
from cpgkit.methylome.region_matrix import Matrix

SIDES = ("upstream", "downstream")
_COMPLETED_CELLS = 1 << 21
_LISTED_POSITIONS = 10


@dataclass(frozen=True)
class Comparison:
    """Each tuple holds the upstream side, then the downstream one."""

    matrix: Matrix
    options: CompareOptions
    sides: tuple[Side, ...]
    completions: tuple[Completion, ...]
    held_out: tuple[Floats, ...]  # each observed cell's tendency in the cross-validation
    agreements: tuple[Agreement, ...]
    agreement: Agreement  # of both sides together
    steps: dict[str, Step]  # naive, permuted, paired and compare
    profiles: dict[str, Floats]  # naive, permuted and compare
    mann_whitney_p: float
    completion_bias: float  # COMPARE's step on permuted rows

    def tendencies(self) -> Iterator[tuple[list[str], Floats]]:
        """The completed matrix in runs of rows, each with its regions."""
        height = max(_COMPLETED_CELLS // self.matrix.shape[1], 1)
        for index, halves in enumerate(zip(*(each.tendencies(height) for each in self.completions), strict=True)):
            yield self.matrix.regions[index * height : (index + 1) * height], np.hstack(halves)


def compare_sides(matrix: Matrix, options: CompareOptions, threads: int | None = 1) -> Comparison:
    sides = split(matrix)
    for name, side in zip(SIDES, sides, strict=True):
        if not len(side.levels):
            raise DataError(
                f"there is no value {name} of the boundary, so there is nothing to compare. "
                "Check that the calls cover these regions, in the same assembly."
            )

    def complete_side(index: int) -> tuple[Summary, Floats]:
        completion = complete(sides[index], options)
        return completion.summarise(), cross_validate(completion, np.random.default_rng([options.seed, 0, index]))

    summaries, held_out = zip(*ordered_map(complete_side, range(2), threads), strict=True)
    corrected, bias = corrected_step(matrix, summaries, held_out, options, threads)
    row_means = expected_levels(matrix)
    expected, pairs = (sides[0].refilled(row_means), sides[1].refilled(row_means)), paired_means(*sides)
    levels = [side.levels for side in sides]
    return Comparison(
        matrix=matrix,
        options=options,
        sides=sides,
        completions=tuple(summary.completion for summary in summaries),
        held_out=held_out,
        agreements=tuple(map(agreement, levels, held_out)),
        agreement=agreement(np.concatenate(levels), np.concatenate(held_out)),
        steps={
            "naive": naive_step(*sides, options.conf_level),
            "permuted": naive_step(*expected, options.conf_level),
            "paired": paired_step(*pairs, options.conf_level),
            "compare": corrected,
        },
        profiles={
            "naive": np.concatenate([side.column_means for side in sides]),
            "permuted": np.concatenate([side.column_means for side in expected]),
            "compare": np.concatenate([summary.profile for summary in summaries]),
        },
        mann_whitney_p=mann_whitney(*pairs),
        completion_bias=bias,
    )


def note_counts(comparison: Comparison) -> None:
    matrix, steps = comparison.matrix, comparison.steps
    height, width = matrix.shape
    ledger.read(None, height, f"regions by {width:,} positions, with {len(matrix.levels):,} values")
    ledger.read(None, steps["paired"].n, "regions with values on both sides")
    ledger.left_out(None, height - steps["naive"].n, "regions without values")
    by_side = np.split(matrix.positions, [comparison.sides[0].shape[1]])
    for side, positions, completion in zip(SIDES, by_side, comparison.completions, strict=True):
        if len(sparse := positions[~completion.completed]):
            listed = ", ".join(map(str, sparse[:_LISTED_POSITIONS])) + (
                ", ..." if len(sparse) > _LISTED_POSITIONS else ""
            )
            ledger.warn(
                None,
                f"COMPARE leaves out {len(sparse):,} of {len(positions):,} {side} positions, "
                f"which have fewer than {comparison.options.min_values} values: {listed}",
            )
