"""A matrix from our table, from deepTools, from elsewhere, or from a pandas frame."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cpgkit.core import ledger
from cpgkit.core.arrays import Ints, joined_columns
from cpgkit.core.errors import DataError, blaming, examples
from cpgkit.io.kinds import MATRIX, require_kind
from cpgkit.io.stored import deeptools
from cpgkit.io.stored.matrix_labels import without_labels
from cpgkit.io.text.layout import is_missing, is_number
from cpgkit.io.text.sparse_reader import Cells, SparseReader, cells_of
from cpgkit.io.text.streams import BLOCK_BYTES, Block, Source, describe, likely_size, line_blocks
from cpgkit.methylome.region_matrix import Labels, Matrix, require_size

if TYPE_CHECKING:
    import pandas as pd


# R turns the column names -5 and 5 into X.5 and X5.
_POSITION = re.compile(r"(?:([-\u2212]|X\.)|[+X])?(\d{1,12})(?:\.0+)?", re.ASCII)
# By the number of columns before the levels.
_NAME_COLUMNS = ((), ("region",), ("number", "region"))
# Bins this wide may all hold a cytosine, and a matrix this small may be full by chance.
_WIDE_BIN, _FEW_CELLS = 50, 100


@dataclass(frozen=True)
class MatrixReading:
    """What a matrix from another program may leave open."""

    boundary: int | None = None  # how many columns lie upstream
    percent: bool = False
    sample: str | None = None  # of a deepTools matrix, by label or number
    group: str | None = None
    zeros_are_levels: bool = False


def read_matrix(source: Source, options: MatrixReading, threads: int | None = 1, size: int = BLOCK_BYTES) -> Matrix:
    require_kind(source, MATRIX)
    blocks = line_blocks(source, size)
    first = next(blocks)
    with blaming(describe(source)):
        if first.data.startswith(deeptools.MARK):
            return _read_deeptools(source, first, blocks, options, threads)
        _refuse_deeptools_options(options)
        _require_likely_size(source, first)
        return _read_table(SparseReader(source, blocks=chain([first], blocks), is_header=_is_header), options, threads)


def matrix_from_frame(frame: "pd.DataFrame", options: MatrixReading) -> Matrix:
    _refuse_deeptools_options(options)
    frame = frame.set_index("region") if "region" in frame.columns else frame
    require_size(*frame.shape)
    positions = _place_boundary(_positions(map(str, frame.columns)), frame.shape[1], options)
    try:
        levels = frame.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise DataError(f"the frame holds more than numbers ({error}). Put the regions in its index.") from None
    labels = pl.Series("region", map(str, frame.index), pl.String).to_frame().with_columns(line=None)
    matrix = _assemble([cells_of(labels, levels)], positions, options)
    return replace(matrix, labels=Labels(**frame.attrs["labels"])) if "labels" in frame.attrs else matrix


def _read_table(table: SparseReader, options: MatrixReading, threads: int | None) -> Matrix:
    header, width = table.layout.header, table.layout.width
    if header and not header[-1] and not any(row[-1] for row in table.layout.sample):  # a separator ends each line
        header, width = header[:-1], width - 1
    has_names = not all(is_number(row[0]) or is_missing(row[0]) for row in table.layout.sample)
    if header and not has_names:  # the names may be numbers
        has_names = not header[0] or (_positions(header[:1]) is None and _positions(header[1:]) is not None)
    first = 1 if has_names else 0
    if header and header[1:2] == ["region"]:  # R has put its row numbers before the names
        first = 2
    places = range(first, width)
    require_size(0, len(places))
    positions = _place_boundary(_positions(header[first:]) if header else None, len(places), options)
    blocks = table.cells(_NAME_COLUMNS[first], places, threads)
    if not first:
        name = pl.concat_str(pl.lit("line "), "line")
        blocks = (block._replace(labels=block.labels.with_columns(region=name)) for block in blocks)
    return _assemble(blocks, positions, options)


def _read_deeptools(
    source: Source, first: Block, blocks: Iterator[Block], options: MatrixReading, threads: int | None
) -> Matrix:
    settings, _, rest = first.data.partition(b"\n")
    chosen = deeptools.select(settings, options.sample, options.group, any_mode=options.boundary is not None)
    height, width = chosen.shape
    positions = _place_boundary(chosen.positions, len(chosen.columns), options)
    # Column names replace the settings, so that the lines keep their numbers.
    bed = len(deeptools.BED_COLUMNS)
    header = "\t".join([*deeptools.BED_COLUMNS, *(f"bin{column + 1}" for column in range(width))])
    table = SparseReader(source, blocks=chain([first._replace(data=f"{header}\n".encode() + rest)], blocks))
    table.layout = replace(table.layout, decimal_comma=False)  # its commas part the exons of spliced regions
    if table.layout.width != bed + width:
        raise DataError(
            f"the header promises {width} values in a row, but the rows have {table.layout.width - bed}. "
            "Run computeMatrix again."
        )
    places = range(bed + chosen.columns.start, bed + chosen.columns.stop)

    def rows() -> Iterator[Cells]:
        seen = 0
        for labels, rows, columns, values in table.cells(deeptools.BED_COLUMNS, places, threads):
            start, stop = max(chosen.rows.start - seen, 0), max(chosen.rows.stop - seen, 0)
            seen += labels.height
            named = labels[start:stop].with_columns(region=deeptools.region_name(chosen.reference_point))
            kept = (rows >= start) & (rows < stop)
            yield Cells(named, rows[kept] - start, columns[kept], values[kept])
        if seen != height:
            raise DataError(f"the header promises {height:,} rows, but there are {seen:,}. Run computeMatrix again.")

    # Its reference point is called TSS whatever the regions are, and so names no boundary.
    return replace(_assemble(rows(), positions, options), labels=Labels(chosen.sample or None))


def _require_likely_size(source: Source, first: Block) -> None:
    """Judge by the first block and the file's size, so that a refusal does not wait for gigabytes to be read."""
    line = first.data[first.data.rfind(b"\n", 0, -1) + 1 :]
    columns = max(len(line.split()) - 1, *map(line.count, b"\t,;"))
    require_size(int(round(likely_size(source) * first.lines / len(first.data), -3)), columns)


def _refuse_deeptools_options(options: MatrixReading) -> None:
    if options.sample is not None or options.group is not None:
        raise DataError(
            "this is not a deepTools matrix, so it has no samples or groups. Leave out --sample and --group."
        )


def _positions(labels: Iterable[str]) -> Ints | None:
    found = [_POSITION.fullmatch(label) for label in labels]
    numbers = [-int(match[2]) if match[1] else int(match[2]) for match in found if match]
    return np.array(numbers) if found and len(numbers) == len(found) else None


def _is_header(row: list[str]) -> bool:
    """Positions are numbers too, but unlike levels they all differ, and start below zero or are evenly spaced."""
    row = row if row[-1] else row[:-1]
    if len(row) < 2 or not _POSITION.fullmatch(row[-1]):
        return False
    row = row[1:] if row[1] == "region" else row
    positions = _positions(row if _POSITION.fullmatch(row[0]) else row[1:])
    if positions is None or len(set(positions)) < len(positions):
        return False
    return bool(positions.min() < 0 or (len(positions) > 3 and len(set(np.diff(positions))) == 1))


def _place_boundary(positions: Ints | None, width: int, options: MatrixReading) -> Ints:
    """Positions that ascend, and are below zero just upstream."""
    if positions is not None and (np.diff(positions) <= 0).any():
        raise DataError("the columns' positions do not ascend. Put the columns in order, from upstream to downstream.")
    if options.boundary is not None:
        if options.boundary >= width:
            raise DataError(
                f"--boundary {options.boundary} leaves none of the {width} column(s) downstream. Give less."
            )
        positions = np.arange(width) if positions is None else positions
        return positions - positions[options.boundary]
    if positions is None or not positions[0] < 0 <= positions[-1]:
        raise DataError(
            "the columns are not named by positions on both sides of a boundary, such as -200 to 199. Give a matrix "
            "from 'cpgkit matrix' or computeMatrix or, for another, --boundary with the number of columns upstream."
        )
    return positions


def _assemble(blocks: Iterable[Cells], positions: Ints, options: MatrixReading) -> Matrix:
    top = 100 if options.percent else 1
    regions: list[str] = []
    parts = []
    for labels, rows, columns, levels in blocks:
        require_size(len(regions) + labels.height, len(positions))
        if len(outside := np.flatnonzero((levels < 0) | (levels > top))):
            level, row = levels[outside[0]], labels.row(int(rows[outside[0]]), named=True)
            remedy = (
                "If the levels are percentages, add --percent" if 1 < level <= 100 else "Give levels, and NA for none"
            )
            raise DataError(
                f"the value {level:.8g} of {examples([row['region']])} at position {positions[columns[outside[0]]]} "
                f"is outside 0..{top}. {remedy}.",
                line=row["line"],
            )
        parts.append(((rows + len(regions)).astype(np.int32), columns.astype(np.int32), levels / top))
        regions += labels["region"].to_list()
    if not regions:
        raise DataError("the matrix has no rows. Check the step that made it.")
    regions, carried = without_labels(regions)
    rows, columns, levels = joined_columns(parts)
    matrix = Matrix(regions, positions, rows, columns, levels, carried)
    if options.percent and 0 < matrix.levels.max(initial=0) <= 1 / top:
        raise DataError("no value is above 1, so these are fractions, not percentages. Leave out --percent.")
    if not options.zeros_are_levels:
        _refuse_zeros_for_missing(matrix)
    return matrix


def _refuse_zeros_for_missing(matrix: Matrix) -> None:
    cells = len(matrix.levels)
    if cells < matrix.shape[0] * matrix.shape[1] or not 0 < np.count_nonzero(matrix.levels) < cells / 2:
        return
    if cells < _FEW_CELLS or np.diff(matrix.positions).min() >= _WIDE_BIN:
        ledger.assumed(None, "no cell is missing, and the many zeros are taken as measured levels")
        return
    raise DataError(
        "no cell is missing and most are 0, so positions without a cytosine seem to be written as 0. "
        "Write NA for those or, if every 0 was measured, add --zeros-are-levels."
    )
