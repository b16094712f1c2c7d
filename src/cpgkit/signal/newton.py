"""A damped Newton search within bounds, for a handful of parameters.

Importing scipy.optimize takes longer than all of a usual sample's fits, and none of its bounded methods takes a
Hessian and a tolerance in the cost's own units.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from cpgkit.core.arrays import Bools, Floats

MAX_STEPS = 200
MAX_STRIDE = 2.0  # the coordinates are logarithms, or of order 1
_MAX_DAMPING = 1e8

#: The cost at a point, and a function for its gradient and Hessian there, which only accepted points need.
Evaluation: TypeAlias = tuple[float, Callable[[], tuple[Floats, Floats]]]


class Minimum(NamedTuple):
    cost: float
    point: Floats
    converged: bool


def minimise(
    evaluate: Callable[[Floats], Evaluation], start: Floats, free: Bools, bounds: Floats, tolerance: float
) -> Minimum:
    """Move the ``free`` coordinates until less than ``tolerance`` is left to gain."""
    lower, upper = bounds
    point = np.clip(start, lower, upper)
    cost, derivatives = evaluate(point)
    damping = 1e-6
    for _ in range(MAX_STEPS):
        gradient, hessian = derivatives()
        if not np.isfinite(cost + gradient.sum() + hessian.sum()):
            break
        held = ((point <= lower) & (gradient > 0)) | ((point >= upper) & (gradient < 0))
        moving = free & ~held & (hessian.diagonal() != 0)
        units = 1 / np.sqrt(np.abs(hessian.diagonal()[moving]))
        curvatures, axes = np.linalg.eigh(hessian[moving][:, moving] * units * units[:, None])
        curvatures = np.abs(curvatures) + 1e-14  # so that a saddle is left downhill
        slopes = (gradient[moving] * units) @ axes
        if slopes @ (slopes / curvatures) < 2 * tolerance:
            return Minimum(cost, point, True)
        while True:
            step = np.zeros(point.size)
            step[moving] = -units * (axes @ (slopes / (curvatures + damping)))
            trial = np.clip(point + step / max(1, np.abs(step).max() / MAX_STRIDE), lower, upper)
            trial_cost, trial_derivatives = evaluate(trial)
            if trial_cost < cost:
                break
            damping = max(damping * 10, curvatures.min())
            if damping > _MAX_DAMPING:
                return Minimum(cost, point, True)  # a corner, or the limit of rounding
        gain, promised = cost - trial_cost, -gradient @ (trial - point)
        point, cost, derivatives = trial, trial_cost, trial_derivatives
        if gain < tolerance / 100:
            return Minimum(cost, point, True)
        damping = damping / 10 if gain > promised / 4 else max(damping * 2, curvatures.min())
    return Minimum(cost if np.isfinite(cost) else np.inf, point, False)
