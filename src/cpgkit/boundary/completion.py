"""COMPARE's matrix completion (Singer and Pachter 2015): a logistic regression for each column of a side.

The paper fits each column alone. Pooled completion first fits all of the side's cells at once, and then shrinks each
column's coefficients toward that fit by a ridge penalty.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cpgkit.boundary.features import ONE, B, Terms, Y
from cpgkit.boundary.logistic import EXACT, FINE, ROUGH, Ridge, fit, logistic, logits_of
from cpgkit.boundary.options import CompareOptions
from cpgkit.boundary.sides import Side
from cpgkit.core.arrays import Bools, Floats, Ints

FOLDS = 10
#: The ridge that holds each column to its side's fit, in pooled completion.
SHRINKAGE = 1.0
#: The ridge that holds a side's fit to its mean level, so that a few high levels among low ones do not steer it.
SIDE_SHRINKAGE = 0.1
#: This only keeps the paper's fits finite under separation.
PAPER_RIDGE = Ridge(1e-8)

_START_CELLS = 4000
_NEARLY_NONE = 1e-7  # about where the paper's ridge stops a sum of tendencies that heads for 0
_BATCH_CELLS = 1 << 16  # fits the processor's cache


@dataclass(frozen=True)
class Regression:
    coefficients: Floats  # (terms,), or (columns, terms)
    information: Floats  # with one more axis of terms


@dataclass(frozen=True)
class Completion:
    terms: Terms
    completed: Bools  # the columns that have tendencies
    pooled: Regression | None
    columns: Regression
    fitted: Floats  # the tendencies of the observed cells

    def tendencies(self, terms: Terms, height: int) -> Iterator[Floats]:
        """The same rows in any order, completed this many at a time, since the whole may not fit in memory."""
        side = terms.side
        fitted = logistic(np.einsum("tn,nt->n", terms.observed, self.columns.coefficients[side.columns]))
        for *_, block in self.blocks(terms, fitted, height * side.shape[1]):
            block[:, ~self.completed] = np.nan
            yield block

    def blocks(
        self, terms: Terms, fitted: Floats, size: int
    ) -> Iterator[tuple[slice, tuple[Ints, Ints], Floats, Floats]]:
        """Runs of rows, each with the places of its observed cells, its other cells' terms, and all its tendencies."""
        side, coefficients = terms.side, np.ascontiguousarray(self.columns.coefficients.T, np.float32)
        for rows, cells, known in terms.of_missing(size):
            logits = known.T @ coefficients if known.ndim == 2 else np.einsum("trc,tc->rc", known, coefficients)
            block, observed = logistic(logits), (side.rows[cells] - rows.start, side.columns[cells])
            block[observed] = fitted[cells]
            yield rows, observed, known, block


def complete(side: Side, other: Side, options: CompareOptions, *, roughly: bool = False) -> Completion:
    # The paper's separated fits creep toward their limit, and so need the finer tolerances.
    rough, full = (ROUGH, FINE) if options.pooled else (FINE, EXACT)
    tolerance = rough if roughly else full
    terms, width = Terms(side, other, options), side.shape[1]
    # A fit to a sample of the cells is a good start for all the others.
    sample = slice(None, None, 1 + len(side.rows) // _START_CELLS)
    start = _fit_all(terms.observed[:, sample], terms.levels[sample], None, ROUGH).coefficients
    pooled = _fit_all(terms.observed, terms.levels, start, tolerance) if options.pooled else None
    ridge = Ridge(SHRINKAGE, pooled.coefficients) if pooled else PAPER_RIDGE
    completed = np.ones(width, bool) if pooled else side.compared

    coefficients, information = np.zeros((width, terms.count)), np.tile(np.eye(terms.count), (width, 1, 1))
    coefficients += ridge.centre
    fitted = np.zeros(len(side.rows))
    for columns, cells, real in _batches(side, completed, side.by_column, _BATCH_CELLS):
        design, levels = terms.observed.take(cells, axis=1).swapaxes(0, 1), terms.levels[cells][:, None]
        starts = coefficients[columns, None] if pooled else _with_own_z(start, design, levels, real[:, None])
        solved, curvature = fit(design, levels, real[:, None], starts, ridge, tolerance)
        coefficients[columns], information[columns] = solved[:, 0], curvature[:, 0]
        fitted[cells] = logistic(logits_of(solved, design))[:, 0]
    return Completion(terms, completed, pooled, Regression(coefficients, information), fitted)


def cross_validate(completion: Completion, random: np.random.Generator) -> Floats:
    """Each observed cell's tendency from fits without its fold. Columns that were not completed get NaN."""
    terms, side = completion.terms, completion.terms.side
    order = random.permutation(len(side.rows))
    by_column = order[np.argsort(side.columns[order], kind="stable")]
    folds = np.empty(len(order), int)
    folds[by_column] = np.arange(len(order)) % FOLDS
    ridge = PAPER_RIDGE
    if completion.pooled:
        start = completion.pooled.coefficients
        refits = [_fit_all(terms.observed, terms.levels, start, ROUGH, folds != fold) for fold in range(FOLDS)]
        ridge = Ridge(SHRINKAGE, np.array([refit.coefficients for refit in refits]))

    held_out = np.full(len(side.rows), np.nan)
    for columns, cells, real in _batches(side, completion.completed, by_column, _BATCH_CELLS // 4):
        design, levels = terms.observed.take(cells, axis=1).swapaxes(0, 1), terms.levels[cells][:, None]
        own_fold = folds[cells][:, None]
        weights = real[:, None] & (own_fold != np.arange(FOLDS)[:, None])
        starts = np.repeat(completion.columns.coefficients[columns, None], FOLDS, axis=1)
        solved, _ = fit(design, levels, weights, starts, ridge, ROUGH if completion.pooled else EXACT)
        held_out[cells[real]] = logistic(np.take_along_axis(logits_of(solved, design), own_fold, axis=1)[:, 0][real])
    return held_out


def _fit_all(
    design: Floats, levels: Floats, start: Floats | None, tolerance: float, used: Bools | None = None
) -> Regression:
    """One regression for cells of all columns."""
    weights = np.ones(len(levels), bool) if used is None else used
    mean_alone = np.zeros(len(design))
    mean_alone[ONE] = _logit(np.sum(levels, dtype=float, where=weights), weights.sum())
    ridge, start = Ridge(SIDE_SHRINKAGE, mean_alone), mean_alone if start is None else start
    solved, information = fit(
        design[None], levels[None, None], weights[None, None], start[None, None], ridge, tolerance
    )
    return Regression(solved[0, 0], information[0, 0])


def _batches(side: Side, completed: Bools, by_column: Ints, size: int) -> Iterator[tuple[Ints, Ints, Bools]]:
    """Columns of like counts, as rectangles: the columns, their cells in this order, and which are not padding."""
    counts = side.column_counts
    starts = np.cumsum(counts) - counts
    waiting = np.argsort(-counts, kind="stable")[: np.count_nonzero(completed & (counts > 0))]
    while len(waiting):
        longest = counts[waiting[0]]
        columns, waiting = np.split(waiting, [max(size // longest, 1)])
        real = np.arange(longest) < counts[columns, None]
        places = starts[columns, None] + np.where(real, np.arange(longest), 0)
        yield columns, by_column[places].astype(np.intp), real


def _with_own_z(start: Floats, design: Floats, levels: Floats, weights: Bools) -> Floats:
    """``start`` for each column, but with its own coefficient of B, which Newton's method is slow to find."""
    # Cells that are alone in their rows all have the terms (1, 0, 1, 1), so the fit gives them their mean level.
    alone = design[:, B, None] * weights
    count, total = alone.sum(-1), np.vecdot(alone, levels)
    starts = np.tile(start, (len(design), 1, 1))
    starts[..., B] = np.where(count > 0, _logit(total, count) - start[ONE] - start[Y], 0)
    return starts


def _logit(total: Floats | float, count: Floats | float) -> Floats:
    """Of a mean level, and finite even if that is 0 or 1."""
    return np.asarray(np.log((total + _NEARLY_NONE) / (count - total + _NEARLY_NONE)))
