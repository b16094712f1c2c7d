import numpy as np
import pytest

from cpgkit.core.errors import DataError, UsageError
from cpgkit.methylome.design import factorial, two_groups

NAMES = list("abcdef")
GROUPS = ["heat", "heat", "heat", "Control", "Control", "Control"]


def test_two_groups():
    design = two_groups(["a", "b"], ["c", "d", "e"])
    assert design.matrix.tolist() == [[1, 0], [1, 0], [1, 1], [1, 1], [1, 1]]
    assert (design.sizes, design.residual_df) == ([2, 3], 3)


def test_pairs_go_by_order():
    design = two_groups(["a", "b"], ["c", "d"], paired=True)
    assert design.matrix.tolist() == [[1, 0, 0], [1, 1, 0], [1, 0, 1], [1, 1, 1]]
    with pytest.raises(UsageError, match="cannot be paired"):
        two_groups(["a", "b"], ["c"], paired=True)


def test_the_control_is_the_chosen_group_or_one_so_named_or_the_first():
    assert factorial(NAMES, GROUPS).levels == ("Control", "heat")
    assert factorial(NAMES, GROUPS, control="heat").groups.tolist() == [0, 0, 0, 1, 1, 1]
    assert factorial(NAMES, list("zzyyxx")).levels == ("z", "y", "x")


@pytest.mark.parametrize(
    ("values", "columns"),
    [("x y z x y z", 2), ("1 2 3 1 2 3", 2), ("1.0 2.0 3.0 1.0 2.0 3.0", 1), ("31 45 52 38 45 60", 1), ("x " * 6, 0)],
)
def test_numbered_pairs_are_categories_and_ages_a_quantity(values, columns):
    assert factorial(NAMES, GROUPS, {"other": values.split()}).covariates.shape == (6, 1 + columns)


def test_pairs_may_be_nested_in_batches():
    design = factorial(NAMES, GROUPS, {"batch": list("uuvuuv"), "pair": list("xyzxyz")})
    assert np.linalg.matrix_rank(design.matrix) == design.matrix.shape[1] == 4


@pytest.mark.parametrize(
    ("factor", "covariates", "control", "cause"),
    [
        (GROUPS, {"batch": list("uuuvvv")}, None, "confounded.*'batch'"),
        (GROUPS, {"tank": list("uuvwwx")}, None, "confounded.*'tank'"),
        (GROUPS, {"tank": list("112334")}, None, "confounded.*'tank'"),
        (NAMES, {}, None, "leaves no replicates"),
        (["heat"] * 6, {}, None, "all samples are in one group"),
        (GROUPS, {}, "cold", "no sample is in the group 'cold'"),
    ],
)
def test_refusals(factor, covariates, control, cause):
    with pytest.raises(DataError, match=cause):
        factorial(NAMES, factor, covariates, control)
