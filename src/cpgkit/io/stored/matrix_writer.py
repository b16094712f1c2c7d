"""The matrix as a table: ``region``, then a column named by each position. Later releases must read this format."""

from collections.abc import Iterable
from io import BytesIO
from typing import IO, TYPE_CHECKING

import numpy as np
import polars as pl

from cpgkit.core.arrays import Floats, Ints
from cpgkit.io.stored.matrix_labels import with_labels
from cpgkit.io.text.writer import write_blocks, write_table
from cpgkit.methylome.region_matrix import Matrix, row_blocks

if TYPE_CHECKING:
    import pandas as pd

_WRITTEN_CELLS = 1 << 18


def write_matrix(matrix: Matrix, stream: IO[bytes]) -> None:
    """Nearly every cell is NA, so each name and level is written together with the run of NAs that follows it."""
    line_width = 1 + len(matrix.positions)
    stream.write("\t".join(["region", *map(str, matrix.positions)]).encode())
    names = np.array([b"\n" + name for name in _written_names(with_labels(matrix.regions, matrix.labels))], object)
    distinct = pl.Series(matrix.levels).unique().sort().to_numpy()
    texts = np.array(("\t" + pl.Series(distinct).cast(pl.Float32).cast(pl.String)).cast(pl.Binary).to_list(), object)
    for block, cells in row_blocks(matrix.rows, matrix.shape, _WRITTEN_CELLS):
        name_places = np.arange(block.start, block.stop) * line_width
        level_places = matrix.rows[cells].astype(np.int64) * line_width + 1 + matrix.columns[cells]
        row_starts = np.searchsorted(level_places, name_places)
        places = np.insert(level_places, row_starts, name_places)
        filled = np.insert(texts[np.searchsorted(distinct, matrix.levels[cells])], row_starts, names[block])
        lengths, gaps = np.unique(np.diff(places, append=block.stop * line_width) - 1, return_inverse=True)
        missing = np.array([b"\tNA" * length for length in lengths.tolist()], object)
        stream.write(b"".join(np.column_stack((filled, missing[gaps])).ravel().tolist()))
    stream.write(b"\n")


def write_completed(positions: Ints, blocks: Iterable[tuple[list[str], Floats]], stream: IO[bytes]) -> None:
    """The same format, from runs of full rows with their regions."""
    names = [str(position) for position in positions]
    write_blocks(({"region": regions, **dict(zip(names, levels.T, strict=True))} for regions, levels in blocks), stream)


def matrix_frame(matrix: Matrix) -> "pd.DataFrame":
    levels = np.full(matrix.shape, np.nan)
    levels[matrix.rows, matrix.columns] = matrix.levels
    return levels_frame(matrix, levels)


def levels_frame(matrix: Matrix, levels: Floats) -> "pd.DataFrame":
    """Regions as the index, positions as the columns, and NaN for missing. ``attrs`` holds the labels."""
    import pandas as pd

    frame = pd.DataFrame(levels, pd.Index(matrix.regions, name="region"), matrix.positions, copy=False)
    frame.attrs = {"name": matrix.labels.sample, "labels": matrix.labels._asdict()}
    return frame


def _written_names(regions: list[str]) -> list[bytes]:
    """Each name as the table writer quotes and guards it."""
    lines = BytesIO()
    write_table(pl.Series(regions, dtype=pl.String).str.replace_all(r"[\r\n]", " ").to_frame(), lines, header=False)
    return lines.getvalue().splitlines()
