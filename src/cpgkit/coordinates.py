"""A place in a genome as one integer, which sorts by sequence and then by position."""

from collections import defaultdict
from itertools import count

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
        self._numbers: dict[str, int] = defaultdict(count().__next__)

    def __len__(self) -> int:
        return len(self._numbers)

    @property
    def names(self) -> list[str]:
        return list(self._numbers)

    def numbers(self, names: pl.Series) -> Ints:
        # A sorted file has few runs of one name, and Python looks at those alone.
        lengths, values = names.rle().struct.unnest().iter_columns()
        numbers = np.fromiter(map(self._numbers.__getitem__, values.to_list()), np.int64, len(values))
        if len(self._numbers) > MAX_SEQUENCES:
            raise DataError(f"there are more than {MAX_SEQUENCES:,} sequences, the limit. Leave out the shortest.")
        return np.repeat(numbers, lengths.to_numpy())

    def keys(self, names: pl.Series, positions: Ints) -> Ints:
        return (self.numbers(names) << POSITION_BITS) + positions


def sequence_of(keys: Ints) -> Ints:
    return keys >> POSITION_BITS


def position_of(keys: Ints) -> Ints:
    return keys & ((1 << POSITION_BITS) - 1)
