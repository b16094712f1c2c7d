"""COMPARE's step, with an interval and a test that allow for the step that completion shows on permuted rows."""

import math
from dataclasses import replace

import numpy as np

from cpgkit.boundary.completion import Summary, complete
from cpgkit.boundary.logistic import ROUGH
from cpgkit.boundary.options import CompareOptions
from cpgkit.boundary.permutation import permuted_levels
from cpgkit.boundary.sides import Side
from cpgkit.boundary.steps import Step, regions_with_values, t_step
from cpgkit.core.arrays import Floats
from cpgkit.core.parallel import ordered_map
from cpgkit.methylome.region_matrix import Matrix


def corrected_step(
    matrix: Matrix,
    summaries: tuple[Summary, ...],
    held_out: tuple[Floats, ...],
    options: CompareOptions,
    threads: int | None,
) -> tuple[Step, float]:
    """The step and its bias.

    A true step must stand out from both zero and the bias. The interval spans those of the step with and without the
    bias, so it excludes zero just when the test rejects.
    """
    up, down = summaries
    if not (up.completion.completed.any() and down.completion.completed.any()):
        return Step(), math.nan

    def permuted(index: int) -> tuple[float, Floats]:
        levels = permuted_levels(matrix, np.random.default_rng([options.seed, 1, index]))
        (before, pulls_before), (after, pulls_after) = (
            _mean_and_pulls(summary.completion.side.refilled(levels), options) for summary in summaries
        )
        return after - before, pulls_after - pulls_before

    count = options.permutations
    false_steps, excess_pulls = np.empty(count), down.row_pulls() - up.row_pulls()
    for index, (step, pulls) in enumerate(ordered_map(permuted, range(count), threads)):
        false_steps[index] = step
        excess_pulls -= pulls / count
    bias, spread = float(false_steps.mean()), float(false_steps.std(ddof=1))

    # A fit passes close to its own few values, which hides their errors. Held-out predictions do not.
    error = float(np.linalg.norm(down.row_pulls(held_out[1]) - up.row_pulls(held_out[0])))
    # The excess has no held-out errors, so the spread of the permuted steps serves as its floor.
    excess_error = max(float(np.linalg.norm(excess_pulls)), spread * math.sqrt(1 + 1 / count))
    n = regions_with_values(up.completion.side, down.completion.side)
    plain = t_step(up.mean, down.mean, error, n, options.conf_level)
    excess = t_step(up.mean, down.mean - bias, excess_error, n, options.conf_level)
    return replace(
        plain,
        ci_low=min(plain.ci_low, excess.ci_low),
        ci_high=max(plain.ci_high, excess.ci_high),
        p_value=max(plain.p_value, excess.p_value) if plain.difference * excess.difference > 0 else 1.0,
    ), bias


def _mean_and_pulls(side: Side, options: CompareOptions) -> tuple[float, Floats]:
    summary = complete(side, options, ROUGH).summarise()
    return summary.mean, summary.row_pulls()
