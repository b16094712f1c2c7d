"""One fitter for all six models: many starts on a coarse summary of the sample, then the best on a fine one."""

from functools import partial

import numpy as np
from scipy import special

from cpgkit.core.arrays import Bools, Floats
from cpgkit.signal.distribution import PARAMETERS
from cpgkit.signal.newton import Minimum, minimise
from cpgkit.signal.objectives import ALPHA, CENTRE, LOCATION, NEAREST_MU, PSI, LeastSquares, Likelihood, Objective
from cpgkit.signal.options import GofOptions, ModelFamily
from cpgkit.signal.tally import Tally

COARSE_STEPS, FINE_STEPS = 24, 384
TOLERANCE = 1e-3  # of the log-likelihood, so half that of the AIC
ROUGH_TOLERANCE = 1e-6  # the same for each value, where only the right valley matters
START_PSIS = (0.5, 4.0)
MAX_HOPS = 10
UNBINNED_LOWEST = 10  # the fine summary holds at least this many of the lowest values as they are


class Fitter:
    """Holds what a sample's fits share."""

    def __init__(self, sample: Tally, options: GofOptions) -> None:
        self.objective: Objective = (Likelihood if options.method == "likelihood" else LeastSquares)(sample)
        self._fitted = sample.thinned(options.npoints)
        self.fine = self._fitted.condensed(FINE_STEPS)
        self._coarse = self.fine.condensed(COARSE_STEPS)
        self._halves = []  # for each: the points to fit on, and all of it to be predicted
        for half in sample.halves(options.seed):
            whole = half.condensed(FINE_STEPS)
            self._halves.append(
                (half.thinned(options.npoints).condensed(FINE_STEPS) if options.npoints else whole, whole)
            )

    def fit(self, model: ModelFamily) -> Minimum:
        free = _free(model)
        rough = ROUGH_TOLERANCE * self.fine.total
        found = [self._descend(self._coarse, free, start, rough) for start in self._starts(free)]
        polished = (self._descend(self.fine, free, start, TOLERANCE) for start in _leaders(found))
        best = min(polished, key=_cost)
        if not (free[LOCATION] and best.converged):
            return best
        if isinstance(self.objective, LeastSquares):
            return self._settle_mu(self.objective, free, best)
        return self._release_mu(free, best)

    def is_at_limit(self, point: Floats) -> bool:
        """Whether a shape ran off towards 0 or infinity."""
        return bool((self.objective.bounds == point)[:, [ALPHA, PSI]].any())

    def cross_validate(self, model: ModelFamily, point: Floats) -> float:
        """Refit on each half, and correlate the predictions with the ECDF on the other."""
        total = 0.0
        for (training, _), (_, held_out) in zip(self._halves, self._halves[::-1], strict=True):
            refit = self._descend(training, _free(model), point, ROUGH_TOLERANCE * training.total / 100)
            predicted = self.objective.distribution(refit.point).cdf(held_out.values)
            (first, both), (_, second) = np.cov(predicted, held_out.ecdf, aweights=held_out.weights, ddof=0)
            variances = first * (second + held_out.scatter / held_out.total)
            total += held_out.total * (both / np.sqrt(variances) if variances > 0 else 0)
        return total / self.fine.total

    def standard_errors(self, model: ModelFamily, point: Floats) -> dict[str, float]:
        """Of the parameters that have one. A mu held at its limit does not."""
        free = _free(model) & (self.objective.bounds != point).all(axis=0)
        try:
            covariance = self.objective.covariance(self.fine, free, point)
        except np.linalg.LinAlgError:
            return {}
        fitted = self.objective.distribution(point)
        slopes = np.zeros((4, 4))  # of each parameter, by each coordinate
        slopes[0, ALPHA] = fitted.alpha
        slopes[1, [CENTRE, ALPHA, PSI]] = fitted.scale * np.array([1, point[PSI] / fitted.alpha, -1 / fitted.alpha])
        slopes[2, PSI] = fitted.psi
        slopes[3, LOCATION] = self.objective.mu(point[LOCATION])[1]
        variances = ((slopes[:, free] @ covariance) * slopes[:, free]).sum(axis=1)
        return {name: float(np.sqrt(value)) for name, value in zip(PARAMETERS, variances, strict=True) if value > 0}

    def _descend(self, data: Tally, free: Bools, start: Floats, tolerance: float) -> Minimum:
        return minimise(partial(self.objective.evaluate, data, free), start, free, self.objective.bounds, tolerance)

    def _release_mu(self, free: Bools, best: Minimum) -> Minimum:
        """Where the density is 0 at mu, the likelihood has a true maximum, and mu may pass its bound to reach it."""
        bounds = self.objective.bounds.copy()
        bounds[0, LOCATION] = np.log(NEAREST_MU)
        found = minimise(partial(self.objective.evaluate, self.fine, free), best.point, free, bounds, TOLERANCE)
        return found if found.converged and found.point[ALPHA] + found.point[PSI] > 0 else best

    def _settle_mu(self, objective: LeastSquares, free: Bools, best: Minimum) -> Minimum:
        """A CDF has a corner at mu, so single values matter there. Hop between their gaps while that helps."""
        data, mu = self.fine, self.objective.distribution(best.point).mu
        if data is not self._fitted and np.searchsorted(self._fitted.values, mu) > UNBINNED_LOWEST:
            data = self._fitted.condensed(FINE_STEPS, whole_near=mu)
            best = self._descend(data, free, best.point, TOLERANCE)
        others = free & (np.arange(4) != LOCATION)
        for _ in range(MAX_HOPS):
            locations = objective.other_locations(data, others, best.point)
            starts = (np.append(best.point[:LOCATION], location) for location in locations)
            # The other parameters adjust first, or the opening step would carry mu out of its gap.
            adjusted = sorted((self._descend(data, others, start, TOLERANCE) for start in starts), key=_cost)
            freed = (self._descend(data, free, minimum.point, TOLERANCE) for minimum in adjusted[:3])
            hopped = min(freed, key=_cost)
            if hopped.cost > best.cost - 10 * TOLERANCE:
                break
            best = hopped
        return best

    def _starts(self, free: Bools) -> list[Floats]:
        """Shapes that match the mean and variance of ``ln(x - mu)``, which is the same whatever the units."""
        starts, data = [], self._coarse
        for location in self.objective.start_locations if free[LOCATION] else [0.0]:
            mu = self.objective.mu(location)[0]
            above = data[int(np.searchsorted(data.values, mu, side="right")) :]
            logs, shares = np.log(above.values - mu), above.weights / above.total
            tamed = np.clip(logs, *np.log(above.quantiles(np.array([0.02, 0.98])) - mu))
            variance = max(shares @ (tamed - shares @ tamed) ** 2, 1e-8)
            if free[ALPHA]:
                psis = START_PSIS if free[PSI] else (1.0,)
                shapes = [(np.sqrt(special.zeta(2, psi) / variance), psi) for psi in psis]
            else:
                shapes = [(1.0, (1 + np.sqrt(1 + 4 * variance)) / (2 * variance))]
            for alpha, psi in shapes:
                centre = self.objective.centre(logs, shares, alpha, psi)
                starts.append(np.array([centre, np.log(alpha), np.log(psi), location]))
        return starts


def _free(model: ModelFamily) -> Bools:
    return np.array([name in model.parameters for name in ("scale", "alpha", "psi", "mu")])


def _cost(minimum: Minimum) -> float:
    return minimum.cost


def _leaders(found: list[Minimum]) -> list[Floats]:
    """The two lowest minima that are not the same one."""
    best, *others = (minimum.point for minimum in sorted(found, key=_cost))
    return [best, *[point for point in others if np.abs(point - best).max() > 0.02][:1]]
