"""False discovery rates, by the step-up procedure of Benjamini and Hochberg (1995)."""

import numpy as np

from cpgkit.core.arrays import Floats, Ints


def q_values(p_values: Floats, tests: float | None = None, *, repeats: Ints | None = None) -> Floats:
    """For each p-value, the lowest false discovery rate at which it passes. NaN is no test, and stays NaN.

    ``tests`` is the number of all tests, where only the p-values up to some limit were kept. A q-value up to that limit
    is then exact, and a larger one errs on the high side. ``repeats`` says how many tests share each p-value.
    """
    tested = np.flatnonzero(~np.isnan(p_values))
    order = tested[np.argsort(p_values[tested])]
    ranks = np.arange(1, len(order) + 1) if repeats is None else np.cumsum(repeats[order])
    if tests is None:
        tests = ranks.max(initial=0)
    rates = p_values[order] * (tests / ranks)
    found = np.full(len(p_values), np.nan)
    found[order] = np.minimum(np.minimum.accumulate(rates[::-1])[::-1], 1)
    return found
