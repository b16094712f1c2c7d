"""Rows with their values shuffled across both sides: no true step is left, but every gap stays in place."""

import numpy as np

from cpgkit.arrays import Floats
from cpgkit.boundary.matrix import Matrix

_RANDOM_BITS = 32


def permuted_levels(matrix: Matrix, random: np.random.Generator) -> Floats:
    keys = matrix.rows.astype(np.int64) << _RANDOM_BITS | random.integers(0, 1 << _RANDOM_BITS, len(matrix.rows))
    return matrix.levels[np.argsort(keys)]


def expected_levels(matrix: Matrix) -> Floats:
    """The mean over all permutations: each cell holds its row's mean."""
    return np.bincount(matrix.rows, matrix.levels)[matrix.rows] / np.bincount(matrix.rows)[matrix.rows]
