"""Fit the noise models to one sample, reject the meaningless fits, and choose among the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from cpgkit.core.arrays import Floats
from cpgkit.core.errors import DataError
from cpgkit.core.parallel import ordered_map
from cpgkit.signal.distribution import Distribution
from cpgkit.signal.fitting import Fitter
from cpgkit.signal.goodness import Goodness, measure
from cpgkit.signal.options import FLAGGED, MIN_VALUES, OK, REJECTED, GofOptions, ModelFamily
from cpgkit.signal.tally import Tally

MAX_VALUES = 999_999_999  # the most that NumPy's hypergeometric draw can halve
SMALLEST, LARGEST = 1e-100, 1e100


@dataclass(frozen=True)
class ModelFit:
    model: ModelFamily
    status: str
    reason: str | None = None
    distribution: Distribution | None = None  # of a rejected model: where the search ended
    goodness: Goodness | None = None
    r_cross_val: float = 0.0
    errors: dict[str, float] = field(default_factory=dict)

    @property
    def aic(self) -> float:
        return self.goodness.aic if self.goodness else np.inf


@dataclass(frozen=True)
class ModelChoice:
    fits: list[ModelFit]
    best: ModelFit | None
    alternative: ModelFit | None  # the other criterion's choice, where the two disagree


def positive_values(numbers: Floats, absolute: bool) -> Tally:
    """What is fitted. NaN is a missing value."""
    if np.isinf(numbers).any():
        raise DataError(f"{np.isinf(numbers).sum():,} value(s) are infinite. Remove them, or write NA in their place.")
    if absolute:
        numbers = np.abs(numbers)
    elif negative := np.count_nonzero(numbers < 0):
        raise DataError(
            f"{negative:,} value(s) are negative, which no divergence is. For a difference such as TV, add --absolute."
        )
    numbers = numbers[numbers > 0]
    if numbers.size < MIN_VALUES:
        raise DataError(
            f"too few values: {numbers.size} are positive, and a fit needs at least {MIN_VALUES}. Give more sites."
        )
    if numbers.size > MAX_VALUES:
        raise DataError(f"there are more values than the limit of {MAX_VALUES:,}. Fit each context on its own.")
    sample = Tally.of(numbers)
    if sample.values.size == 1:
        raise DataError(f"the positive values are constant (all {numbers[0]:g}), so nothing fits. Check the column.")
    if sample.values[0] < SMALLEST or sample.values[-1] > LARGEST:
        raise DataError(f"some values lie outside the limits of {SMALLEST:g} to {LARGEST:g}. Check the column.")
    return sample


def select_model(sample: Tally, options: GofOptions, threads: int | None = 1) -> ModelChoice:
    fitter = Fitter(sample, options)
    fits = list(ordered_map(lambda model: _fit(sample, fitter, model, options), options.models, threads))
    return choose(fits, options.r_cv)


def contenders(fits: Sequence[ModelFit]) -> list[ModelFit]:
    """The fits that may be chosen. A flagged mu gives way to the same model without one, where that was fitted."""
    usable = [fit for fit in fits if fit.status != REJECTED]
    with_stand_in = {(*fit.model.parameters, "mu") for fit in usable}
    return [fit for fit in usable if fit.status == OK or fit.model.parameters not in with_stand_in]


def choose(fits: Sequence[ModelFit], by_cross_validation: bool) -> ModelChoice:
    candidates = contenders(fits)
    if not candidates:
        return ModelChoice(list(fits), None, None)
    best = min(candidates, key=lambda fit: fit.aic)
    other = max(candidates, key=lambda fit: (fit.r_cross_val, -fit.aic))
    if by_cross_validation:
        best, other = other, best
    return ModelChoice(list(fits), best, None if other is best else other)


def _fit(sample: Tally, fitter: Fitter, model: ModelFamily, options: GofOptions) -> ModelFit:
    k, distinct = len(model.parameters), fitter.fine.values.size
    if distinct <= k:
        return ModelFit(model, REJECTED, f"{distinct} distinct value(s) are too few for {k} parameters")
    # A trial step may overflow. Its cost is then not finite, and the search turns back.
    with np.errstate(all="ignore"):
        try:
            return _judge(sample, fitter, model, options)
        except np.linalg.LinAlgError:
            return ModelFit(model, REJECTED, "the fit did not converge")


def _judge(sample: Tally, fitter: Fitter, model: ModelFamily, options: GofOptions) -> ModelFit:
    _, point, converged = fitter.fit(model)
    fitted = fitter.objective.distribution(point)
    located = "mu" in model.parameters
    if located and fitted.mu <= 0:
        return ModelFit(model, REJECTED, "the best mu is not above 0", fitted)
    if fitted.scale < options.min_scale:
        return ModelFit(model, REJECTED, f"the scale is below the minimum of {options.min_scale:g}", fitted)
    if not converged or fitter.is_at_limit(point) or fitted.scale < np.finfo(float).tiny:
        return ModelFit(model, REJECTED, "the fit did not converge", fitted)
    smallest = sample.values[0]
    flagged = located and fitted.mu < options.min_mu and abs(fitted.mu - smallest) / smallest > options.mu_rel_err
    return ModelFit(
        model,
        FLAGGED if flagged else OK,
        f"mu is below {options.min_mu:g} and far from the smallest value" if flagged else None,
        fitted,
        measure(sample, fitted, len(model.parameters), options.method == "likelihood"),
        fitter.cross_validate(model, point),
        fitter.standard_errors(model, point),
    )
