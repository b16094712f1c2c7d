"""The comparison in one sentence that a paper can quote."""

import math

import numpy as np

from cpgkit.boundary.comparison import Comparison
from cpgkit.boundary.steps import Step
from cpgkit.methylome.region_matrix import Matrix

_BIN_SIZES = (2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 5000)
_FILLED_SHARE = 0.9
# COMPARE's step is not the one to quote where its bias passes this and is also most of the step.
_LARGE_BIAS = 0.02
# Nor where more than this share of the rows is empty: completion must guess them, which dilutes the step.
_MANY_EMPTY = 0.25


def conclude(comparison: Comparison) -> str:
    steps, options = comparison.steps, comparison.options
    naive, doubt = steps["naive"], _doubt(comparison)
    step, method = (steps["paired"], "paired") if doubt else (steps["compare"], "COMPARE")
    across = "from {} to {}".format(*options.side_names)
    if math.isnan(step.p_value):
        return (
            f"The naive step of {signed(naive.difference)} {across} cannot be checked, "
            f"since fewer than two regions have values on both sides; {doubt}."
        )
    alpha = 1 - options.conf_level
    evidence = (
        f"{100 * options.conf_level:g}% CI {signed(step.ci_low)} to {signed(step.ci_high)}, "
        f"{p_text(step.p_value)}; {method}, {step.n:,} regions"
    )
    if step.p_value < alpha:
        change = f"{'rises' if step.difference > 0 else 'falls'} by {_plain(abs(step.difference))}"
        finding = f"methylation {change} {across} ({evidence})"
    else:
        finding = f"methylation shows no clear step {across} ({signed(step.difference)}, {evidence})"
    ending = f"; {doubt}" if doubt else ""
    return f"Corrected for unevenly missing sites, {finding}, and {_artefact(naive, step, alpha)}{ending}."


def signed(value: float) -> str:
    return ("-" if value < 0 else "+") + _plain(abs(value))


def p_text(p_value: float) -> str:
    return "p < 1e-15" if p_value < 1e-15 else f"p = {p_value:.2g}"


def suggest_bin_size(matrix: Matrix, min_values: int) -> int | None:
    """The smallest round size, in bases, at which nearly all bins on each side would have enough values."""
    now, flank = np.diff(matrix.positions).min(), -matrix.positions[0]
    for size in (size for size in _BIN_SIZES if now < size <= flank):
        names, bins = np.unique(matrix.positions // size, return_inverse=True)
        cells = bins[matrix.columns]
        first_in_bin = np.diff(matrix.rows.astype(np.int64) * len(names) + cells, prepend=-1) > 0
        filled = np.bincount(cells[first_in_bin], minlength=len(names)) >= min_values
        if min(filled[names < 0].mean(), filled[names >= 0].mean()) >= _FILLED_SHARE:
            return size
    return None


def _doubt(comparison: Comparison) -> str:
    """Why COMPARE's step should not be quoted, if so."""
    options = comparison.options
    sparse = [
        f"{np.count_nonzero(~completion.completed)} of {len(completion.completed)} {name}"
        for name, completion in zip(options.side_names, comparison.completions, strict=True)
        if completion.completed.mean() < 0.5
    ]
    if sparse:
        size = suggest_bin_size(comparison.matrix, options.min_values)
        remedy = (
            f"build the matrix with a bin size of {size}" if size else "no bin size would do, so add regions or reads"
        )
        return (
            f"most columns ({' and '.join(sparse)}) have fewer than {options.min_values} values, "
            f"too few for COMPARE: {remedy}"
        )
    reason = _unreliable(comparison)
    return reason and f"COMPARE's {signed(comparison.steps['compare'].difference)} is unreliable here, since {reason}"


def _unreliable(comparison: Comparison) -> str:
    step, paired, bias = comparison.steps["compare"], comparison.steps["paired"], comparison.completion_bias
    if (empty := 1 - step.n / comparison.matrix.shape[0]) > _MANY_EMPTY:
        return f"{empty:.0%} of the regions have no value at all"
    if abs(bias) > max(_LARGE_BIAS, abs(step.difference) / 2):
        return f"it also finds {signed(bias)} in permuted rows"
    if max(step.ci_high, 0) < paired.ci_low or min(step.ci_low, 0) > paired.ci_high:
        return "it falls short of the step measured within regions"
    return ""


def _artefact(naive: Step, step: Step, alpha: float) -> str:
    subject = f"the naive step of {signed(naive.difference)}"
    if not naive.difference or (naive.p_value >= alpha and step.p_value >= alpha):
        return f"{subject} is within chance"
    share = 1 - step.difference / naive.difference
    if share <= 0:
        return f"none of {subject} is an artefact"
    if share >= 1:
        return f"all of {subject} is an artefact"
    return f"{share:.0%} of {subject} is an artefact"


def _plain(size: float) -> str:
    return f"{size:.3f}" if size >= 0.01 else f"{size:.4f}"
