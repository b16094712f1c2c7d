"""One sample's way through gof: its values are checked and fitted, and the outcome is noted."""

from dataclasses import dataclass

import numpy as np

from cpgkit.core import ledger
from cpgkit.core.arrays import Floats
from cpgkit.core.errors import DataError
from cpgkit.signal.options import OK, REJECTED, GofOptions
from cpgkit.signal.outline import Outline, outline_of
from cpgkit.signal.selection import ModelChoice, ModelFit, positive_values, select_model


@dataclass(frozen=True)
class FittedSample:
    name: str
    column: str | None
    selection: ModelChoice
    outline: Outline | None = None
    missing: int = 0
    zeros: int = 0
    failure: str | None = None  # why nothing could be fitted


def fit_sample(name: str, numbers: Floats, column: str | None, options: GofOptions, threads: int) -> FittedSample:
    try:
        sample = positive_values(numbers, options.absolute)
    except DataError as error:
        rejected = [ModelFit(model, REJECTED, error.cause) for model in options.models]
        return FittedSample(name, column, ModelChoice(rejected, None, None), failure=error.cause)
    missing, zeros = int(np.isnan(numbers).sum()), int((numbers == 0).sum())
    del numbers
    return FittedSample(name, column, select_model(sample, options, threads), outline_of(sample), missing, zeros)


def note_outcome(sample: FittedSample, options: GofOptions) -> None:
    name, best, alternative = sample.name, sample.selection.best, sample.selection.alternative
    if not sample.outline:
        return
    ledger.read(name, sample.outline.n, "positive values")
    ledger.left_out(name, sample.zeros, "zero values")
    ledger.left_out(name, sample.missing, "missing values")
    for fit in sample.selection.fits:
        if fit.status != OK:
            ledger.assumed(name, f"{fit.model.name} is {fit.status}: {fit.reason}")
    if not best or not best.goodness:
        ledger.warn(name, "every model was rejected. Try the other models, or the other --method")
    elif alternative:
        criterion = "lowest AIC" if options.r_cv else "highest R.Cross.val"
        ledger.warn(name, f"the criteria disagree: {alternative.model.name} has the {criterion}. See the figure")
