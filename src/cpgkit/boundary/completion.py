"""COMPARE's matrix completion (Singer and Pachter 2015): a logistic regression for each column of a side.

The regressions have fractional responses and are fitted by Newton's method. Standard errors come from each row's
influence function, as in the sandwich estimator.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cpgkit.boundary.features import TERMS, TermsAt, missing_terms, observed_terms
from cpgkit.boundary.logistic import EXACT, ROUGH, fit, logistic
from cpgkit.boundary.options import CompareOptions
from cpgkit.boundary.sides import Side
from cpgkit.core.arrays import Bools, Floats, Ints
from cpgkit.methylome.region_matrix import row_blocks

FOLDS = 10
_START_CELLS = 2000
_NEARLY_NONE = 1e-7  # about where the ridge stops a sum of tendencies that heads for 0
_BATCH_CELLS = 1 << 16  # fits the processor's cache
_SPARSE_BATCH_CELLS = 1 << 18  # the same, where only the observed ones are touched


@dataclass(frozen=True)
class Completion:
    side: Side
    block_size: int | None
    completed: Bools  # the columns with enough values
    terms_at: TermsAt
    coefficients: Floats  # (columns, terms)
    information: Floats  # (columns, terms, terms)
    fitted: Floats  # the tendencies of the observed cells

    def tendencies(self, height: int) -> Iterator[Floats]:
        """The completed side, this many rows at a time, since the whole may not fit in memory."""
        for *_, block in self._blocks(height * self.side.shape[1]):
            block[:, ~self.completed] = np.nan
            yield block

    def summarise(self) -> "Summary":
        height, width = self.side.shape
        shares = self.completed / (max(self.completed.sum(), 1) * height)
        own, totals = np.empty(height), np.zeros(width)
        # The derivative of each column's total tendency by its coefficients. The fit holds the observed cells' part.
        response = self.information[:, 0].T.copy()
        for rows, observed, terms, block in self._blocks(_BATCH_CELLS):
            totals += np.ones(len(block), np.float32) @ block
            own[rows] = block @ shares.astype(np.float32)
            block *= 1 - block
            block[observed] = 0
            response += terms @ block if terms.ndim == 2 else np.einsum("trc,rc->tc", terms, block)
        by_column = np.linalg.solve(self.information, (response * shares).T[..., None])[..., 0]
        profile = np.where(self.completed, totals / height, np.nan)
        return Summary(self, profile, own - own.mean(), by_column)

    def _blocks(self, size: int) -> Iterator[tuple[slice, tuple[Ints, Ints], Floats, Floats]]:
        coefficients = np.ascontiguousarray(self.coefficients.T, np.float32)
        for rows, cells, terms in missing_terms(self.side, self.block_size, size):
            block = logistic(
                terms.T @ coefficients if terms.ndim == 2 else np.einsum("trc,tc->rc", terms, coefficients)
            )
            observed = self.side.rows[cells] - rows.start, self.side.columns[cells]
            block[observed] = self.fitted[cells]
            yield rows, observed, terms, block


@dataclass(frozen=True)
class Summary:
    """A side's mean tendency, and what it depends on."""

    completion: Completion
    profile: Floats  # each column's mean tendency
    own_pulls: Floats  # how far each row's tendencies move the mean
    leverage: Floats  # (columns, terms): times a cell's terms, the derivative of the mean by its level

    @property
    def mean(self) -> float:
        return float(np.nanmean(self.profile))

    def row_pulls(self, predicted: Floats | None = None) -> Floats:
        """How far each row moves the mean, itself and through the fits. Their squares sum to the mean's variance."""
        completion, side = self.completion, self.completion.side
        predicted = completion.fitted if predicted is None else predicted
        pulls = self.own_pulls.copy()
        for rows, cells in row_blocks(side.rows, side.shape, _SPARSE_BATCH_CELLS):
            weights = self.leverage.take(side.columns[cells], axis=0)
            leverage = np.einsum("nt,tn->n", weights, completion.terms_at(cells))
            errors = np.nan_to_num(side.levels[cells] - predicted[cells], copy=False)
            pulls[rows] += np.bincount(side.rows[cells] - rows.start, errors * leverage, rows.stop - rows.start)
        return pulls


def complete(side: Side, options: CompareOptions, tolerance: float = EXACT) -> Completion:
    width = side.shape[1]
    completed = side.column_counts >= options.min_values
    terms_at = observed_terms(side, options.block_size)
    coefficients, information = np.zeros((width, TERMS)), np.tile(np.eye(TERMS), (width, 1, 1))
    fitted = np.zeros(len(side.rows))
    # The columns' models are much alike, so one fitted to a sample of all cells is a good start for each.
    sample = np.arange(0, len(side.rows), 1 + len(side.rows) // _START_CELLS)
    evenly = np.ones((1, 1, len(sample)))
    pooled, _ = fit(terms_at(sample)[None], side.levels[sample][None, None], evenly, np.zeros((1, 1, TERMS)), ROUGH)
    for columns, cells, real in _batches(side, completed, side.by_column, _BATCH_CELLS):
        design, levels, weights = terms_at(cells).swapaxes(0, 1), side.levels[cells][:, None], 1.0 * real[:, None]
        solved, curvature = fit(design, levels, weights, _starts(pooled, design, levels, weights), tolerance)
        coefficients[columns], information[columns] = solved[:, 0], curvature[:, 0]
        fitted[cells] = logistic(solved @ design)[:, 0]
    return Completion(side, options.block_size, completed, terms_at, coefficients, information, fitted)


def cross_validate(completion: Completion, random: np.random.Generator) -> Floats:
    """Each observed cell's tendency from a fit without its fold. Columns that were not completed get NaN."""
    side = completion.side
    held_out = np.full(len(side.rows), np.nan)
    order = random.permutation(len(side.rows))
    by_column = order[np.argsort(side.columns[order], kind="stable")]
    for columns, cells, real in _batches(side, completion.completed, by_column, _BATCH_CELLS // 4):
        design, levels = completion.terms_at(cells).swapaxes(0, 1), side.levels[cells][:, None]
        places = np.arange(cells.shape[1])
        weights = real[:, None] & (places % FOLDS != np.arange(FOLDS)[:, None])
        start = np.repeat(completion.coefficients[columns, None], FOLDS, axis=1)
        solved, _ = fit(design, levels, weights.astype(float), start, EXACT)
        held_out[cells[real]] = logistic((solved @ design)[:, places % FOLDS, places][real])
    return held_out


def _batches(side: Side, completed: Bools, by_column: Ints, size: int) -> Iterator[tuple[Ints, Ints, Bools]]:
    """Columns of like counts, as rectangles: the columns, their cells in this order, and which are not padding."""
    counts = side.column_counts
    starts = np.cumsum(counts) - counts
    waiting = np.argsort(-counts, kind="stable")[: completed.sum()]
    while len(waiting):
        longest = counts[waiting[0]]
        columns, waiting = np.split(waiting, [max(size // longest, 1)])
        real = np.arange(longest) < counts[columns, None]
        yield columns, by_column[starts[columns, None] + np.arange(longest) * real].astype(np.intp), real


def _starts(pooled: Floats, design: Floats, levels: Floats, weights: Floats) -> Floats:
    """The pooled fit for each column, but with its own z, which a search would be slow to find from few cells."""
    # Cells that are alone in their rows all have the terms (1, 0, 1, 1), so the fit gives them their mean level.
    alone = design[:, 3:] * weights
    count, total = alone.sum(-1), np.vecdot(alone, levels)
    logit = np.log((total + _NEARLY_NONE) / (count - total + _NEARLY_NONE))
    starts = np.repeat(pooled, len(design), axis=0)
    starts[..., 3] = np.where(count > 0, logit - starts[..., 0] - starts[..., 2], 0)
    return starts
