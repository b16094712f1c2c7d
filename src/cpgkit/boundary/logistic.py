"""Many small ridge-penalised logistic regressions with fractional responses, fitted at once by Newton's method."""

from typing import NamedTuple

import numpy as np

from cpgkit.core.arrays import Bools, Floats

#: Fitting stops when a step gains less log-likelihood than this. The error left is then about its square.
EXACT, FINE, ROUGH = 1e-9, 1e-5, 0.1

_MAX_ITERATIONS = 100
_MAX_HALVINGS = 40
_FAR = 40  # logits beyond this are as good as infinite
_SAFE_MOVE = 1.75  # a Newton step that changes no logit by more than this cannot lower the likelihood
_VALUES_AT_ONCE = 1 << 14  # fits the processor's cache


class Ridge(NamedTuple):
    """A penalty of ``strength`` / 2 times the coefficients' squared distance from ``centre``."""

    strength: float
    centre: Floats | float = 0.0  # (weightings, terms)


def logistic(logits: Floats) -> Floats:
    """Overwrites its argument."""
    np.clip(logits, -_FAR, _FAR, out=logits)
    np.exp(logits, out=logits)
    logits /= 1 + logits
    return logits


def logits_of(coefficients: Floats, design: Floats) -> Floats:
    """In the design's precision."""
    return coefficients.astype(design.dtype) @ design


def fit(
    design: Floats, levels: Floats, weights: Bools, start: Floats, ridge: Ridge, tolerance: float
) -> tuple[Floats, Floats]:
    """Coefficients, and the penalised information matrices, for each problem and each weighting of its values.

    The shapes are: design (problems, terms, values), levels (problems, 1, values), weights (problems, weightings,
    values), and start (problems, weightings, terms).
    """
    problems, terms, values = design.shape
    solved, information = start.copy(), np.empty((*start.shape, terms))
    active, coefficients = np.arange(problems), start
    for _ in range(_MAX_ITERATIONS):
        gradient = ridge.strength * (ridge.centre - coefficients)
        curvature = np.tile(ridge.strength * np.eye(terms), (*gradient.shape[:2], 1, 1))
        for first in range(0, values, _VALUES_AT_ONCE):
            part = np.s_[..., first : first + _VALUES_AT_ONCE]
            fitted = logistic(logits_of(coefficients, design[part]))
            gradient += ((levels[part] - fitted) * weights[part]) @ design[part].mT
            fitted *= 1 - fitted
            fitted *= weights[part]
            weighted = (fitted[:, :, None] * design[part][:, None]).reshape(len(active), -1, fitted.shape[-1])
            curvature += (weighted @ design[part].mT).reshape(curvature.shape)
        move = np.linalg.solve(curvature, gradient[..., None])[..., 0]
        coefficients = coefficients + _shortened(move, coefficients, design, levels, weights, ridge)
        solved[active], information[active] = coefficients, curvature
        going = ((move * gradient).sum(-1) > tolerance).any(-1)
        if not going.any():
            break
        if not going.all():
            active, coefficients, design, levels, weights = (
                array[going] for array in (active, coefficients, design, levels, weights)
            )
    return solved, information


def _shortened(
    move: Floats, coefficients: Floats, design: Floats, levels: Floats, weights: Bools, ridge: Ridge
) -> Floats:
    """Halve each long step until it improves its fit."""
    problem, weighting = np.nonzero(np.abs(logits_of(move, design)).max(-1) > _SAFE_MOVE)
    if not len(problem):
        return move
    move, centres = move.copy(), np.broadcast_to(ridge.centre, move.shape)

    def loss(at: Floats) -> Floats:
        logits, distance = (at[:, None] @ design[problem])[:, 0], at - centres[problem, weighting]
        losses = np.log(1 + np.exp(-np.abs(logits))) + np.maximum(logits, 0) - levels[problem, 0] * logits
        return np.vecdot(losses, weights[problem, weighting]) + ridge.strength / 2 * np.vecdot(distance, distance)

    before = loss(coefficients[problem, weighting])
    for _ in range(_MAX_HALVINGS):
        if not len(problem):
            break
        worse = loss(coefficients[problem, weighting] + move[problem, weighting]) > before
        problem, weighting, before = problem[worse], weighting[worse], before[worse]
        move[problem, weighting] /= 2
    return move
