"""Each sample's model, picked from the table that gof made."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from cpgkit.core.arrays import Floats, Ints
from cpgkit.core.errors import DataError, examples
from cpgkit.signal.distribution import PARAMETERS, Distribution
from cpgkit.signal.options import BEST, REJECTED, DmpOptions, find_model

_ROUNDING = 1e-3


@dataclass(frozen=True)
class ChosenModel:
    name: str
    distribution: Distribution
    column: str
    absolute: bool
    sample: str
    n: int | None  # how many values it was fitted to
    shares_above: dict[float, float]  # of those values, by the critical values of all the sample's models

    @property
    def divergence(self) -> str:
        return f"|{self.column}|" if self.absolute else self.column

    def count_landmarks(self, values: Floats) -> Ints:
        """How many values lie above 0 and each critical value: at least, and at most, since tables are rounded."""
        marks = np.outer([0, *self.shares_above], [1 + _ROUNDING, 1 - _ROUNDING])
        return np.array([[np.count_nonzero(values > mark) for mark in pair] for pair in marks])

    def require_fitted_to(self, landmarks: Ints) -> None:
        """Those counts, over a whole table, must be the ones that gof recorded."""
        if self.n is None:
            return
        (positive, _), *ranges = landmarks.tolist()
        if positive != self.n:
            found = f"one with {self.n:,} positive values, where this has {positive:,}"
        elif not all(
            least <= self.n * share * (1 + _ROUNDING) and self.n * share * (1 - _ROUNDING) <= most
            for share, (least, most) in zip(self.shares_above.values(), ranges, strict=True)
        ):
            found = "one of the same length, but with other values"
        else:
            return
        raise DataError(
            f"the model of {self.sample!r} was fitted to another table: {found}. "
            "Run 'cpgkit gof' on these very tables, under the same names."
        )


def chosen_models(table: pl.DataFrame, samples: Sequence[str], options: DmpOptions) -> list[ChosenModel]:
    """A sample without a model is an error, and so are models of different divergences."""
    by_sample: dict[str, list[dict[str, Any]]] = {}
    for row in table.iter_rows(named=True):
        by_sample.setdefault(row["sample"], []).append(row)
    if unknown := [sample for sample in samples if sample not in by_sample]:
        raise DataError(
            f"there is no model for the sample(s) {examples(unknown)}, only for {examples(by_sample, 10)}. "
            "Run 'cpgkit gof' on every sample, under the same names."
        )
    models = [_chosen(by_sample[name], options) for name in samples]
    if len(labels := sorted({model.divergence for model in models})) > 1:
        raise DataError(
            f"the models were fitted to different divergences ({examples(labels)}). Fit the same one for every sample."
        )
    return models


def _pick(rows: list[dict[str, Any]], wish: str) -> dict[str, Any]:
    sample = rows[0]["sample"]
    if model := find_model(wish):
        picked = [row for row in rows if find_model(row["model"]) == model]
    elif "choice" in rows[0]:
        # Where the criteria agree, the best model is the choice of both.
        picked = [row for row in rows if row["choice"] == wish] or [row for row in rows if row["choice"] == BEST]
    else:
        picked = rows
    if len(picked) > 1:
        raise DataError(f"several rows give the model of {sample!r}. Keep one of them.", line=picked[1]["line"])
    if (picked or not model) and all(row.get("status") == REJECTED for row in picked or rows):
        row = (picked or rows)[0]
        raise DataError(
            f"the sample {sample!r} has no usable model: {row['model']} was rejected ({row.get('reason')}). "
            "Choose or fit another model, or leave the sample out.",
            line=row["line"],
        )
    if not picked:
        raise DataError(f"the sample {sample!r} has no {wish} model. Choose one that it has with --model.")
    return picked[0]


def _chosen(rows: list[dict[str, Any]], options: DmpOptions) -> ChosenModel:
    row = _pick(rows, options.model)

    def refuse(cause: str) -> DataError:
        return DataError(f"the model of {row['sample']!r} {cause}", line=row["line"])

    alpha, scale, psi, mu = (math.nan if row[name] is None else row[name] for name in PARAMETERS)
    if not (all(0 < value < math.inf for value in (alpha, scale, psi)) and 0 <= mu < math.inf):
        raise refuse("needs alpha, scale and psi above 0, and mu at least 0. Run 'cpgkit gof' again.")
    column = row["column"]
    if column and options.column and column.lower() != options.column.lower():
        raise refuse(f"was fitted to {column!r}, not {options.column!r}. Leave out --column.")
    if not (column := column or options.column):
        raise refuse("does not say which divergence it was fitted to. Name it with --column.")
    absolute = row.get("absolute", "no").lower()
    if absolute not in ("yes", "no"):
        raise refuse(f"has {examples([absolute])} in the column absolute, not yes or no. Run 'cpgkit gof' again.")
    distribution = Distribution(alpha, math.log(scale), psi, mu)
    measured = [fit for fit in rows if fit.get("critical_value") is not None and fit.get("share_above") is not None]
    shares = {fit["critical_value"]: fit["share_above"] for fit in measured}
    return ChosenModel(row["model"], distribution, column, absolute == "yes", row["sample"], row.get("n"), shares)
