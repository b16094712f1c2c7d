"""The generalised gamma distribution, of which every noise model is a case."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from cpgkit.core.arrays import Floats

PARAMETERS = ("alpha", "scale", "psi", "mu")

# Below this ln z, the first term of the incomplete gamma function's series is exact.
_SERIES_LIMIT = -40.0
_LARGEST_LOG = 600.0
_SLOW_UP_TO = 1.1


def capped_exp(logs: Floats) -> Floats:
    return np.exp(np.minimum(logs, _LARGEST_LOG))


@dataclass(frozen=True)
class Distribution:
    """``F(x) = P(psi, z)`` with ``z = ((x - mu) / scale) ** alpha``, for x above mu.

    The work is done in logarithms: fits pass through shapes at which the scale and z underflow.
    """

    alpha: float
    log_scale: float
    psi: float
    mu: float

    @property
    def scale(self) -> float:
        return float(capped_exp(np.array(self.log_scale)))

    def log_z(self, x: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return self.alpha * (np.log(np.maximum(x - self.mu, 0)) - self.log_scale)

    def cdf(self, x: Floats) -> Floats:
        return incomplete_gamma(self.psi, self.log_z(x))

    def survival(self, x: Floats) -> Floats:
        """``1 - F(x)``, precise far into the tail."""
        log_z = self.log_z(x)
        shares = special.gammaincc(self.psi, capped_exp(log_z))
        small = log_z < _SERIES_LIMIT
        shares[small] = 1 - incomplete_gamma(self.psi, log_z[small])
        return shares

    def log_density(self, x: Floats) -> Floats:
        """For x above mu."""
        log_distance = np.log(x - self.mu)
        log_z = self.alpha * (log_distance - self.log_scale)
        return self.psi * log_z - capped_exp(log_z) - log_distance + (np.log(self.alpha) - special.gammaln(self.psi))

    def critical_value(self, share: float) -> float:
        """The value that this share of the distribution exceeds."""
        log_z = (np.log1p(-share) + special.gammaln(self.psi + 1)) / self.psi
        if log_z >= _SERIES_LIMIT:
            log_z = np.log(special.gammainccinv(self.psi, share))
        return float(self.mu + capped_exp(self.log_scale + log_z / self.alpha))


def incomplete_gamma(psi: float, log_z: Floats) -> Floats:
    """The regularised lower incomplete gamma function, ``P(psi, z)``."""
    if psi == 1:
        return -np.expm1(-capped_exp(log_z))
    z = capped_exp(log_z)
    # Just above z = 1, SciPy is 50 times slower for a psi below z. P(psi + 1, z) is not, and differs by one term.
    slow = (z > max(psi, 1)) & (z <= _SLOW_UP_TO)
    shares = special.gammainc(np.where(slow, psi + 1, psi), z)
    shares[slow] += np.exp(psi * log_z[slow] - z[slow] - special.gammaln(psi + 1))
    small = log_z < _SERIES_LIMIT
    shares[small] = np.exp(psi * log_z[small] - special.gammaln(psi + 1))
    return shares
