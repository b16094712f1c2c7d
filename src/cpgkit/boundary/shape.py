"""Whether methylation steps at the boundary, or changes along the flanks: a regression discontinuity design.

Each row has an intercept of its own (fixed effects), so only differences within rows count, and the Yule-Simpson effect
cannot arise. Each row has the same total weight.
"""

from dataclasses import dataclass, replace

import numpy as np

from cpgkit.boundary.options import CompareOptions
from cpgkit.boundary.steps import Clusters, Finding, Quantity
from cpgkit.core.arrays import Floats, Ints
from cpgkit.methylome.region_matrix import Matrix

#: The share of each flank, next to the boundary, that may have a slope of its own.
NEAR = 0.25
_STRAIGHT_TERMS = 3
_FEWEST_UNITS = 20
_SINGULAR = 1e10


@dataclass(frozen=True)
class Shape:
    """Each is a change in level, read from 5' to 3'."""

    upstream_trend: Finding = Finding()  # noqa: RUF009  # along the whole flank
    jump: Finding = Finding()  # noqa: RUF009  # at the boundary itself
    downstream_trend: Finding = Finding()  # noqa: RUF009

    def slopes(self, options: CompareOptions) -> bool:
        """Whether either flank does. Two are tested, so each gets half of alpha."""
        return min(self.upstream_trend.p_value, self.downstream_trend.p_value) < options.alpha / 2


def fit_shape(matrix: Matrix, units: Ints, options: CompareOptions) -> Shape:
    """A straight line on each side gives the trends. If either slopes, the lines may bend to give the jump."""
    height, rows = matrix.shape[0], matrix.rows
    counts = np.bincount(rows, minlength=height)
    clusters = Clusters(units, counts > 1)
    if clusters.count < _FEWEST_UNITS:
        return Shape()
    weights = 1 / counts[rows]

    def within_rows(values: Floats) -> Floats:
        return values - np.bincount(rows, values * weights, height)[rows]

    levels = within_rows(matrix.levels)
    terms = np.array([within_rows(term[matrix.columns]) for term in _terms_by_column(matrix)])

    def regress(design: Floats) -> list[Finding]:
        weighted = design * weights
        information = weighted @ design.T
        if np.linalg.cond(information) > _SINGULAR:
            return []
        coefficients = np.linalg.solve(information, weighted @ levels)
        errors = levels - coefficients @ design
        pulls = np.linalg.solve(information, [np.bincount(rows, term * errors, height) for term in weighted])
        quantities = map(Quantity, coefficients.tolist(), pulls)
        return [clusters.test(quantity, options.conf_level).within(1) for quantity in quantities]

    straight = regress(terms[:_STRAIGHT_TERMS])
    if not straight:
        return Shape()
    jump, upstream, downstream = straight
    shape = Shape(upstream, jump, downstream)
    bent = regress(terms) if shape.slopes(options) else []
    return replace(shape, jump=bent[0]) if bent else shape


def _terms_by_column(matrix: Matrix) -> list[Floats]:
    """The side, each side's line, and each side's bend. Places run from -1 to 1."""
    edges = matrix.edges
    centres = (edges[:-1] + edges[1:]) / 2
    upstream, downstream = np.minimum(centres, 0) / -edges[0], np.maximum(centres, 0) / edges[-1]
    side = (matrix.positions >= 0).astype(float)
    return [side, upstream, downstream, np.maximum(upstream, -NEAR), np.minimum(downstream, NEAR)]
