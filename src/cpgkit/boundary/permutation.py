"""Rows with their values shuffled across both sides: no true step is left, but every gap stays in place."""

import numpy as np

from cpgkit.core.arrays import Floats
from cpgkit.methylome.region_matrix import Matrix, row_blocks

_SHUFFLED_CELLS = 1 << 18
_FRACTIONS = 1 << 28


def permuted_levels(matrix: Matrix, random: np.random.Generator) -> Floats:
    """Sorting the cells by their row's number plus a random fraction shuffles each row within itself."""
    permuted = np.empty_like(matrix.levels)
    for rows, cells in row_blocks(matrix.rows, matrix.shape, _SHUFFLED_CELLS):
        levels = matrix.levels[cells]
        fractions = random.integers(0, _FRACTIONS, len(levels)) / _FRACTIONS
        permuted[cells] = levels[np.argsort(matrix.rows[cells] - rows.start + fractions, stable=True)]
    return permuted


def expected_levels(matrix: Matrix) -> Floats:
    """The mean over all permutations: each cell holds its row's mean."""
    return np.bincount(matrix.rows, matrix.levels)[matrix.rows] / np.bincount(matrix.rows)[matrix.rows]
