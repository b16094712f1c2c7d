"""Masks with one bit for each character of a text, 64 to a word.

Bit ``i % 64`` of word ``i // 64`` stands for character ``i``, so a mask is one long number, and carries run
towards the end of the text.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cpgkit.core.arrays import Bools, Ints

Mask: TypeAlias = NDArray[np.uint64]

_ONE = np.uint64(1)
_FULL = ~np.uint64(0)
_REVERSED_BYTES = np.packbits(np.unpackbits(np.arange(256, dtype=np.uint8)), bitorder="little")


def pack(flags: Bools) -> Mask:
    """The mask has room for a position just past the text."""
    mask = np.zeros(len(flags) // 64 + 1, "<u8")
    packed = np.packbits(flags, bitorder="little")
    mask.view(np.uint8)[: len(packed)] = packed
    return mask


def positions(mask: Mask) -> Ints:
    words = np.flatnonzero(mask != 0)
    bits = np.flatnonzero(np.unpackbits(mask[words].view(np.uint8), bitorder="little").view(bool))
    return words[bits >> 6] * 64 + (bits & 63)


def first_from(mask: Mask, places: Ints) -> Ints:
    """The first set bit at or after each place. There must be one."""
    words = places >> 6
    rest = mask[words] & (_FULL << (places & 63).astype(np.uint64))
    filled, later = np.flatnonzero(mask != 0), rest == 0
    words[later] = filled[np.searchsorted(filled, words[later], "right")]
    rest[later] = mask[words[later]]
    return words * 64 + np.bitwise_count(~rest & (rest - _ONE))


def count_before(mask: Mask, places: Ints) -> Ints:
    """How many bits are set before each place."""
    words = places >> 6
    through_word = np.cumsum(np.bitwise_count(mask), dtype=np.int64)[words]
    return through_word - np.bitwise_count(mask[words] >> (places & 63).astype(np.uint64))


def flip(mask: Mask, places: Ints) -> None:
    np.bitwise_xor.at(mask, places >> 6, _ONE << (places & 63).astype(np.uint64))


def step_over(marks: Mask, skipped: Mask) -> Mask:
    """Move each mark to the next character that is not skipped.

    Adding a mark to a run of ones carries it to the run's end. No mark may lie on a skipped character.
    """
    moved = marks << _ONE
    moved[1:] |= marks[:-1] >> np.uint64(63)
    total = moved + skipped
    carries = total < moved
    passes_on = total == _FULL
    if passes_on.any():
        carries = carries[np.maximum.accumulate(np.where(passes_on, 0, np.arange(len(total))))]
    total[1:] += carries[:-1]
    return total & ~skipped


def ahead(mask: Mask, distance: int) -> Mask:
    """At each character, the bit that lies 1 to 63 characters further on."""
    moved = mask >> np.uint64(distance)
    moved[:-1] |= mask[1:] << np.uint64(64 - distance)
    return moved


def reverse(mask: Mask) -> Mask:
    return _REVERSED_BYTES.take(mask.view(np.uint8)[::-1]).view(np.uint64)


def within(starts: Ints, ends: Ints, words: int) -> Mask:
    """The mask of spans that do not overlap: a running exclusive-or of their edges."""
    mask = np.zeros(words, np.uint64)
    flip(mask, np.concatenate((starts, ends)))
    edged = np.flatnonzero(mask != 0)
    mask[edged] = _smeared(mask[edged], np.bitwise_xor, np.left_shift)
    open_after = np.bitwise_xor.accumulate(mask >> np.uint64(63))
    mask[1:] ^= open_after[:-1] * _FULL
    return mask


def long_gaps(mask: Mask, least: int) -> tuple[Ints, Ints]:
    """The places of each two neighbouring set bits that lie at least ``least`` apart, which must be 64 or more."""
    filled = np.flatnonzero(mask != 0)
    wide = np.flatnonzero(np.diff(filled) >= least // 64)
    left, right = filled[wide], filled[wide + 1]
    last = left * 64 + np.bitwise_count(_smeared(mask[left], np.bitwise_or, np.right_shift)) - 1
    first = right * 64 + np.bitwise_count(~mask[right] & (mask[right] - _ONE))
    far = first - last >= least
    return last[far], first[far]


def windows(mask: Mask, places: Ints, width: int) -> NDArray[np.uint32]:
    """The up to 25 bits from each place, as a number. No place may lie in the last word."""
    at_each_byte = np.ndarray(mask.nbytes - 3, "<u4", mask, strides=1)
    return (at_each_byte[places >> 3] >> (places & 7).astype(np.uint32)) & np.uint32(2**width - 1)


def _smeared(words: Mask, combine: np.ufunc, shift: np.ufunc) -> Mask:
    """Each bit, combined with all those on one side of it in its word."""
    for distance in (1, 2, 4, 8, 16, 32):
        words = combine(words, shift(words, np.uint64(distance)))
    return words


class Spans:
    """Counts a mask's bits within each of a set of ordered spans that do not overlap."""

    def __init__(self, starts: Ints, ends: Ints) -> None:
        edges = np.column_stack((starts, ends)).ravel()
        self._words = edges >> 6
        self._below = (_ONE << (edges & 63).astype(np.uint64)) - _ONE
        self._several_words = self._words[1::2] > self._words[::2]

    def count(self, mask: Mask) -> Ints:
        whole = (
            np.add.reduceat(np.bitwise_count(mask).astype(np.int32), self._words, dtype=np.int32)[::2]
            * self._several_words
        )
        partial = np.bitwise_count(mask[self._words] & self._below)
        return whole + partial[1::2] - partial[::2]
