"""Weighted least squares for many stretches of a genome at once, each with its own weights.

Pairs or batches are absorbed by taking away their weighted means, and further covariates by Gram-Schmidt. What is left
for the groups is a few matrix products, so that the true labels and all decoys are fitted together.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cpgkit.core.arrays import Bools, Floats, Ints
from cpgkit.methylome.design import Design, with_independent

#: A column that keeps less of its weight than this is a combination of the others, but for rounding.
_DEPENDENT = 1e-5


class LinearFit(NamedTuple):
    """The last axis runs over the stretches. Labellings come before it, and groups but the control before those."""

    effects: Floats  # each group's difference from the control
    group_weights: Floats
    information: Floats  # of each effect, given those before it; 0 where the samples with reads cannot tell it
    explained: Floats  # the sum of squares that the groups explain
    total: Floats  # that which the covariates leave
    weight: Floats
    df: Ints  # of the residuals
    log_determinant: Floats  # of the covariates' cross-products

    @property
    def estimable(self) -> Bools:
        return np.logical_and.reduce(self.information > 0)

    @property
    def residual(self) -> Floats:
        return np.maximum(self.total - self.explained, 0)


class LinearModel:
    """The design under its true labels, which come first, and under each decoy."""

    def __init__(self, design: Design, decoys: Sequence[Ints] = ()) -> None:
        self.tested = len(design.levels) - 1
        self.labellings = 1 + len(decoys)
        self._block_of = design.blocks
        blocks = np.eye(design.blocks.max() + 1)[design.blocks]
        self._blocks = blocks.T.astype(np.float32)
        self._covariates = with_independent(blocks, design.covariates)[:, blocks.shape[1] :].T.astype(np.float32)
        labels = np.array([design.groups, *decoys])
        self._members = np.equal.outer(np.arange(1, self.tested + 1), labels).astype(np.float32)
        self._members_by_block = self._blocks[:, None, None] * self._members

    def fit(self, values: Floats, weights: Floats) -> LinearFit:
        """Both are samples by stretches. A sample without reads has weight 0."""
        block_weights = self._blocks @ weights
        per_block = reciprocal(block_weights)

        def centred(columns: Floats) -> Floats:
            means = self._blocks @ (weights * columns) * per_block
            return columns - (means if len(means) == 1 else means[self._block_of])

        residuals = centred(values)
        df = np.count_nonzero(weights, axis=0) - np.count_nonzero(block_weights, axis=0) - self.tested
        log_determinant = np.log(np.where(block_weights > 0, block_weights, 1)).sum(axis=0)
        bases: list[Floats] = []
        for covariate in self._covariates:
            basis = centred(covariate[:, None])
            for earlier in bases:
                basis -= earlier * _dot(weights * basis, earlier)
            norm = _dot(weights * basis, basis)
            norm[norm <= _DEPENDENT * (np.square(covariate) @ weights)] = 0
            bases.append(basis := basis * np.sqrt(reciprocal(norm)))
            residuals -= basis * _dot(weights * basis, residuals)
            df -= norm > 0
            log_determinant += np.log(np.where(norm > 0, norm, 1))

        weighted = weights * residuals
        by_block = _product(self._members_by_block, weights)
        group_weights = by_block[0] if len(by_block) == 1 else by_block.sum(axis=0)
        crossed = -np.einsum("bgkw,bhkw->ghkw", by_block * per_block[:, None, None], by_block)
        for basis in bases:
            along = _product(self._members, weights * basis)
            crossed -= along[:, None] * along
        for group in range(self.tested):
            crossed[group, group] += group_weights[group]
        effects, information, explained = _solve(crossed, _product(self._members, weighted), group_weights)
        total, weight = _dot(weighted, residuals), block_weights.sum(axis=0)
        return LinearFit(effects, group_weights, information, explained, total, weight, df, log_determinant)


def group_levels(level: Floats, effects: Floats, shares: Floats) -> Floats:
    """Each group's level, control first, from the level of all samples and the other groups' shares of the weight."""
    control = level - (effects * shares).sum(axis=0)
    return np.clip(np.vstack([control, control + effects]), 0, 1)


def largest_change(levels: Floats) -> tuple[Ints, Floats]:
    """The group whose level is farthest from the control's, and its difference."""
    differences = levels[1:] - levels[0]
    farthest = np.abs(differences).argmax(axis=0)
    return farthest + 1, np.take_along_axis(differences, farthest[None], axis=0)[0]


def reciprocal(values: Floats) -> Floats:
    """0 where there is nothing to divide by."""
    with np.errstate(divide="ignore"):
        inverse = 1 / values
    inverse[values <= 0] = 0
    return inverse


def _solve(crossed: Floats, scores: Floats, group_weights: Floats) -> tuple[Floats, Floats, Floats]:
    """The normal equations, by Gaussian elimination in place."""
    information, effects = np.empty_like(scores), np.empty_like(scores)
    inverses = []
    for group in range(len(scores)):
        pivot = crossed[group, group]
        information[group] = np.where(pivot > _DEPENDENT * group_weights[group], pivot, 0)
        inverses.append(reciprocal(information[group]))
        for later in range(group + 1, len(scores)):
            factor = crossed[later, group] * inverses[group]
            crossed[later, group + 1 :] -= factor * crossed[group, group + 1 :]
            scores[later] -= factor * scores[group]
        effects[group] = scores[group] * inverses[group]
    explained = _dot(effects, scores)
    for group in reversed(range(len(scores) - 1)):
        effects[group] -= _dot(crossed[group, group + 1 :], effects[group + 1 :]) * inverses[group]
    return effects, information, explained


def _dot(one: Floats, other: Floats) -> Floats:
    return np.einsum("i...,i...->...", one, other)


def _product(rows: Floats, columns: Floats) -> Floats:
    """A stack of rows times a matrix, in one call to BLAS."""
    return (rows.reshape(-1, rows.shape[-1]) @ columns).reshape(*rows.shape[:-1], columns.shape[1])
