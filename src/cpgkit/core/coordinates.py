"""A place in a genome as one integer, which sorts by sequence and then by position."""

import numpy as np
import polars as pl

from cpgkit.core.arrays import Bools, Ints
from cpgkit.core.errors import DataError

POSITION_BITS = 38
#: Half the room, so that a flank never runs into the next sequence. The longest known chromosome has 16 Gb.
MAX_COORDINATE = 100_000_000_000
MAX_SEQUENCES = 30_000_000
_ORGANELLES = {"M": "MT", "C": "PT"}


def plain_name(name: str) -> str:
    """What a sequence's usual spellings share: chr1, Chr01 and 1 give 1; chrM and MT give MT; ChrC and Pt give PT."""
    plain = name.upper().removeprefix("CHR")
    return (plain.lstrip("0") or "0") if plain.isdecimal() else _ORGANELLES.get(plain, plain)


class SequenceIndex:
    """Numbers sequence names in the order in which they are first met.

    A new name that only respells an earlier file's takes that one's number, and the first spelling stands.
    """

    def __init__(self) -> None:
        self._names: list[str] = []
        self._number_of_plain: dict[str, int] = {}
        self.rows: Ints = np.zeros(0, np.int64)  # by sequence, how many have been numbered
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

    def numbers(self, names: pl.Series, own: Ints | None = None) -> Ints:
        """For a file that comes in parts, ``own`` has the numbers of its earlier parts' sequences.

        Two spellings within one file are two sequences.
        """
        lengths, runs = names.rle().struct.unnest().iter_columns()  # a sorted file has few runs of one name
        codes = self.coded(runs).to_physical().to_numpy().astype(np.intp)
        if (lacking := codes.max(initial=0) + 1 - len(self._number_of_code)) > 0:
            self._number_of_code = np.pad(self._number_of_code, (0, lacking), constant_values=-1)
        numbers = self._number_of_code[codes]
        if len(unknown := np.flatnonzero(numbers < 0)):
            firsts = unknown[np.sort(np.unique(codes[unknown], return_index=True)[1])]
            taken = np.zeros(len(self) + len(firsts), bool)
            taken[numbers[numbers >= 0]] = True
            if own is not None:
                taken[own] = True
            self._number_of_code[codes[firsts]] = [self._add(name, taken) for name in runs.gather(firsts).to_list()]
            numbers = self._number_of_code[codes]
            self.rows = np.pad(self.rows, (0, len(self) - len(self.rows)))
        if len(self) > MAX_SEQUENCES:
            raise DataError(f"there are more than {MAX_SEQUENCES:,} sequences, the limit. Leave out the shortest.")
        np.add.at(self.rows, numbers, lengths.to_numpy().astype(np.int64))
        return np.repeat(numbers, lengths.to_numpy())

    def keys(self, names: pl.Series, positions: Ints) -> Ints:
        return key_of(self.numbers(names), positions)

    def _add(self, name: str, taken: Bools) -> int:
        number = self._number_of_plain.setdefault(plain_name(name), len(self))
        if number == len(self) or taken[number]:
            number = len(self)
            self._names.append(name)
        taken[number] = True
        return number


def key_of(sequences: Ints, positions: Ints) -> Ints:
    return (sequences << POSITION_BITS) + positions


def sequence_of(keys: Ints) -> Ints:
    return keys >> POSITION_BITS


def position_of(keys: Ints) -> Ints:
    return keys & ((1 << POSITION_BITS) - 1)
