"""How well a distribution fits, measured on every value of the sample."""

from dataclasses import dataclass

import numpy as np

from cpgkit.signal.distribution import Distribution
from cpgkit.signal.options import SIGNIFICANCE
from cpgkit.signal.tally import Tally


@dataclass(frozen=True)
class Goodness:
    aic: float
    bic: float
    rss: float
    adjusted_r_square: float
    rho: float
    log_likelihood: float  # NaN unless fitted by it: least squares may put mu above some values
    kolmogorov: float
    critical_value: float
    share_above: float


def measure(sample: Tally, distribution: Distribution, k: int, by_likelihood: bool) -> Goodness:
    """``k`` is the number of fitted parameters."""
    n = sample.total
    rss = kolmogorov = log_likelihood = ecdf_sum = ecdf_squares = 0.0
    for chunk in sample.chunks():
        residuals = distribution.cdf(chunk.values) - chunk.ecdf
        rss += float(chunk.weights @ residuals**2)
        kolmogorov = max(kolmogorov, -residuals.min(), (residuals + chunk.weights / n).max())
        ecdf_sum += float(chunk.weights @ (1 - chunk.ecdf))
        ecdf_squares += float(chunk.weights @ (1 - chunk.ecdf) ** 2)
        if by_likelihood:
            log_likelihood += float(chunk.weights @ distribution.log_density(chunk.values))
    if by_likelihood:
        misfit, counted = -2 * log_likelihood, k
    else:
        misfit, counted = n * (1 + np.log(2 * np.pi * max(rss, 1e-300) / n)), k + 1  # the residual variance counts too
    unexplained = rss / ((n - k) * (ecdf_squares - ecdf_sum**2 / n) / (n - 1))
    critical_value = distribution.critical_value(SIGNIFICANCE)
    return Goodness(
        aic=float(misfit + 2 * counted),
        bic=float(misfit + np.log(n) * counted),
        rss=float(rss),
        adjusted_r_square=float(1 - unexplained),
        rho=float(1 - (n - 1) / (n - k - 1) * (n - 2) / (n - k - 2) * (n + 1) / n * unexplained),
        log_likelihood=float(log_likelihood) if by_likelihood else np.nan,
        kolmogorov=float(kolmogorov),
        critical_value=critical_value,
        share_above=float(sample.share_above(np.array(critical_value))),
    )
