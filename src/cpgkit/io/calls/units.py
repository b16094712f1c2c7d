"""Whether levels without counts are fractions or percentages."""

from collections.abc import Sequence

import numpy as np

from cpgkit.core.arrays import Floats
from cpgkit.core.errors import DataError
from cpgkit.io.calls.rules import ROUNDING
from cpgkit.methylome.store import StoredSample

_SCALES = {"fraction": 1, "percent": 100}
_REMEDY = "Say which with --level-unit"


class LevelTally:
    def __init__(self, highest: float) -> None:
        self._highest, self._positive, self._above_one = highest, 0, 0

    def add(self, levels: Floats) -> None:
        self._highest = max(self._highest, float(levels.max(initial=0)))
        self._positive += int(np.count_nonzero(levels))
        self._above_one += int(np.count_nonzero(levels > ROUNDING))

    def scale(self, unit: str | None) -> tuple[int, bool]:
        """What to divide the levels by, and whether that is beyond doubt."""
        if unit:
            if self._highest > _SCALES[unit] * ROUNDING:
                raise DataError(f"a level of {self._highest:g} is no {unit}. Mend the row, or check --level-unit.")
            return _SCALES[unit], True
        if self._highest <= ROUNDING:
            return 1, self._highest >= 1 / ROUNDING
        # A percentage is between 0 and 1 only at over 100 reads, so most of them are above.
        if 2 * self._above_one < self._positive:
            raise DataError(
                f"the levels may be fractions or percentages: most are at most 1, but the highest is "
                f"{self._highest:g}. {_REMEDY}, or mend the rows above 1."
            )
        return 100, self._highest > 50


def require_one_unit(samples: Sequence[StoredSample]) -> None:
    """Low percentages can stay below 1 in one file and not in the next."""
    levels = [sample for sample in samples if not sample.has_counts]
    by_scale = {sample.facts.level_scale: sample.source for sample in levels}
    if len(by_scale) > 1 and not all(sample.facts.scale_is_sure for sample in levels):
        raise DataError(
            f"the levels may be fractions or percentages: they stay within 1 in {by_scale[1]}, but not in "
            f"{by_scale[100]}. {_REMEDY}, or give the files one unit."
        )
