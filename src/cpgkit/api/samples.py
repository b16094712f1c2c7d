"""What the tools that take many samples share: what happens when some fail."""

from collections.abc import Mapping

import numpy as np

from cpgkit.core import ledger
from cpgkit.core.arrays import Floats
from cpgkit.core.errors import DataError


def is_bare(values: object) -> bool:
    """Whether these are numbers alone, without the names and ids of a table."""
    return isinstance(values, np.ndarray | list | tuple | range)


def as_numbers(values: object) -> Floats:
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
        ledger.warn(None, f"left out {problem.removesuffix('.')}")
