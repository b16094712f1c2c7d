"""Count bases and motifs in many sequences at once.

The text is counted as it lies in the file, line breaks and all: each base becomes a bit mask, a motif is found by
stepping one mask onto the next, and the counts are sums of bits.
"""

from collections.abc import Sequence
from functools import reduce
from operator import or_

import numpy as np

from cpgkit.core import bits
from cpgkit.core.arrays import Bytes, Ints
from cpgkit.core.motifs import BASES_OF, IGNORED, Motif

#: The rows of a table of counts. Each motif has a further row.
A, C, G, T, AMBIGUOUS, FIRST_MOTIF = range(6)

_KNOWN, _IGNORE, _FOREIGN = range(3)
_KIND = np.full(256, _FOREIGN, np.uint8)
_KIND[list(IGNORED)] = _IGNORE
_KIND[list(f"{''.join(BASES_OF)}X{''.join(BASES_OF).lower()}x?".encode())] = _KNOWN


class ForeignLetter(Exception):
    """A character that no nucleotide sequence holds."""

    def __init__(self, position: int) -> None:
        self.position = position


def count_spans(text: Bytes, breaks: bits.Mask, starts: Ints, ends: Ints, motifs: Sequence[Motif]) -> Ints:
    """A column of counts for each span of the text. A motif counts where its last base lies.

    ``breaks`` marks the line feeds. The one before each span but the first ends a header, and no motif runs over it.
    """
    upper = text & np.uint8(0xDF)
    masks = {base: bits.pack(upper == ord(base)) for base in "ACGT"}
    ignored = breaks.copy()
    spans = bits.Spans(starts, ends)
    counts = np.zeros((FIRST_MOTIF + len(motifs), len(starts)), np.int64)
    counts[:AMBIGUOUS] = [spans.count(mask) for mask in masks.values()]
    others = ends - starts - counts.sum(axis=0) - spans.count(ignored)

    if others.any():
        uracil, unknown = bits.pack(upper == ord("U")), bits.pack(upper == ord("N"))
        masks["T"] |= uracil
        uracils = spans.count(uracil)
        counts[T] += uracils
        counts[AMBIGUOUS] = others - uracils
        if (counts[AMBIGUOUS] > spans.count(unknown)).any():
            gaps = _find_gaps(text, ~reduce(or_, masks.values(), ignored | unknown), starts, ends)
            counts[AMBIGUOUS] -= spans.count(gaps)
            ignored |= gaps

    bits.flip(ignored, starts[1:] - 1)
    for row, motif in enumerate(motifs, FIRST_MOTIF):
        first, *rest = (reduce(or_, (masks[base] for base in BASES_OF[letter])) for letter in motif.letters)
        counts[row] = spans.count(reduce(lambda found, mask: bits.step_over(found, ignored) & mask, rest, first))
    return counts


def _find_gaps(text: Bytes, unusual: bits.Mask, starts: Ints, ends: Ints) -> bits.Mask:
    places = bits.positions(unusual)
    places = places[places >= starts[0]]
    places = places[places < ends[np.searchsorted(starts, places, "right") - 1]]
    kinds = _KIND[text[places]]
    if (kinds == _FOREIGN).any():
        raise ForeignLetter(int(places[np.argmax(kinds == _FOREIGN)]))
    gaps = np.zeros(len(text), bool)
    gaps[places[kinds == _IGNORE]] = True
    return bits.pack(gaps)
