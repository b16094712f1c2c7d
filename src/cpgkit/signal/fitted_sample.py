"""One sample's way through gof: its values are checked and fitted, and the outcome is noted."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from cpgkit.core import ledger
from cpgkit.core.arrays import Floats
from cpgkit.core.errors import DataError
from cpgkit.core.parallel import process_map
from cpgkit.signal.options import OK, REJECTED, GofOptions
from cpgkit.signal.outline import Outline, outline_of
from cpgkit.signal.selection import ModelChoice, ModelFit, positive_values, select_model
from cpgkit.signal.tally import Tally

_BATCH_VALUES = 4_000_000


class Divergences(NamedTuple):
    """Ready to be fitted, unless it has a ``failure``."""

    name: str
    values: Tally | None = None
    column: str | None = None
    context: str | None = None
    failure: str | None = None


@dataclass(frozen=True)
class FittedSample:
    name: str
    column: str | None
    context: str | None
    choice: ModelChoice
    outline: Outline | None
    failure: str | None  # why nothing could be fitted


def checked_sample(name: str, numbers: Floats, column: str | None, context: str | None, absolute: bool) -> Divergences:
    try:
        values = positive_values(numbers, absolute)
    except DataError as error:
        return Divergences(name, None, column, context, error.cause)
    ledger.read(name, int(values.total), "positive values")
    ledger.left_out(name, int(np.count_nonzero(numbers == 0)), "zero values")
    ledger.left_out(name, int(np.count_nonzero(np.isnan(numbers))), "missing values")
    return Divergences(name, values, column, context)


def fit_samples(samples: Iterable[Divergences], options: GofOptions, threads: int) -> Iterator[FittedSample]:
    """A search runs mostly in Python, so samples go to processes. They are read in batches, which bounds memory."""
    for batch in _batches(samples, threads):
        threads_each = max(threads // len(batch), 1)
        yield from process_map(partial(_fit, options=options, threads=threads_each), batch, threads)


def _batches(samples: Iterable[Divergences], threads: int) -> Iterator[list[Divergences]]:
    batch, held = [], 0
    for sample in samples:
        batch.append(sample)
        held += len(sample.values.values) if sample.values else 0
        if held >= _BATCH_VALUES and len(batch) % threads == 0:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch


def _fit(sample: Divergences, options: GofOptions, threads: int) -> FittedSample:
    name, values, column, context, failure = sample
    if values is None:
        rejected = [ModelFit(model, REJECTED, failure) for model in options.models]
        return FittedSample(name, column, context, ModelChoice(rejected, None, None), None, failure)
    choice = select_model(values, options, threads)
    for fit in choice.fits:
        if fit.status != OK:
            ledger.assumed(name, f"{fit.model.name} is {fit.status}: {fit.reason}")
    if not choice.best:
        ledger.warn(name, "every model was rejected. Try the other models, or the other --method")
    elif choice.alternative:
        criterion = "lowest AIC" if options.r_cv else "highest R.Cross.val"
        ledger.assumed(name, f"the criteria disagree: {choice.alternative.model.name} has the {criterion}")
    return FittedSample(name, column, context, choice, outline_of(values), None)
