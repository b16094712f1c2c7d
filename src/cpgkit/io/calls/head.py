"""The first rows of a table of calls, and what stands above them."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from cpgkit.core.arrays import Floats
from cpgkit.io.text.cells import DTYPES
from cpgkit.io.text.layout import Layout
from cpgkit.io.text.reader import Wanted

#: The kinds of cells that a shape is made of.
_CELLS = {
    "any": r".*",
    "text": r".*[^-+\d.,e].*|[-+.]",
    "whole": r"\d+(?:[.,]0+)?|\d(?:[.,]\d+)?e\+?\d+",
    "number": r"-?[\d.,]+(?:e[-+]?\d+)?|nan?|",
    "sign": r"[-+.*]",
    "strand": r"[-+.*FR]",
    "base": r"[A-Z]",
    "bases": r"[A-Z]{2,12}|--",
    "haplotype": r"total|hap\d",
}


@dataclass(frozen=True)
class Head:
    rows: list[list[str]]
    width: int
    labels: list[str]  # in lower case, or empty without a header
    track: str  # the track line, or empty
    level_unit: str | None  # as the user gave it

    @classmethod
    def of(cls, layout: Layout, level_unit: str | None) -> Self:
        track = next((line for line in layout.preamble if line.startswith("track")), "")
        return cls(layout.sample, layout.width, [label.lower() for label in layout.header or []], track, level_unit)

    def fits(self, shape: str, first: int = 0) -> bool:
        """Whether most rows have these kinds of cells from that column on. Bad rows are refused later, by line."""
        kinds = shape.split()
        if self.width < first + len(kinds):
            return False
        for place, kind in enumerate(kinds, first):
            pattern = re.compile(_CELLS[kind], re.IGNORECASE)
            if 2 * sum(pattern.fullmatch(cell) is not None for cell in self.texts(place)) <= len(self.rows):
                return False
        return True

    def place(self, *labels: str) -> int | None:
        """The column that has the first of these labels that is there."""
        return next((self.labels.index(label) for label in labels if label in self.labels), None)

    def labelled(self, labels: str) -> Self:
        """With this header, unless it has all those labels already."""
        return self if set(labels.split()) <= set(self.labels) else replace(self, labels=labels.split())

    def texts(self, place: int) -> list[str]:
        return [row[place] for row in self.rows] if place < self.width else []

    def numbers(self, place: int) -> Floats:
        """NaN for a cell that is no number."""
        cells = [cell.replace(",", ".") for cell in self.texts(place)] or [""] * len(self.rows)
        numbers = pl.Series(cells, dtype=pl.String).cast(pl.Float64, strict=False).to_numpy()
        return np.where(np.abs(numbers) < 2**53, numbers, np.nan)

    def usual_span(self, start: int = 1, end: int = 2) -> int:
        """The median of end less start."""
        spans = np.sort(self.numbers(end) - self.numbers(start))
        spans = spans[~np.isnan(spans)]
        return int(spans[len(spans) // 2]) if len(spans) else 0

    def frame(self, wanted: Wanted) -> pl.DataFrame:
        """As the table's reader would give these rows, but with null for whatever it would refuse."""
        return pl.DataFrame(
            pl.Series(name, self.texts(place), pl.String)
            if kind is str
            else pl.Series(name, self.numbers(place), nan_to_null=True).cast(DTYPES[kind])
            for name, (place, kind) in wanted.items()
        )
