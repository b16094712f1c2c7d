"""One sample of observed/expected ratios, as the readers hand it to kde."""

from collections.abc import Sequence
from dataclasses import dataclass

from cpgkit.core.arrays import Floats
from cpgkit.core.motifs import RatioLabel


@dataclass(frozen=True)
class Sample:
    name: str
    values: Floats  # NaN where missing
    label: RatioLabel | None = None  # known for cpgoe's columns
    column: str | None = None  # any other column's name
    shuffled: Floats | None = None
    sequences: Sequence[str] | None = None

    @property
    def axis(self) -> str:
        if self.label is None:
            return self.column or "Observed/expected ratio"
        formula = "" if self.label.formula == 1 else f" (formula {self.label.formula})"
        return f"{self.label.context} o/e{formula}"
