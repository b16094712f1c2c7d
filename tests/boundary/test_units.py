"""Rows that are not independent."""

import numpy as np
import pytest

from cpgkit.boundary.comparison import compare_sides
from cpgkit.boundary.options import CompareOptions
from cpgkit.boundary.units import independent_units
from simulate.matrices import from_dense, simulate_matrix


def grouped(regions):
    """The sets of rows that form a unit, for a flank of 10."""
    matrix = from_dense(np.zeros((len(regions), 20)))
    matrix.regions[:] = regions
    units = independent_units(matrix)
    return sorted(np.flatnonzero(units == unit).tolist() for unit in set(units))


def test_genes_and_overlaps_join_rows():
    regions = ["1:100:+:a", "1:900:+:a", "1:919:-:b", "1:939:+:c", "2:100:+:a", "2:500:+", "2:505:-", "x", "y", "x"]
    assert grouped(regions) == [[0, 1, 2], [3], [4], [5, 6], [7, 9], [8]]


@pytest.mark.parametrize("name", ["peak", "."])
def test_a_name_on_most_rows_is_no_gene(name):
    assert len(grouped([f"1:{100 * row}:+:{name}" for row in range(30)])) == 30


def test_a_chain_of_overlaps_is_cut_into_blocks():
    assert grouped([f"1:{5 * row}:+" for row in range(2000)]) == np.arange(2000).reshape(50, 40).tolist()


def test_copies_of_rows_do_not_narrow_the_intervals():
    matrix = simulate_matrix(1, rows=400, flank=20, cpg_scale=5, changed=0.2)[0]
    once = compare_sides(matrix, CompareOptions()).steps.findings
    copied = compare_sides(matrix.take(np.repeat(np.arange(400), 5)), CompareOptions()).steps.findings
    assert copied["paired"].standard_error == pytest.approx(once["paired"].standard_error)
    for method in ("naive", "compare"):
        assert copied[method].standard_error == pytest.approx(once[method].standard_error, rel=0.15)
