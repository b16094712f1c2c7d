"""From counts to observed/expected ratios."""

import numpy as np

from cpgkit.core.arrays import Floats, Ints
from cpgkit.core.errors import DataError
from cpgkit.core.motifs import BASES_OF, Motif
from cpgkit.oe.counting import AMBIGUOUS

MAX_SHUFFLED_LENGTH = 999_999_998  # NumPy's bound for hypergeometric draws


def plain_length(counts: Ints) -> Ints:
    """L: the number of A, C, G and T."""
    return counts[:AMBIGUOUS].sum(axis=0)


def letter_counts(counts: Ints, letter: str) -> Ints:
    return counts[["ACGT".index(base) for base in BASES_OF[letter]]].sum(axis=0)


def oe_ratios(found: Ints, counts: Ints, motif: Motif, formula: int) -> Floats:
    """The ratio is 0 where the motif was not found."""
    length = plain_length(counts)
    letters = np.array([letter_counts(counts, letter) for letter in motif.letters], float)
    with np.errstate(invalid="ignore", divide="ignore"):
        if formula == 3:
            expected = letters.sum(axis=0) ** 2 / length
        elif formula == 4:
            expected = (letters.sum(axis=0) / 2) ** 2
        else:
            places = length - len(letters) + 1 if formula == 1 else length
            expected = places * (letters / length).prod(axis=0)
        return np.where(found > 0, found / expected, 0.0)


def shuffled_pairs(counts: Ints, motif: Motif, random: np.random.Generator) -> Ints:
    """How often a pair occurs once each sequence's bases are shuffled.

    That number has a known distribution, so it is drawn without moving a base: hypergeometric for two different
    bases, and for one base its count less its hypergeometric number of runs.
    """
    length = plain_length(counts)
    if length.max(initial=0) > MAX_SHUFFLED_LENGTH:
        raise DataError("a sequence of 1 Gb or more cannot be shuffled. Use its genes or repeats instead.")
    first, second = (letter_counts(counts, letter) for letter in motif.letters)
    if motif.letters[0] != motif.letters[1]:
        return random.hypergeometric(first, length - first, second)
    joins = np.maximum(first - 1, 0)
    return random.hypergeometric(joins, length - joins, first)
