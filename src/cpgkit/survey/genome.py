"""The stretches that the calls and the genes imply: each sequence's extent, its windows, and intergenic DNA."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from cpgkit.core.arrays import Ints, ranges
from cpgkit.core.coordinates import POSITION_BITS, position_of, sequence_of
from cpgkit.core.errors import DataError
from cpgkit.methylome.regions import Regions

WINDOW_SIZES = (1000, 10_000, 100_000)
#: The figure shows this many sequences, the longest, and wants this many windows in them.
MOST_SEQUENCES, MIN_WINDOWS = 30, 200
MAX_WINDOW_CELLS = 100_000_000  # windows times samples


class Windows(NamedTuple):
    size: int
    starts: Ints
    ends: Ints


def extents(pieces: Iterable[Ints], sequences: int) -> Ints:
    """By sequence number, the bases up to its last site in any piece of sorted keys. Calls do not tell its length."""
    lengths = np.zeros(sequences, np.int64)
    for keys in pieces:
        lasts = keys[np.flatnonzero(np.diff(sequence_of(keys), append=-1))]
        np.maximum.at(lengths, sequence_of(lasts), position_of(lasts) + 1)
    return lengths


def tile(lengths: Ints, size: int | None, samples: int) -> Windows:
    size = size or _usual_size(lengths, samples)
    counts = -(-lengths // size)
    if counts.sum() * samples > MAX_WINDOW_CELLS:
        raise DataError(
            f"{counts.sum():,} windows in {samples} sample(s) are past the limit of {MAX_WINDOW_CELLS:,} in all. "
            "Raise --window, or give fewer samples."
        )
    origins = np.repeat(np.arange(len(lengths)) << POSITION_BITS, counts)
    starts = ranges(np.zeros_like(counts), counts) * size
    return Windows(size, origins + starts, origins + np.minimum(starts + size, np.repeat(lengths, counts)))


def _usual_size(lengths: Ints, samples: int) -> int:
    """The largest that gives the figure enough windows, or else the smallest that is within the limit."""
    shown = np.sort(lengths)[-MOST_SEQUENCES:].sum()
    allowed = [size for size in WINDOW_SIZES if (lengths // size + 1).sum() * samples <= MAX_WINDOW_CELLS]
    allowed = allowed or [WINDOW_SIZES[-1]]
    return max((size for size in allowed if shown >= MIN_WINDOWS * size), default=allowed[0])


def intergenic(occupied: Regions, lengths: Ints) -> Regions:
    """The gaps that ``occupied`` leaves. A sequence with nothing on it may be unannotated, and is passed over."""
    sequences = np.unique(sequence_of(occupied.starts))
    origins = sequences << POSITION_BITS
    # An empty region at each end of a sequence makes its outer stretches gaps like the others.
    bounds = np.concatenate([origins, origins + lengths[sequences]])
    starts, ends = np.append(bounds, occupied.starts), np.append(bounds, occupied.ends)
    order = np.argsort(starts, stable=True)
    gap_starts, gap_ends = np.maximum.accumulate(ends[order])[:-1], starts[order][1:]
    real = (gap_starts < gap_ends) & (sequence_of(gap_starts) == sequence_of(gap_ends))
    return Regions(gap_starts[real], gap_ends[real], np.ones(real.sum(), bool))
