"""A place in a genome as one integer, which sorts by sequence and then by position."""

import numpy as np
import polars as pl

from cpgkit.arrays import Ints
from cpgkit.errors import DataError

POSITION_BITS = 38
#: Half the room, so that a flank never runs into the next sequence. The longest known chromosome has 16 Gb.
MAX_COORDINATE = 100_000_000_000
MAX_SEQUENCES = 30_000_000


class SequenceIndex:
    """Numbers sequence names in the order in which they are first met."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    @property
    def names(self) -> list[str]:
        return list(self._numbers)

    def numbers(self, names: pl.Series) -> Ints:
        runs = names.rle().struct.unnest()
        lengths, values = runs.to_series(0), runs.to_series(1)
        distinct = values.unique(maintain_order=True)
        known = [self._numbers.setdefault(name, len(self._numbers)) for name in distinct.to_list()]
        if len(self._numbers) > MAX_SEQUENCES:
            raise DataError(f"there are more than {MAX_SEQUENCES:,} sequences, the limit. Leave out the shortest.")
        if not known:
            return np.empty(0, np.int64)
        return np.repeat(values.replace_strict(distinct, known, return_dtype=pl.Int64).to_numpy(), lengths.to_numpy())

    def keys(self, names: pl.Series, positions: Ints) -> Ints:
        return (self.numbers(names) << POSITION_BITS) + positions


def sequence_of(keys: Ints) -> Ints:
    return keys >> POSITION_BITS


def position_of(keys: Ints) -> Ints:
    return keys & ((1 << POSITION_BITS) - 1)
