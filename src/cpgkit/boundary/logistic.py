"""Many small logistic regressions with fractional responses, fitted at once by Newton's method."""

import numpy as np

from cpgkit.core.arrays import Floats

#: A penalty of RIDGE / 2 times the squared coefficients. It keeps them finite under separation, and leaves at zero one
#: that the data say nothing about.
RIDGE = 1e-8
#: Fitting stops when a step gains less log-likelihood than this. The error left is then about its square.
EXACT, ROUGH = 1e-9, 1e-3

_MAX_ITERATIONS = 100
_MAX_HALVINGS = 40
_FAR = 40  # logits beyond this are as good as infinite
_SAFE_MOVE = 1.75  # a Newton step that changes no logit by more than this cannot lower the likelihood


def logistic(logits: Floats) -> Floats:
    """Overwrites its argument."""
    np.clip(logits, -_FAR, _FAR, out=logits)
    np.exp(logits, out=logits)
    logits /= 1 + logits
    return logits


def fit(design: Floats, levels: Floats, weights: Floats, start: Floats, tolerance: float) -> tuple[Floats, Floats]:
    """Coefficients, and the information matrices at them, for each problem and each weighting of its values.

    The shapes are: design (problems, terms, values), levels (problems, 1, values), weights (problems, weightings,
    values), and start (problems, weightings, terms).
    """
    problems, terms, values = design.shape
    solved, information = start.copy(), np.empty((*start.shape, terms))
    active, coefficients = np.arange(problems), start
    for _ in range(_MAX_ITERATIONS):
        fitted = logistic(coefficients @ design)
        gradient = ((levels - fitted) * weights) @ design.mT - RIDGE * coefficients
        fitted *= 1 - fitted
        fitted *= weights
        weighted = (fitted[:, :, None] * design[:, None]).reshape(len(active), -1, values)
        curvature = (weighted @ design.mT).reshape(*gradient.shape, terms) + RIDGE * np.eye(terms)
        move = np.linalg.solve(curvature, gradient[..., None])[..., 0]
        coefficients = coefficients + _shortened(move, coefficients, design, levels, weights)
        solved[active], information[active] = coefficients, curvature
        going = ((move * gradient).sum(-1) > tolerance).any(-1)
        if not going.any():
            break
        if not going.all():
            active, coefficients, design, levels, weights = (
                array[going] for array in (active, coefficients, design, levels, weights)
            )
    return solved, information


def _shortened(move: Floats, coefficients: Floats, design: Floats, levels: Floats, weights: Floats) -> Floats:
    """Halve each long step until it improves its fit."""
    # No term lies outside 0..1, so most steps are seen to be short without a look at the data.
    problem, weighting = np.nonzero(np.abs(move).sum(-1) > _SAFE_MOVE)
    if len(problem):
        reach = np.abs(move @ design).max(-1)[problem, weighting]
        problem, weighting = problem[reach > _SAFE_MOVE], weighting[reach > _SAFE_MOVE]
    move = move.copy()

    def loss(at: Floats) -> Floats:
        logits = (at[:, None] @ design[problem])[:, 0]
        losses = np.log(1 + np.exp(-np.abs(logits))) + np.maximum(logits, 0) - levels[problem, 0] * logits
        return np.vecdot(losses, weights[problem, weighting]) + RIDGE / 2 * np.vecdot(at, at)

    before = loss(coefficients[problem, weighting])
    for _ in range(_MAX_HALVINGS):
        if not len(problem):
            break
        worse = loss(coefficients[problem, weighting] + move[problem, weighting]) > before
        problem, weighting, before = problem[worse], weighting[worse], before[worse]
        move[problem, weighting] /= 2
    return move
