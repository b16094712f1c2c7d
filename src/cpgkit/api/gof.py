"""Choose the noise model of each sample's divergences."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from cpgkit.api.figures import Drawable
from cpgkit.api.samples import Samples, Values, as_numbers, by_name, report_failures
from cpgkit.core.arrays import Columns, Floats
from cpgkit.core.errors import DataError, blaming
from cpgkit.core.parallel import Progress, default_threads, ordered_map, silently
from cpgkit.io.stored.divergences import read_values
from cpgkit.io.stored.models import MODEL_COLUMNS, model_rows
from cpgkit.io.text.outputs import Destination, Outputs
from cpgkit.io.text.writer import from_rows, to_pandas, write_table
from cpgkit.signal.options import SIGNIFICANCE, GofOptions
from cpgkit.signal.outline import Outline, outline_of
from cpgkit.signal.selection import OK, REJECTED, ModelFit, Selection, positive_values, select_model

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FittedSample:
    name: str
    column: str | None
    selection: Selection
    outline: Outline | None = None
    missing: int = 0
    zeros: int = 0
    failure: str | None = None  # why nothing could be fitted


@dataclass(frozen=True)
class GofResult(Drawable):
    samples: list[FittedSample]
    options: GofOptions

    @property
    def report(self) -> "pd.DataFrame":
        """gof.tsv: a row for each sample."""
        return to_pandas(self.report_table())

    @property
    def models(self) -> "pd.DataFrame":
        """models.tsv: a row for each sample and model."""
        return to_pandas(self.models_table())

    def report_table(self) -> Columns:
        rows = []
        for sample in self.samples:
            row: dict[str, Any] = {"sample": sample.name}
            for fit in sample.selection.fits:
                row |= {f"{fit.model.short}_AIC": fit.aic, f"{fit.model.short}_R.Cross.val": float(fit.r_cross_val)}
            best, alternative = sample.selection.best, sample.selection.alternative
            row["bestModel"] = best.model.short if best else None
            if self.options.alt_models:
                row["altModel"] = alternative.model.short if alternative else None
            rows.append(row)
        return from_rows(rows, rows[0])

    def models_table(self) -> Columns:
        rows: list[dict[str, Any]] = []
        for sample in self.samples:
            n = sample.outline.n if sample.outline else None
            rows += model_rows(sample.name, sample.selection, n, sample.column, self.options)
        return from_rows(rows, MODEL_COLUMNS)

    def save_models(self, path: Destination) -> None:
        """Write the table that ``dmp`` reads."""
        with Outputs([path]) as outputs:
            write_table(self.models_table(), outputs[path])

    def draw(self, stream: IO[bytes], figure_format: str) -> None:
        from cpgkit.plots.gof import Panel, save_fits

        panels = [
            Panel(sample.name, self._axis_label(sample), sample.outline, sample.selection)
            for sample in self.samples
            if sample.outline
        ]
        save_fits(panels, stream, figure_format)

    def _axis_label(self, sample: FittedSample) -> str:
        label = sample.column if sample.column and not sample.column.isdecimal() else "Divergence"
        return f"|{label}|" if self.options.absolute else label


def gof(
    samples: Samples,
    options: GofOptions | None = None,
    *,
    names: Sequence[str] | None = None,
    threads: int | None = None,
    progress: Progress = silently,
) -> GofResult:
    """Fit the models to each sample: a table's path or an array, a list of those, or a mapping from names to them.

    A sample whose values cannot be fitted is listed with the reason, and the others finish. If none can be fitted,
    or a file cannot be read, ``DataError`` is raised.
    """
    options = options or GofOptions()
    named = by_name(samples, names)
    threads = threads or default_threads()
    workers = min(threads, len(named))
    results = ordered_map(lambda name: _fit(name, named[name], options, threads // workers), named, workers)
    fitted = list(progress(results, len(named)))
    report_failures({sample.name: sample.failure for sample in fitted if sample.failure}, len(fitted))
    for sample in fitted:
        _log(sample, options)
    return GofResult(fitted, options)


def _load(name: str, values: Values, options: GofOptions, threads: int) -> tuple[Floats, str | None]:
    if isinstance(values, str | os.PathLike):
        return read_values(values, options.column, threads)
    with blaming(f"sample {name!r}"):
        return as_numbers(values), None if options.column is None else str(options.column)


def _fit(name: str, values: Values, options: GofOptions, threads: int) -> FittedSample:
    numbers, column = _load(name, values, options, threads)
    try:
        sample = positive_values(numbers, options.absolute)
    except DataError as error:
        rejected = [ModelFit(model, REJECTED, error.cause) for model in options.models]
        return FittedSample(name, column, Selection(rejected, None, None), failure=error.cause)
    missing, zeros = int(np.isnan(numbers).sum()), int((numbers == 0).sum())
    del numbers
    return FittedSample(name, column, select_model(sample, options, threads), outline_of(sample), missing, zeros)


def _log(sample: FittedSample, options: GofOptions) -> None:
    name, best, alternative = sample.name, sample.selection.best, sample.selection.alternative
    if not sample.outline:
        return
    counts = f"{sample.outline.n:,} positive values; left out {sample.zeros:,} zero and {sample.missing:,} missing"
    log.info("%s: %s.", name, counts)
    for fit in sample.selection.fits:
        if fit.status != OK:
            log.info("%s: %s is %s: %s.", name, fit.model.name, fit.status, fit.reason)
    if not best or not best.goodness:
        log.warning("%s: every model was rejected. Try the other models, or the other --method.", name)
        return
    critical, share = best.goodness.critical_value, best.goodness.share_above
    verdict = f"{share:.2%} of the values exceed its critical value, {critical:.4g} ({SIGNIFICANCE:.0%} expected)"
    log.info("%s: the best model is %s; %s.", name, best.model.name, verdict)
    if alternative:
        criterion = "lowest AIC" if options.r_cv else "highest R.Cross.val"
        log.warning(
            "%s: the criteria disagree: %s has the %s. See the figure.", name, alternative.model.name, criterion
        )
