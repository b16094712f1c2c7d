"""Many sequences end to end, as one bit mask for each base, so that codons and k-mers are found in all at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cpgkit.core import bits
from cpgkit.core.arrays import Bytes, Ints
from cpgkit.core.motifs import IGNORED

#: No transcript is longer: titin's has 110,000 bases. What is, is a scaffold, and no gene.
MAX_GENE_LENGTH = 150_000
_MARGIN = 64  # an empty word at both ends, so that nothing looks past the masks
_PARTNER = dict(zip("ACGT", "TGCA", strict=True))


@dataclass(frozen=True)
class Strand:
    """Between two sequences there is always a place without a base, as there is for an ambiguous one."""

    bases: dict[str, bits.Mask]
    starts: Ints
    ends: Ints

    @cached_property
    def known(self) -> bits.Mask:
        return self.bases["A"] | self.bases["C"] | self.bases["G"] | self.bases["T"]

    @property
    def words(self) -> int:
        return len(self.bases["A"])

    def reverse_complement(self) -> "Strand":
        """Its sequences come in the opposite order."""
        size = 64 * self.words
        bases = {base: bits.reverse(self.bases[partner]) for base, partner in _PARTNER.items()}
        return Strand(bases, size - self.ends[::-1], size - self.starts[::-1])


def strand_of(text: Bytes, starts: Ints, ends: Ints) -> Strand:
    """The spans of a FASTA text, without their line breaks and gaps. One that is too long for a gene is emptied."""
    is_letter = text > max(IGNORED)
    letters = text[is_letter]
    letters &= np.uint8(0xDF)  # upper case
    starts, ends = bits.count_before(bits.pack(is_letter), np.array([starts, ends])) + _MARGIN
    ends = np.where(ends - starts > MAX_GENE_LENGTH, starts, ends)
    inside = bits.within(starts, ends, (len(letters) + 2 * _MARGIN) // 64 + 1)

    def mask_of(letter: str) -> bits.Mask:
        mask = inside.copy()
        mask[1:-1] &= bits.pack(letters == ord(letter))
        return mask

    bases = {base: mask_of(base) for base in "ACGT"}
    if (inside ^ bases["A"] ^ bases["C"] ^ bases["G"] ^ bases["T"]).any():
        bases["T"] |= mask_of("U")
    return Strand(bases, starts, ends)
