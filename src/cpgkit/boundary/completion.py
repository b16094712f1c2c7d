"""COMPARE's completion of one side: a logistic model for each column gives a tendency for every cell."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cpgkit.arrays import Bools, Floats, Ints
from cpgkit.boundary.features import TERMS, missing_terms, observed_terms
from cpgkit.boundary.logistic import EXACT, ROUGH, fit, logistic
from cpgkit.boundary.options import CompareOptions
from cpgkit.boundary.sides import Side

FOLDS = 10
_START_CELLS = 2000
_BATCH_CELLS = 1 << 16  # fits the processor's cache


@dataclass(frozen=True)
class Completion:
    side: Side
    block_size: int | None
    completed: Bools  # the columns with enough values
    terms: Floats  # (terms, observed cells)
    coefficients: Floats  # (columns, terms)
    information: Floats  # (columns, terms, terms)
    fitted: Floats  # the tendencies of the observed cells

    def tendencies(self, height: int) -> Iterator[Floats]:
        """The completed side, this many rows at a time, since the whole may not fit in memory."""
        for *_, block in self._blocks(height * self.side.shape[1]):
            block[:, ~self.completed] = np.nan
            yield block

    def summarise(self) -> "Summary":
        side, (height, width) = self.side, self.side.shape
        shares = self.completed / (max(self.completed.sum(), 1) * height)
        own, totals = np.empty(height), np.zeros(width)
        slopes = self.fitted * (1 - self.fitted)
        # The derivative of each column's total tendency by its coefficients.
        response = np.stack([np.bincount(side.columns, slopes * term, width) for term in self.terms], dtype=float)
        for rows, observed, terms, block in self._blocks(_BATCH_CELLS):
            totals += np.ones(len(block), np.float32) @ block
            own[rows] = block @ shares.astype(np.float32)
            block *= 1 - block
            block[observed] = 0
            response += terms @ block if terms.ndim == 2 else np.einsum("trc,rc->tc", terms, block)
        by_column = np.linalg.solve(self.information, (response * shares).T[..., None])[..., 0]
        profile = np.where(self.completed, totals / height, np.nan)
        return Summary(self, profile, own - own.mean(), _at_cells(by_column, self.terms, side))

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
    leverage: Floats  # the derivative of the mean by each observed level, through its column's fit

    @property
    def mean(self) -> float:
        return float(np.nanmean(self.profile))

    def row_pulls(self, predicted: Floats | None = None) -> Floats:
        """How far each row moves the mean, itself and through the fits. Their squares sum to the mean's variance."""
        side = self.completion.side
        errors = np.nan_to_num(side.levels - (self.completion.fitted if predicted is None else predicted))
        return self.own_pulls + np.bincount(side.rows, errors * self.leverage, side.shape[0])


def complete(side: Side, options: CompareOptions, tolerance: float = EXACT) -> Completion:
    width = side.shape[1]
    completed = side.column_counts >= options.min_values
    terms = observed_terms(side, options.block_size)
    coefficients, information = np.zeros((width, TERMS)), np.tile(np.eye(TERMS), (width, 1, 1))
    # The columns' models are much alike, so one fitted to a sample of all cells is a good start for each.
    sample = np.arange(0, len(side.rows), 1 + len(side.rows) // _START_CELLS)
    weights = np.ones((1, 1, len(sample)))
    start, _ = fit(terms[None][..., sample], side.levels[sample][None, None], weights, np.zeros((1, 1, TERMS)), ROUGH)
    coefficients[completed] = start[0, 0]
    for columns, cells, real in _batches(side, completed, np.arange(len(side.rows)), _BATCH_CELLS):
        design, levels = terms.take(cells, axis=1).swapaxes(0, 1), side.levels[cells][:, None]
        solved, curvature = fit(design, levels, real[:, None].astype(float), coefficients[columns, None], tolerance)
        coefficients[columns], information[columns] = solved[:, 0], curvature[:, 0]
    fitted = logistic(_at_cells(coefficients, terms, side))
    return Completion(side, options.block_size, completed, terms, coefficients, information, fitted)


def cross_validate(completion: Completion, random: np.random.Generator) -> Floats:
    """Each observed cell's tendency from a fit without its fold. Columns that were not completed get NaN."""
    side = completion.side
    held_out = np.full(len(side.rows), np.nan)
    order = random.permutation(len(side.rows))
    for columns, cells, real in _batches(side, completion.completed, order, _BATCH_CELLS // 4):
        design, levels = completion.terms.take(cells, axis=1).swapaxes(0, 1), side.levels[cells][:, None]
        places = np.arange(cells.shape[1])
        weights = real[:, None] & (places % FOLDS != np.arange(FOLDS)[:, None])
        start = np.repeat(completion.coefficients[columns, None], FOLDS, axis=1)
        solved, _ = fit(design, levels, weights.astype(float), start, EXACT)
        held_out[cells[real]] = logistic((solved @ design)[:, places % FOLDS, places][real])
    return held_out


def _batches(side: Side, completed: Bools, order: Ints, size: int) -> Iterator[tuple[Ints, Ints, Bools]]:
    """Columns of like counts, as rectangles: the columns, their cells in this order, and which are not padding."""
    counts = side.column_counts
    # NumPy sorts 16-bit numbers in linear time, and MAX_COLUMNS fits in them.
    by_column = order[np.argsort(side.columns[order].astype(np.uint16), kind="stable")]
    starts = np.cumsum(counts) - counts
    waiting = np.argsort(-counts, kind="stable")[: completed.sum()]
    while len(waiting):
        longest = counts[waiting[0]]
        columns, waiting = np.split(waiting, [max(size // longest, 1)])
        real = np.arange(longest) < counts[columns, None]
        yield columns, by_column[starts[columns, None] + np.arange(longest) * real], real


def _at_cells(coefficients: Floats, terms: Floats, side: Side) -> Floats:
    """Each observed cell's terms, weighted by its column's coefficients."""
    return np.einsum("nt,tn->n", coefficients.take(side.columns, axis=0), terms)
