"""What the two methods minimise, in units of log-likelihood, with derivatives and the covariance of the estimates.

A point is (m, ln alpha, ln psi, location), where ``ln z = ln psi + alpha (ln(x - mu) - m)``. Then m stays near the
logarithm of the data whatever the shapes, and the long valley towards the log-normal is straight. A change of units
only shifts m. The location coordinate is 0 where mu is 0.
"""

from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from cpgkit.core.arrays import Bools, Floats
from cpgkit.signal.distribution import Distribution, capped_exp, incomplete_gamma
from cpgkit.signal.newton import Evaluation
from cpgkit.signal.tally import Tally

CENTRE, ALPHA, PSI, LOCATION = range(4)
_SHAPE_BOUNDS = np.log([[1e-3, 1e-3], [1e5, 1e8]])
_GAP_OFFSETS = np.array([*range(1, 13), 14, 16, 19, 23, 28, 34, 42, 52, 64])
_GAPS_TRIED = 8
NEAREST_MU = 1e-10  # to the smallest value, as a share of it


class Objective(ABC):
    bounds: Floats
    start_locations: Floats

    @abstractmethod
    def mu(self, location: float) -> tuple[float, float]:
        """mu at this coordinate, and its derivative."""

    @abstractmethod
    def evaluate(self, data: Tally, free: Bools, point: Floats) -> Evaluation: ...

    @abstractmethod
    def covariance(self, data: Tally, free: Bools, point: Floats) -> Floats:
        """Of the free coordinates."""

    @abstractmethod
    def centre(self, logs: Floats, shares: Floats, alpha: float, psi: float) -> float:
        """A start for m, from the values of ``ln(x - mu)``."""

    def distribution(self, point: Floats) -> Distribution:
        alpha, psi = np.exp(point[ALPHA:LOCATION])
        return Distribution(alpha, point[CENTRE] - point[PSI] / alpha, psi, self.mu(point[LOCATION])[0])

    def _bound(self, lowest_location: float, highest_location: float) -> None:
        self.bounds = np.column_stack([[-np.inf, np.inf], _SHAPE_BOUNDS, [lowest_location, highest_location]])


class LeastSquares(Objective):
    """``n / 2 * ln(RSS)`` between the model's and the empirical CDF. The location is mu over the median."""

    def __init__(self, sample: Tally) -> None:
        *low, self._unit = sample.quantiles(np.array([0.01, 0.05, 0.12, 0.2, 0.3, 0.5]))
        first, second = sample.values[:2]
        starts = [0, max(first - (second - first) / 2, first / 2), *np.multiply(low, 0.999)]
        self.start_locations = np.unique(starts) / self._unit
        self._bound(0, sample.values[-2] / self._unit)

    def mu(self, location: float) -> tuple[float, float]:
        return location * self._unit, self._unit

    def centre(self, logs: Floats, shares: Floats, alpha: float, psi: float) -> float:
        return float(shares @ logs - (special.digamma(psi) - np.log(psi)) / alpha)

    def other_locations(self, data: Tally, others: Bools, point: Floats) -> Floats:
        """Where further minima may lie near this one. ``others`` marks the free coordinates besides the location."""
        # A CDF that rises steeply from mu puts a ridge in the sum of squares wherever mu passes a value. So the gaps
        # nearby are ranked by the sum that would remain once the other parameters had adjusted, to first order.
        fitted = self.distribution(point)
        gaps = np.searchsorted(data.values, fitted.mu) + np.concatenate([-_GAP_OFFSETS, _GAP_OFFSETS])
        gaps = np.unique(np.clip(gaps, 0, data.values.size - 2))
        edges = np.concatenate([[0], data.values])
        mus = (edges[gaps] + np.outer([0.25, 0.75], edges[gaps + 1] - edges[gaps])).ravel()
        roots = np.sqrt(data.weights)
        jacobian = self._jacobian(data.values, others, fitted, fitted.cdf(data.values))[others] * roots
        residuals = (fitted.cdf(data.values - (mus - fitted.mu)[:, None]) - data.ecdf) * roots
        remaining = (residuals**2).sum(axis=1) - ((residuals @ np.linalg.qr(jacobian.T)[0]) ** 2).sum(axis=1)
        return mus[np.argsort(remaining)[:_GAPS_TRIED]] / self._unit

    def evaluate(self, data: Tally, free: Bools, point: Floats) -> Evaluation:
        distribution = self.distribution(point)
        cdf = distribution.cdf(data.values)
        residuals = cdf - data.ecdf
        squares = max(float(data.weights @ residuals**2) + data.scatter, 1e-300)

        def derivatives() -> tuple[Floats, Floats]:
            jacobian = self._jacobian(data.values, free, distribution, cdf)
            weighted = jacobian * (data.weights * (data.total / squares))
            return weighted @ residuals, weighted @ jacobian.T

        return data.total / 2 * np.log(squares), derivatives

    def covariance(self, data: Tally, free: Bools, point: Floats) -> Floats:
        # Each observation moves the ECDF at every value above it, so the residuals are far from independent.
        distribution = self.distribution(point)
        jacobian = self._jacobian(data.values, free, distribution, distribution.cdf(data.values))[free]
        shares = data.weights / data.total
        weighted = jacobian * shares
        influence = np.linalg.solve(weighted @ jacobian.T, np.cumsum(weighted[:, ::-1], axis=1)[:, ::-1])
        return np.cov(influence, aweights=shares, ddof=0) / data.total

    def _jacobian(self, values: Floats, free: Bools, distribution: Distribution, cdf: Floats) -> Floats:
        jacobian = np.zeros((4, values.size))
        above = slice(np.searchsorted(values, distribution.mu, side="right"), None)
        alpha, psi, log_z = distribution.alpha, distribution.psi, distribution.log_z(values[above])
        slope = np.exp(psi * log_z - capped_exp(log_z) - special.gammaln(psi))  # of F, by ln z
        jacobian[CENTRE, above] = -alpha * slope
        jacobian[ALPHA, above] = (log_z - np.log(psi)) * slope
        if free[PSI]:  # this derivative has no closed form
            step = 1e-6
            jacobian[PSI, above] = (incomplete_gamma(psi * np.exp(step), log_z + step) - cdf[above]) / step
        if free[LOCATION]:
            jacobian[LOCATION, above] = -alpha * slope * self._unit / (values[above] - distribution.mu)
        return jacobian


class Likelihood(Objective):
    """Minus the log-likelihood. The location is ``ln(1 - mu / min(x))``.

    Where the density is infinite at mu, the likelihood grows without limit as mu nears the smallest value. So the
    bounds keep mu below that value by the gap to the next. Any nearer, and chance would often favour having a mu.
    """

    def __init__(self, sample: Tally) -> None:
        self._smallest, second = sample.values[:2]
        nearest = np.log(np.clip(second / self._smallest - 1, NEAREST_MU, 1))
        self.start_locations = np.unique([0, nearest / 2, nearest])
        self._bound(nearest, 0)

    def mu(self, location: float) -> tuple[float, float]:
        return abs(self._smallest * np.expm1(location)), -self._smallest * np.exp(location)

    def centre(self, logs: Floats, shares: Floats, alpha: float, psi: float) -> float:
        return float(logs[-1] + np.log(shares @ np.exp(alpha * (logs - logs[-1]))) / alpha)

    def evaluate(self, data: Tally, free: Bools, point: Floats) -> Evaluation:
        distribution = self.distribution(point)
        cost = -float(data.weights @ distribution.log_density(data.values))
        return cost, lambda: self._derivatives(data, distribution)

    def covariance(self, data: Tally, free: Bools, point: Floats) -> Floats:
        return np.linalg.inv(self._derivatives(data, self.distribution(point))[1][free][:, free])

    def _derivatives(self, data: Tally, distribution: Distribution) -> tuple[Floats, Floats]:
        # The log-density is ln alpha + psi ln z - z - ln Gamma(psi) - ln(x - mu).
        alpha, psi, weights, total = distribution.alpha, distribution.psi, data.weights, data.total
        log_z = distribution.log_z(data.values)
        z = capped_exp(log_z)
        nearness = (self._smallest - distribution.mu) / (data.values - distribution.mu)
        chain = np.stack([np.full(z.size, -alpha), log_z - np.log(psi), np.ones(z.size), alpha * nearness])  # of ln z
        through_z = chain @ (weights * (psi - z))
        through_psi = psi * (weights @ log_z - total * special.digamma(psi))
        gradient = through_z + np.array([0, total, through_psi, -weights @ nearness])

        crossed = np.zeros((4, 4))
        crossed[PSI] = psi * (chain @ weights)
        crossed[ALPHA, [CENTRE, LOCATION]] = through_z[[CENTRE, LOCATION]]
        own = [
            0,
            through_z[ALPHA],
            through_psi - total * psi**2 * special.zeta(2, psi),
            weights @ ((alpha * (psi - z) - 1) * nearness * (1 - nearness)),
        ]
        hessian = crossed + crossed.T + np.diag(own) - (chain * (weights * z)) @ chain.T
        return -gradient, -hessian
