"""bigWig files, as the rows of a bedGraph."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import polars as pl

from cpgkit.errors import DataError
from cpgkit.io.text import Source

_MAGIC = (0x888FFC26).to_bytes(4, "little")
_BLOCK_ROWS = 200_000


def is_bigwig(source: Source) -> bool:
    if not Path(source).is_file() or not os.access(source, os.R_OK):
        return False  # a pipe can be read only once, and the text reader explains the rest
    with Path(source).open("rb") as stream:
        return stream.read(4) == _MAGIC


def bigwig_blocks(source: Source) -> Iterator[pl.DataFrame]:
    import pybigtools

    try:
        with Path(source).open("rb") as stream:
            # The format ends with its magic number, as it starts.
            stream.seek(-4, 2)
            if stream.read() != _MAGIC:
                raise OSError("its end is missing")
            stream.seek(0)
            track = pybigtools.open(stream)
            for chrom in track.chroms():
                records = track.records(chrom)
                while block := list(islice(records, _BLOCK_ROWS)):
                    rows = pl.DataFrame(block, {"start": pl.Int64, "end": pl.Int64, "level": pl.Float64}, orient="row")
                    yield rows.with_columns(pl.col("level").fill_nan(None), chrom=pl.lit(chrom), line=0)
    except Exception as error:  # the library has no error class of its own
        raise DataError(f"this is not a whole bigWig file ({error}). Download or copy it again.", source) from None
