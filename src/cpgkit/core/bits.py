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
