"""A comparison as tables."""

import numpy as np

from cpgkit.boundary.comparison import SIDES, Comparison
from cpgkit.core.arrays import Columns

_STEP_COLUMNS = ("upstream", "downstream", "difference", "ci_low", "ci_high", "p_value", "n")


def summary(comparison: Comparison) -> Columns:
    steps = comparison.steps
    on_permuted = {"naive": steps["permuted"].difference, "compare": comparison.completion_bias}
    return {
        "method": list(steps),
        **{column: [getattr(step, column) for step in steps.values()] for column in _STEP_COLUMNS},
        "permuted_difference": [on_permuted.get(method, np.nan) for method in steps],
        "mann_whitney_p": [comparison.mann_whitney_p if method == "paired" else np.nan for method in steps],
    }


def profile(comparison: Comparison) -> Columns:
    counts = np.concatenate([side.column_counts for side in comparison.sides])
    return {"position": comparison.matrix.positions, "n": counts, **comparison.profiles}


def sides(comparison: Comparison) -> Columns:
    averages = [side.averages for side in comparison.sides]
    return {
        "side": SIDES,
        **{name: [each[name] for each in averages] for name in "MRC"},
        "values": [len(side.levels) for side in comparison.sides],
        "regions": [int(np.count_nonzero(side.row_counts)) for side in comparison.sides],
        "columns": [side.shape[1] for side in comparison.sides],
        "sparse_columns": [int(np.count_nonzero(~each.completed)) for each in comparison.completions],
    }


def cross_validation(comparison: Comparison) -> Columns:
    rows = [*comparison.agreements, comparison.agreement]
    columns = ("n", "r", "slope", "variance_explained")
    return {"side": [*SIDES, "both"], **{column: [getattr(row, column) for row in rows] for column in columns}}


def regions(comparison: Comparison) -> Columns:
    up, down = comparison.sides
    return {
        "region": comparison.matrix.regions,
        "upstream": up.row_means,
        "downstream": down.row_means,
        "difference": down.row_means - up.row_means,
        "n_upstream": up.row_counts,
        "n_downstream": down.row_counts,
    }


TABLES = {table.__name__: table for table in (summary, profile, sides, cross_validation, regions)}
