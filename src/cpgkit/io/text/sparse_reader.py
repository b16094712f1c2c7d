"""Wide tables whose cells are nearly all missing."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from cpgkit.core.arrays import Floats, Ints, ranges
from cpgkit.core.errors import DataError
from cpgkit.io.text.cells import to_numbers
from cpgkit.io.text.layout import WHITESPACE
from cpgkit.io.text.reader import TableReader, Wanted
from cpgkit.io.text.regular import regular_lines
from cpgkit.io.text.streams import Block


class Cells(NamedTuple):
    """A run of rows."""

    labels: pl.DataFrame  # the leading text columns, and ``line``
    rows: Ints
    columns: Ints
    values: Floats


class SparseReader(TableReader):
    """Parses only the filled cells of a regular block, as one column. Any other block is read as a usual table."""

    def cells(self, labels: tuple[str, ...], places: range, threads: int | None) -> Iterator[Cells]:
        """The numbers in the columns at ``places``. ``labels`` names the table's first columns."""
        texts: Wanted = {name: (place, str) for place, name in enumerate(labels)}
        numbers: Wanted = {str(place): (place, float) for place in places}
        wanted = {**texts, **numbers}
        header = self.layout.header and f"\n{self.layout.separator.join(self.layout.header)}\n".encode()

        def parse(block: Block) -> tuple[Cells, int]:
            if header and header in b"\n" + block.data:  # joined files repeat it, and its names may pass for values
                frame = self._convert(self._split_by_line(block, wanted), wanted)
            elif found := self._filled_cells(block, texts, places):
                return found, 0
            else:
                frame, _ = self._parse(block, wanted)
            return cells_of(frame[[*texts, "line"]], frame[list(numbers)].to_numpy()), block.lines - frame.height

        return self._each_block(parse, threads)

    def _filled_cells(self, block: Block, texts: Wanted, places: range) -> Cells | None:
        layout, width = self.layout, self.layout.width
        if layout.separator == WHITESPACE or b'"' in block.data or not block.data.isascii():
            return None
        if not regular_lines(block.data, layout.separator, width)[0].all():
            return None
        codes, separator = np.frombuffer(b"\n" + block.data + b"\0\0\0\0", np.uint8), ord(layout.separator)
        is_mark = (codes == separator) | (codes == 10)
        marks = np.flatnonzero(is_mark)  # cell k lies between marks k and k + 1
        # A row's first cell follows a line feed, so it is always kept.
        is_gap = codes[:-4] == separator
        is_gap &= (
            is_mark[1:-3]
            | ((codes[1:-3] == ord("N")) & (codes[2:-2] == ord("A")) & is_mark[3:-1])
            | ((codes[1:-3] == ord("n")) & (codes[2:-2] == ord("a")) & (codes[3:-1] == ord("n")) & is_mark[4:])
        )
        keep = ~is_gap[marks[:-1]].reshape(block.lines, width)
        keep[:, : len(texts)] = True
        kept = np.flatnonzero(keep)
        text = codes[ranges(marks[kept], marks[kept + 1] - marks[kept])].tobytes()[1:].decode()
        cells = pl.Series([text.replace(layout.separator, "\n")]).str.split("\n")[0]
        rows, columns = np.divmod(kept, width)

        wanted = (columns >= places.start) & (columns < places.stop)
        try:
            values = to_numbers(cells.filter(wanted), float, pl.Series(rows), "", layout.decimal_comma)
        except DataError:
            return None  # the usual reader names the line and the column
        labels = {name: cells.filter(columns == place) for name, (place, _) in texts.items()}
        frame = self._convert(pl.DataFrame({**labels, "line": block.first_line + np.arange(block.lines)}), texts)
        known = ~np.isnan(numbers := values.to_numpy())
        return Cells(frame, rows[wanted][known], columns[wanted][known] - places.start, numbers[known])


def cells_of(labels: pl.DataFrame, values: Floats) -> Cells:
    rows, columns = np.nonzero(~np.isnan(values))
    return Cells(labels, rows, columns, values[rows, columns])
