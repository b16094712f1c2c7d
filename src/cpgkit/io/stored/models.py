"""models.tsv, which gof writes and dmp reads.

Users keep this file, so later releases must read it: columns may be added, but none renamed or given a new meaning.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from cpgkit.core.errors import DataError, examples
from cpgkit.io.text.layout import is_missing
from cpgkit.io.text.reader import TableReader
from cpgkit.io.text.streams import Source
from cpgkit.signal.distribution import PARAMETERS, Distribution
from cpgkit.signal.options import CHOICES, DmpOptions, GofOptions, find_model
from cpgkit.signal.positions import NoiseModel
from cpgkit.signal.selection import REJECTED, Selection

BEST, ALTERNATIVE = CHOICES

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
_REQUIRED = {"sample": str, "model": str, **dict.fromkeys(PARAMETERS, float)}
_OPTIONAL = {"n": int, **dict.fromkeys(("status", "choice", "reason", "column", "absolute"), str)}


def model_rows(
    sample: str, selection: Selection, n: int | None, column: str | None, options: GofOptions
) -> Iterator[dict[str, Any]]:
    for fit in selection.fits:
        yield {
            "sample": sample,
            "model": fit.model.name,
            **{name: float(getattr(fit.distribution, name, math.nan)) for name in PARAMETERS},
            "AIC": fit.aic,
            "R.Cross.val": float(fit.r_cross_val),
            "status": fit.status,
            "choice": BEST if fit is selection.best else ALTERNATIVE if fit is selection.alternative else None,
            "reason": fit.reason,
            **{f"{name}_se": fit.errors.get(name, math.nan) for name in PARAMETERS},
            **{label: getattr(fit.goodness, name, math.nan) for label, name in _STATISTICS.items()},
            "n": n,
            "method": options.method,
            "column": column,
            "absolute": "yes" if options.absolute else "no",
        }


def read_models(source: Source, samples: Sequence[str], options: DmpOptions) -> list[NoiseModel]:
    """Each sample's model. A sample without one is an error."""
    reader = TableReader(source)
    wanted = reader.named(_REQUIRED, _OPTIONAL, "a table of models", "Give models.tsv from 'cpgkit gof'.")
    by_sample: dict[str, list[dict[str, Any]]] = {}
    for row in reader.read(wanted).iter_rows(named=True):
        by_sample.setdefault(row["sample"], []).append(row)
    if unknown := [sample for sample in samples if sample not in by_sample]:
        raise DataError(
            f"there is no model for the sample(s) {examples(unknown)}, only for {examples(by_sample, 10)}. "
            "Run gof on every sample, under the same names.",
            reader.name,
        )
    return [_noise_model(_pick(by_sample[name], options.model, reader.name), options, reader.name) for name in samples]


def _pick(rows: list[dict[str, Any]], wish: str, source: str) -> dict[str, Any]:
    sample = rows[0]["sample"]
    if model := find_model(wish):
        picked = [row for row in rows if find_model(row["model"]) == model]
    elif "choice" in rows[0]:
        # Where the criteria agree, the best model is the choice of both.
        picked = [row for row in rows if row["choice"] == wish] or [row for row in rows if row["choice"] == BEST]
    else:
        picked = rows
    if len(picked) > 1:
        raise DataError(f"several rows give the model of {sample!r}. Keep one of them.", source, picked[1]["line"])
    if (picked or not model) and all(row.get("status") == REJECTED for row in picked or rows):
        row = (picked or rows)[0]
        raise DataError(
            f"the sample {sample!r} has no usable model: {row['model']} was rejected ({row.get('reason')}). "
            "Choose or fit another model, or leave the sample out.",
            source,
            row["line"],
        )
    if not picked:
        raise DataError(f"the sample {sample!r} has no {wish} model. Choose one that it has with --model.", source)
    return picked[0]


def _noise_model(row: dict[str, Any], options: DmpOptions, source: str) -> NoiseModel:
    def refuse(cause: str) -> DataError:
        return DataError(f"the model of {row['sample']!r} {cause}", source, row["line"])

    alpha, scale, psi, mu = (math.nan if row[name] is None else row[name] for name in PARAMETERS)
    if not (all(0 < value < math.inf for value in (alpha, scale, psi)) and 0 <= mu < math.inf):
        raise refuse("needs alpha, scale and psi above 0, and mu at least 0. Run gof again.")
    column = None if is_missing(row.get("column", "")) else row["column"]
    if column and options.column and column.lower() != options.column.lower():
        raise refuse(f"was fitted to {column!r}, not {options.column!r}. Leave out --column, or run gof again.")
    if not (column := column or options.column):
        raise refuse("does not say which divergence it was fitted to. Name it with --column.")
    absolute = row.get("absolute", "no").lower()
    if absolute not in ("yes", "no"):
        raise refuse(f"has {examples([absolute])} in the column absolute, not yes or no. Run gof again.")
    distribution = Distribution(alpha, math.log(scale), psi, mu)
    return NoiseModel(row["model"], distribution, column, absolute == "yes", row.get("n"))
