"""What the tools that take many samples share: how those are given, and what happens when some fail."""

import logging
import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from cpgkit.core.arrays import Floats
from cpgkit.core.errors import DataError, UsageError
from cpgkit.io.text.names import sample_names
from cpgkit.io.text.streams import Source

log = logging.getLogger(__name__)

Values: TypeAlias = Source | ArrayLike
#: A table's path or an array; a list of those; or a mapping from names to them.
Samples: TypeAlias = Values | Sequence[Values] | Mapping[str, Values]


def by_name(samples: Any, names: Sequence[str] | None) -> dict[str, Values]:
    if isinstance(samples, Mapping):
        samples, names = list(samples.values()), names or list(map(str, samples))
    elif not isinstance(samples, list | tuple) or any(isinstance(item, float | int | np.number) for item in samples):
        samples = [samples]
    if not samples:
        raise UsageError("no sample is given. Give at least one table or array.")
    labels = [item if isinstance(item, str | os.PathLike) else f"sample{at}" for at, item in enumerate(samples, 1)]
    return dict(zip(sample_names(labels, names), samples, strict=True))


def as_numbers(values: Values) -> Floats:
    try:
        numbers = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise DataError(f"the values are not all numbers ({error}). Give one column.") from None
    if numbers.ndim != 1:
        raise DataError(f"the values have {numbers.ndim} dimensions. Give one column.")
    return numbers


def report_failures(causes: Mapping[str, object], total: int) -> None:
    """Log the samples that failed, or stop if all did."""
    problems = [f"sample {name!r}: {cause}" for name, cause in causes.items()]
    if len(problems) == total:
        raise DataError(problems[0] if total == 1 else "\n  ".join(["every sample failed:", *problems]))
    for problem in problems:
        log.warning("Left out %s", problem)
