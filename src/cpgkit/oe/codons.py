"""Each sequence's reading frame, and which base follows the C or T at its codons' third positions.

A third position can change from C to T without changing the protein, so it shows the loss of methylated CpGs best.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cpgkit.core import bits
from cpgkit.core.arrays import Ints
from cpgkit.core.ratio_sample import CODON_PAIRS
from cpgkit.oe.strands import Strand

MIN_CODONS = 150


class Frames(NamedTuple):
    """For each sequence of a strand, a run of codons."""

    starts: Ints
    codons: Ints  # 0 where there is none of MIN_CODONS


def count_longest_frames(forward: Strand, reverse: Strand) -> Ints:
    """A row for each of CODON_PAIRS, counted in each sequence's longest open stretch of its six frames."""
    ahead, behind = _longest_open(forward), _longest_open(reverse)
    is_forward = ahead.codons >= behind.codons[::-1]
    return np.where(is_forward, _count_pairs(forward, ahead), _count_pairs(reverse, behind)[:, ::-1])


def count_own_frames(strand: Strand) -> Ints:
    """The same for annotated coding sequences, which count whole, in the forward frame with the fewest stops.

    That also finds the frame of one that lacks its start, or has another genetic code.
    """
    closed, sequences = _closed_codons(strand), np.arange(len(strand.starts))
    before_last = bits.Spans(strand.starts, np.maximum(strand.ends - 3, strand.starts))
    stops = np.array([before_last.count(closed & frame) for frame in _frames(strand.words)])
    starts = strand.starts + np.argmin([stops[(strand.starts + shift) % 3, sequences] for shift in range(3)], axis=0)
    codons = (strand.ends - starts) // 3
    codons -= bits.windows(closed, starts + 3 * (codons - 1), 1)  # the stop codon
    return _count_pairs(strand, Frames(starts, np.where(codons >= MIN_CODONS, codons, 0)))


def _closed_codons(strand: Strand) -> bits.Mask:
    """Where a stop codon starts, or one that lacks a base."""
    a, g, t, known = strand.bases["A"], strand.bases["G"], strand.bases["T"], strand.known
    stops = t & ((bits.ahead(a, 1) & bits.ahead(a | g, 2)) | (bits.ahead(g, 1) & bits.ahead(a, 2)))
    return stops | ~(known & bits.ahead(known, 1) & bits.ahead(known, 2))


def _frames(words: int) -> list[bits.Mask]:
    """For 0, 1 and 2: the places that leave this remainder when divided by three."""
    return [frame[:words] for frame in _frames_of_at_least(1 << words.bit_length())]


@lru_cache(4)
def _frames_of_at_least(words: int) -> list[bits.Mask]:
    return [np.tile(bits.pack(np.arange(3 * 64) % 3 == frame)[:3], words // 3 + 1) for frame in range(3)]


def _longest_open(strand: Strand) -> Frames:
    """Of equally long ones, the first."""
    closed = _closed_codons(strand)
    before, after = np.hstack([bits.long_gaps(closed & frame, 3 * (MIN_CODONS + 1)) for frame in _frames(strand.words)])
    starts, codons = before + 3, (after - before) // 3 - 1
    owners = np.searchsorted(strand.starts, starts, "right") - 1
    ranked = np.lexsort((starts, -codons, owners))
    best = ranked[np.diff(owners[ranked], prepend=-1) > 0]
    longest = Frames(strand.starts.copy(), np.zeros_like(strand.starts))
    longest.starts[owners[best]], longest.codons[owners[best]] = starts[best], codons[best]
    return longest


def _count_pairs(strand: Strand, stretches: Frames) -> Ints:
    counts = np.zeros((len(CODON_PAIRS), len(strand.starts)), np.int64)
    found = np.flatnonzero(stretches.codons)
    # From the first codon's third position to the last codon, which nothing follows.
    starts = stretches.starts[found] + 2
    ends = starts + 3 * (stretches.codons[found] - 1) - 2
    thirds = np.zeros(strand.words, np.uint64)
    for remainder, frame in enumerate(_frames(strand.words)):
        chosen = starts % 3 == remainder
        thirds |= frame & bits.within(starts[chosen], ends[chosen], strand.words)
    spans = bits.Spans(starts, ends)
    followed_by = {base: thirds & bits.ahead(mask, 1) for base, mask in strand.bases.items()}
    for row, (third, following) in enumerate(CODON_PAIRS):
        counts[row, found] = spans.count(strand.bases[third] & followed_by[following])
    return counts
