"""Positions to leave out: the intervals of a BED file, or the reference bases of a VCF file's variants."""

from collections.abc import Iterable
from itertools import chain

import polars as pl

from cpgkit.core.coordinates import MAX_COORDINATE
from cpgkit.core.errors import DataError
from cpgkit.io.kinds import ANNOTATION, require_kind
from cpgkit.io.text.reader import TableReader, refuse_rows
from cpgkit.io.text.streams import Block, Source, decode, describe, line_blocks

_start, _end = pl.col("start"), pl.col("end")


def read_positions(source: Source) -> pl.DataFrame:
    """``chrom``, ``start`` and ``end``, 0-based and half-open."""
    name, blocks = describe(source), line_blocks(source)
    first = next(blocks, None)
    if first is None:
        raise DataError("the file of positions is empty. Check the step that made it.", name)
    if first.data.startswith((b"##fileformat=VCF", b"#CHROM\tPOS\t")):
        rows = _variants(chain([first], blocks), name)
        cause = "a variant needs a sequence, a position and a reference allele, between tabs. Mend the line."
    else:
        require_kind(source, ANNOTATION)
        table = TableReader(source, blocks=chain([first], blocks))
        if not {1, 2} <= set(table.numeric_columns()):
            raise DataError("this is not a BED or VCF file of positions. Check which file was chosen.", name)
        rows = table.read({"chrom": (0, str), "start": (1, int), "end": (2, int)})
        cause = "a BED interval needs 0 <= start < end. For the base at position 10, write 9 and 10."
    refuse_rows(rows, name, (~((_start >= 0) & (_start < _end) & (_end <= MAX_COORDINATE)), cause))
    return rows.select("chrom", "start", "end")


def _variants(blocks: Iterable[Block], name: str) -> pl.DataFrame:
    text, cells = pl.col("text"), pl.col("text").str.split_exact("\t", 3).struct
    start = cells[1].cast(pl.Int64, strict=False) - 1
    return pl.concat(
        pl.DataFrame({"text": decode(block.data, name, block.first_line).split("\n")})
        .with_row_index("line", block.first_line)
        .filter(text.str.strip_chars() != "", ~text.str.starts_with("#"))
        .select("line", chrom=cells[0], start=start, end=start + cells[3].str.len_bytes())
        for block in blocks
    )
