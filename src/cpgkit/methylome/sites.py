"""Cytosines with their read counts, as the analyses take them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpgkit.core.arrays import Bools, Floats, Ints, joined_columns

#: A site's context is its place here.
CONTEXT_NAMES = ("unknown", "CG", "CHG", "CHH")

_FEW_RUNS = 1000


class Sites(NamedTuple):
    """Where a file has levels only, ``methylated`` is the level and ``total`` is 1."""

    keys: Ints  # sequence and 0-based position, as the module coordinates packs them
    strands: Ints  # 1, -1, or 0 if unknown or merged
    contexts: Ints
    methylated: NDArray[Any]
    total: Ints

    def take(self, which: Ints | Bools | slice) -> "Sites":
        return Sites(*(field[which] for field in self))

    @property
    def levels(self) -> Floats:
        return np.divide(self.methylated, self.total, dtype=np.float64)


class ConflictingRows(Exception):
    def __init__(self, key: Ints) -> None:
        self.key = key


def no_sites() -> Sites:
    marks, reads = np.empty(0, np.int8), np.empty(0, np.int32)
    return Sites(np.empty(0, np.int64), marks, marks, reads, reads)


def joined(parts: Sequence[Sites]) -> Sites:
    """All the parts' sites, sorted."""
    sites = parts[0] if len(parts) == 1 else Sites(*joined_columns(parts))
    descents = int(np.count_nonzero(sites.keys[1:] < sites.keys[:-1]))
    # The stable sort merges long runs quickly, but is several times slower than the other on shuffled keys.
    return sites.take(np.argsort(sites.keys, stable=descents <= _FEW_RUNS)) if descents else sites


def run_starts(keys: Ints) -> Ints:
    """Where each run of equal, non-negative keys begins."""
    return np.flatnonzero(np.diff(keys, prepend=-1))


def summed(sites: Sites) -> Sites:
    """Add up the reads of sorted sites that share a place."""
    starts = run_starts(sites.keys)
    if len(starts) == len(sites.keys):
        return sites
    strands, methylated, total = (
        np.add.reduceat(field, starts) for field in (sites.strands, sites.methylated, sites.total)
    )
    contexts = np.maximum.reduceat(sites.contexts, starts) if sites.contexts.any() else sites.contexts[: len(starts)]
    return Sites(sites.keys[starts], np.sign(strands).astype(np.int8), contexts, methylated, total)


def distinct_sites(parts: Sequence[Sites]) -> tuple[Sites, int]:
    """One file's sites, each once, and how many rows merely repeated another. Opposite strands are added up."""
    sites = joined(parts)
    if (sites.keys[1:] > sites.keys[:-1]).all():
        return sites, 0
    sites = sites.take(np.lexsort((sites.strands, sites.keys)))
    keys, strands, _, methylated, total = (field[1:] == field[:-1] for field in sites)
    repeats = keys & strands
    if (conflicts := repeats & ~(methylated & total)).any():
        raise ConflictingRows(sites.keys[np.argmax(conflicts)])
    distinct = summed(sites.take(np.append(True, ~repeats)))
    narrow = (field.astype(before.dtype, copy=False) for field, before in zip(distinct, sites, strict=True))
    return Sites(*narrow), int(repeats.sum())
