"""Names for the array and table types that pass between the layers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]

#: A table by columns. None and NaN are missing values.
Columns: TypeAlias = Mapping[str, Sequence[Any] | NDArray[Any]]


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """``arange(start, start + length)`` for each pair, end to end."""
    offsets = np.cumsum(lengths) - lengths
    return np.repeat(starts - offsets, lengths) + np.arange(lengths.sum())


def take_columns(table: NDArray[Any], which: Ints | Bools | slice) -> NDArray[Any]:
    """``table[..., which]``. That would lay the result out by column, which makes sums over its few rows slow."""
    if isinstance(which, slice):
        return table[..., which]
    return table.take(np.flatnonzero(which) if which.dtype == bool else which, axis=-1)


def joined_columns(records: Iterable[Sequence[NDArray[Any]]]) -> list[NDArray[Any]]:
    """Each field of the records, end to end along its last axis."""
    return [np.concatenate(fields, axis=-1) for fields in zip(*records, strict=True)]


def midranks(values: Floats) -> tuple[Floats, Ints]:
    """Each value's rank from 1, with ties sharing their mean rank; and the size of each group of ties."""
    _, groups, ties = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(ties) - (ties - 1) / 2)[groups], ties
