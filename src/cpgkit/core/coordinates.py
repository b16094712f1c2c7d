"""A place in a genome as one integer, which sorts by sequence and then by position."""

import numpy as np
import polars as pl

from cpgkit.core.arrays import Ints
from cpgkit.core.errors import DataError

POSITION_BITS = 38
#: Half the room, so that a flank never runs into the next sequence. The longest known chromosome has 16 Gb.
MAX_COORDINATE = 100_000_000_000
MAX_SEQUENCES = 30_000_000


class SequenceIndex:
    """Numbers sequence names in the order in which they are first met."""

    def __init__(self) -> None:
        self._names: list[str] = []
        # Polars codes each name, in no set order, for as long as some series of these categories lives.
        self._coded = pl.Series(dtype=pl.Categorical(pl.Categories.random()))
        self._number_of_code = np.empty(0, np.int64)

    def __len__(self) -> int:
        return len(self._names)

    @property
    def names(self) -> list[str]:
        return self._names.copy()

    def coded(self, names: pl.Series) -> pl.Series:
        """The same names, quicker to number. This much can be done in any thread and any order."""
        return names.cast(self._coded.dtype)

    def numbers(self, names: pl.Series) -> Ints:
        lengths, runs = names.rle().struct.unnest().iter_columns()  # a sorted file has few runs of one name
        codes = self.coded(runs).to_physical().to_numpy().astype(np.intp)
        if (lacking := codes.max(initial=0) + 1 - len(self._number_of_code)) > 0:
            self._number_of_code = np.pad(self._number_of_code, (0, lacking), constant_values=-1)
        if len(unknown := np.flatnonzero(self._number_of_code[codes] < 0)):
            firsts = unknown[np.sort(np.unique(codes[unknown], return_index=True)[1])]
            self._number_of_code[codes[firsts]] = len(self) + np.arange(len(firsts))
            self._names += runs.gather(firsts).to_list()
        if len(self) > MAX_SEQUENCES:
            raise DataError(f"there are more than {MAX_SEQUENCES:,} sequences, the limit. Leave out the shortest.")
        return np.repeat(self._number_of_code[codes], lengths.to_numpy())

    def keys(self, names: pl.Series, positions: Ints) -> Ints:
        return (self.numbers(names) << POSITION_BITS) + positions


def sequence_of(keys: Ints) -> Ints:
    return keys >> POSITION_BITS


def position_of(keys: Ints) -> Ints:
    return keys & ((1 << POSITION_BITS) - 1)
