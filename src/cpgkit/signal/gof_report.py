"""What gof says of its samples: gof.tsv, models.tsv and a sentence for each."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from cpgkit.signal.distribution import PARAMETERS
from cpgkit.signal.fitted_sample import FittedSample
from cpgkit.signal.options import ALTERNATIVE, BEST, SIGNIFICANCE, GofOptions
from cpgkit.signal.selection import contenders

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


def report_row(sample: FittedSample, options: GofOptions) -> dict[str, Any]:
    best, alternative = sample.choice.best, sample.choice.alternative
    row: dict[str, Any] = {"sample": sample.name, "bestModel": best.model.short if best else None}
    if options.alt_models:
        row["altModel"] = alternative.model.short if alternative else None
    row["note"] = "; ".join(_explanations(sample)) or None
    for fit in sample.choice.fits:
        row |= {f"{fit.model.short}_AIC": fit.aic, f"{fit.model.short}_R.Cross.val": float(fit.r_cross_val)}
    return row


def _explanations(sample: FittedSample) -> Iterator[str]:
    """Why the best model is not the one that a reader of the row would pick."""
    best, alternative = sample.choice.best, sample.choice.alternative
    if not best:
        yield sample.failure or "every model was rejected"
        return
    for fit in sample.choice.fits:
        if fit.aic < best.aic:
            gives_way = fit not in contenders(sample.choice.fits)
            cause = "its mu is too small to matter" if gives_way else "the choice was by R.Cross.val"
            yield f"{fit.model.short} has a lower AIC, but {cause}"
    if alternative and alternative.aic >= best.aic:
        yield f"{alternative.model.short} has a higher R.Cross.val, but the choice was by AIC"


def model_rows(sample: FittedSample, options: GofOptions) -> Iterator[dict[str, Any]]:
    choice = sample.choice
    for fit in choice.fits:
        yield {
            "sample": sample.name,
            "model": fit.model.name,
            **{name: float(getattr(fit.distribution, name, math.nan)) for name in PARAMETERS},
            "AIC": fit.aic,
            "R.Cross.val": float(fit.r_cross_val),
            "status": fit.status,
            "choice": BEST if fit is choice.best else ALTERNATIVE if fit is choice.alternative else None,
            "reason": fit.reason,
            **{f"{name}_se": fit.errors.get(name, math.nan) for name in PARAMETERS},
            **{label: getattr(fit.goodness, name, math.nan) for label, name in _STATISTICS.items()},
            "n": sample.outline.n if sample.outline else None,
            "method": options.method,
            "column": sample.column,
            "absolute": "yes" if options.absolute else "no",
        }


def sentences(samples: Sequence[FittedSample]) -> list[str]:
    verdicts = list(map(_verdict, samples))
    if len(samples) == 1:
        return verdicts
    winners = Counter(sample.choice.best.model.name if sample.choice.best else "none" for sample in samples)
    tally = ", ".join(f"{name} for {count}" for name, count in winners.most_common())
    return [f"Best noise models of {len(samples)} samples: {tally}.", *verdicts]


def _verdict(sample: FittedSample) -> str:
    best = sample.choice.best
    if not best or not best.goodness:
        return f"{sample.name}: no model fits."
    critical, share = best.goodness.critical_value, best.goodness.share_above
    above = f"{share:.2%} of the values exceed its critical value, {critical:.4g} ({SIGNIFICANCE:.0%} expected)"
    return f"{sample.name}: the best model is {best.model.name}; {above}."
