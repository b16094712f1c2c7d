"""Rows with their values shuffled across both sides: no true step is left, but every gap stays in place."""

import numpy as np

from cpgkit.core.arrays import Floats
from cpgkit.methylome.region_matrix import Matrix, row_blocks

# A run of 2 ** 18 cells has at most 2 ** 17 rows, so all three parts fit in 63 bits.
_RANDOM_BITS, _CELL_BITS = 28, 18


def permuted_levels(matrix: Matrix, random: np.random.Generator) -> Floats:
    """Sorts one number for each cell: its row, a random part, and its own place. That is far quicker than argsort."""
    permuted = np.empty_like(matrix.levels)
    for rows, cells in row_blocks(matrix.rows, matrix.shape, 1 << _CELL_BITS):
        levels = matrix.levels[cells]
        keys = (matrix.rows[cells] - rows.start).astype(np.int64) << _RANDOM_BITS
        keys |= random.integers(0, 1 << _RANDOM_BITS, len(levels))
        keys = np.sort(keys << _CELL_BITS | np.arange(len(levels)))
        permuted[cells] = levels[keys & (1 << _CELL_BITS) - 1]
    return permuted


def expected_levels(matrix: Matrix) -> Floats:
    """The mean over all permutations: each cell holds its row's mean."""
    return np.bincount(matrix.rows, matrix.levels)[matrix.rows] / np.bincount(matrix.rows)[matrix.rows]
