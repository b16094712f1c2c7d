"""Arrays set aside in a temporary file, so that a methylome of any size and order needs little memory."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpgkit.core.arrays import Ints
from cpgkit.methylome.sites import Sites, joined

RUN_SITES = 4_000_000
RANGE_SITES = 1_000_000
_MARK_EVERY = 2048


class Stored(NamedTuple):
    offset: int
    dtype: np.dtype[Any]
    length: int


class Spool:
    """The file has no name, so it vanishes however the process ends."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115

    def close(self) -> None:
        self._file.close()

    def put(self, arrays: Iterable[NDArray[Any]]) -> list[Stored]:
        stored = []
        for array in arrays:
            stored.append(Stored(self._file.tell(), array.dtype, len(array)))
            self._file.write(np.ascontiguousarray(array).data)
        self._file.flush()
        return stored

    def get(self, stored: Stored, start: int = 0, stop: int | None = None) -> NDArray[Any]:
        size, stop = stored.dtype.itemsize, stored.length if stop is None else min(stop, stored.length)
        return np.frombuffer(
            os.pread(self._file.fileno(), (stop - start) * size, stored.offset + start * size), stored.dtype
        )

    def sites(self, stored: Sequence[Stored], start: int = 0, stop: int | None = None) -> Sites:
        return Sites(*(self.get(field, start, stop) for field in stored))


class SortedRuns:
    """One file's sites as sorted runs, from which any range of the genome can be had."""

    def __init__(self, spool: Spool, blocks: Iterable[Sites]) -> None:
        self._spool = spool
        self._runs: list[list[Stored]] = []
        self.marks: list[Ints] = []  # a sparse index into each run
        self.ascending = True  # whether the runs, end to end, are sorted and hold no place twice
        last = -1
        for run in _in_runs(blocks):
            self.ascending &= bool(run.keys[0] > last and (run.keys[1:] > run.keys[:-1]).all())
            last = run.keys[-1]
            self._runs.append(spool.put(run))
            self.marks.append(run.keys[::_MARK_EVERY].copy())

    def between(self, low: int, high: int) -> list[Sites]:
        parts = []
        for run, marks in zip(self._runs, self.marks, strict=True):
            first, last = np.searchsorted(marks, [low, high]).tolist()
            near = self._spool.sites(run, max(first - 1, 0) * _MARK_EVERY, last * _MARK_EVERY)
            parts.append(near.take(slice(*np.searchsorted(near.keys, [low, high]))))
        return [part for part in parts if len(part.keys)] or parts[:1]


def key_ranges(files: Sequence[SortedRuns]) -> list[tuple[int, int]]:
    """Ranges that cover the genome, each with a bounded number of all the files' sites."""
    marks = np.sort(np.concatenate([np.empty(0, np.int64), *(marks for file in files for marks in file.marks)]))
    edges = [0, *sorted(set(marks[:: max(RANGE_SITES // _MARK_EVERY, 1)].tolist()))[1:], np.iinfo(np.int64).max]
    return list(pairwise(edges))


def _in_runs(blocks: Iterable[Sites]) -> Iterator[Sites]:
    held: list[Sites] = []
    count = 0
    for block in blocks:
        held.append(block)
        count += len(block.keys)
        if count >= RUN_SITES:
            yield joined(held)
            held, count = [], 0
    if count:
        yield joined(held)
