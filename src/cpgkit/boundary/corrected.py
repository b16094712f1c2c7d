"""COMPARE's step: the difference of the sides' mean tendencies, and two measures of its bias.

A row's pull on a mean is its influence function, as in the sandwich estimator. It has two parts: the row's own
tendencies are in the mean, and its levels change the regressions' coefficients.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cpgkit.boundary.completion import SHRINKAGE, Completion, complete
from cpgkit.boundary.features import ONE
from cpgkit.boundary.options import CompareOptions
from cpgkit.boundary.permutation import permuted_levels
from cpgkit.boundary.sides import Side, with_values
from cpgkit.boundary.steps import Allowance, Estimate, Quantity
from cpgkit.core.arrays import Floats
from cpgkit.core.parallel import ordered_map
from cpgkit.methylome.region_matrix import Matrix

_BLOCK_CELLS = 1 << 16  # fits the processor's cache


@dataclass(frozen=True)
class Summary:
    """A completed side's averages."""

    completion: Completion
    profile: Floats  # each column's mean tendency
    mean: Quantity  # of the compared columns
    misfit: float  # how far that mean would fall if each row with values were given their mean


def summarise(completion: Completion, held_out: Floats) -> Summary:
    terms, side = completion.terms, completion.terms.side
    height, width = side.shape
    shares = _shares(side)
    own, totals = np.empty(height), np.zeros(width)
    # The derivative of each column's total tendency by its coefficients. The fit holds the observed cells' part.
    response = completion.columns.information[:, ONE].T.copy()
    if completion.pooled:
        response[ONE] -= SHRINKAGE
    for rows, observed, known, block in completion.blocks(terms, completion.fitted, _BLOCK_CELLS):
        totals += np.ones(len(block), np.float32) @ block
        own[rows] = block @ shares.astype(np.float32)
        block *= 1 - block
        block[observed] = 0
        response += known @ block if known.ndim == 2 else np.einsum("trc,rc->tc", known, block)
    weights = np.linalg.solve(completion.columns.information, (response * shares).T[..., None])[..., 0]
    if completion.pooled:  # a level also moves the side's fit, and with it every column
        weights += np.linalg.solve(completion.pooled.information, SHRINKAGE * weights.sum(axis=0))
    leverages = np.einsum("nt,tn->n", weights.take(side.columns, axis=0), terms.observed)
    # A fit passes close to its own few values, which hides their errors. Held-out predictions do not.
    errors = np.nan_to_num(side.levels - held_out, copy=False)
    pulls = own - own.mean() + np.bincount(side.rows, errors * leverages, height)
    return Summary(
        completion,
        profile=np.where(completion.completed, totals / height, np.nan),
        mean=Quantity(float(own.sum()), pulls),
        misfit=float(np.nansum(own - side.row_means / height)),
    )


def corrected_estimate(
    matrix: Matrix, summaries: Sequence[Summary], options: CompareOptions, threads: int | None
) -> Estimate:
    """Its biases are the step in permuted rows, and then the misfit to the rows' own means."""
    before, after = summaries
    up, down = before.completion.terms.side, after.completion.terms.side
    if not (up.compared.any() and down.compared.any()):
        return Estimate.unknown(matrix.shape[0])

    def permuted_step(index: int) -> float:
        levels = permuted_levels(matrix, np.random.default_rng([options.seed, 1, index]))
        shuffled_up, shuffled_down = up.refilled(levels), down.refilled(levels)
        return _mean_tendency(shuffled_down, shuffled_up, options) - _mean_tendency(shuffled_up, shuffled_down, options)

    false_steps = np.array(list(ordered_map(permuted_step, range(options.permutations), threads)))
    allowance = Allowance(
        biases=(float(false_steps.mean()), after.misfit - before.misfit),
        permuted=tuple(false_steps.tolist()),
    )
    return Estimate(before.mean, after.mean, with_values(up, down), allowance)


def _mean_tendency(side: Side, other: Side, options: CompareOptions) -> float:
    completion = complete(side, other, options, roughly=True)
    shares = _shares(side).astype(np.float32)
    blocks = completion.blocks(completion.terms, completion.fitted, _BLOCK_CELLS)
    return sum(float((block @ shares).sum()) for *_, block in blocks)


def _shares(side: Side) -> Floats:
    """The weight in the side's mean of a cell of each column."""
    return np.asarray(side.compared / (max(side.compared.sum(), 1) * side.shape[0]))
