"""What gof says of its samples: gof.tsv, models.tsv and a sentence for each."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from cpgkit.signal.distribution import PARAMETERS
from cpgkit.signal.fitted_sample import FittedSample
from cpgkit.signal.options import ALTERNATIVE, BEST, SIGNIFICANCE, GofOptions

_STATISTICS = {
    "BIC": "bic",
    "DEV": "rss",
    "Adj.R.Square": "adjusted_r_square",
    "rho": "rho",
    "logLik": "log_likelihood",
    "KS": "kolmogorov",
    "critical_value": "critical_value",
    "share_above": "share_above",
}
MODEL_COLUMNS = (
    *("sample", "model", *PARAMETERS, "AIC", "R.Cross.val", "status", "choice", "reason"),
    *(f"{name}_se" for name in PARAMETERS),
    *(*_STATISTICS, "n", "method", "column", "absolute"),
)


def report_rows(samples: Sequence[FittedSample], options: GofOptions) -> list[dict[str, Any]]:
    rows = []
    for sample in samples:
        row: dict[str, Any] = {"sample": sample.name}
        for fit in sample.selection.fits:
            row |= {f"{fit.model.short}_AIC": fit.aic, f"{fit.model.short}_R.Cross.val": float(fit.r_cross_val)}
        best, alternative = sample.selection.best, sample.selection.alternative
        row["bestModel"] = best.model.short if best else None
        if options.alt_models:
            row["altModel"] = alternative.model.short if alternative else None
        rows.append(row)
    return rows


def model_rows(sample: FittedSample, options: GofOptions) -> Iterator[dict[str, Any]]:
    selection = sample.selection
    for fit in selection.fits:
        yield {
            "sample": sample.name,
            "model": fit.model.name,
            **{name: float(getattr(fit.distribution, name, math.nan)) for name in PARAMETERS},
            "AIC": fit.aic,
            "R.Cross.val": float(fit.r_cross_val),
            "status": fit.status,
            "choice": BEST if fit is selection.best else ALTERNATIVE if fit is selection.alternative else None,
            "reason": fit.reason,
            **{f"{name}_se": fit.errors.get(name, math.nan) for name in PARAMETERS},
            **{label: getattr(fit.goodness, name, math.nan) for label, name in _STATISTICS.items()},
            "n": sample.outline.n if sample.outline else None,
            "method": options.method,
            "column": sample.column,
            "absolute": "yes" if options.absolute else "no",
        }


def verdict(sample: FittedSample) -> str:
    best = sample.selection.best
    if not best or not best.goodness:
        return f"{sample.name}: no model fits."
    critical, share = best.goodness.critical_value, best.goodness.share_above
    above = f"{share:.2%} of the values exceed its critical value, {critical:.4g} ({SIGNIFICANCE:.0%} expected)"
    return f"{sample.name}: the best model is {best.model.name}; {above}."
