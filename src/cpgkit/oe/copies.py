"""Near-identical sequences, such as isoforms and redundant ESTs, found by MinHash with one permutation.

A sequence's k-mers are hashed into a few bins, and the least hash of each bin makes its fingerprint. Two sequences
agree in a bin about as often as they share k-mers. Only the k-mers that start with RRYYRY, in purines and
pyrimidines, are used. That is 64 times less work and, unlike a pattern of bases, as common at any GC content.
"""

import numpy as np

from cpgkit.core import bits
from cpgkit.core.arrays import Bools, Floats
from cpgkit.core.ratio_sample import EMPTY_BIN, FINGERPRINT_BINS, Fingerprints
from cpgkit.oe.strands import Strand

#: One shared k-mer may be an adaptor or a repeat.
MIN_SHARED_BINS = 2
_KMER = 20
_ODD_MULTIPLIERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)  # those of SplitMix64


def fingerprints(forward: Strand, reverse: Strand) -> Fingerprints:
    """The same for a sequence and its reverse complement."""
    return np.minimum(_least_hashes(forward), _least_hashes(reverse)[::-1])


def find_copies(prints: Fingerprints, lengths: Floats) -> Bools:
    """The sequences that are near-identical to a longer one or, at equal length, to an earlier one."""
    longest_first = np.argsort(-lengths, stable=True)
    prints = prints[longest_first]
    copies = np.zeros(len(prints), bool)
    for hashes in prints.T:
        order = np.argsort(hashes, stable=True)
        ordered = hashes[order]
        repeats = 1 + np.flatnonzero((ordered[1:] == ordered[:-1]) & (ordered[1:] != EMPTY_BIN))
        ours = prints[order[repeats]]
        # To compare with all that share the hash could take quadratic time. The longest and the nearest will do.
        for partners in (np.searchsorted(ordered, ordered[repeats]), repeats - 1):
            shared = ((ours == prints[order[partners]]) & (ours != EMPTY_BIN)).sum(axis=1)
            copies[longest_first[order[repeats[shared >= MIN_SHARED_BINS]]]] = True
    return copies


def _least_hashes(strand: Strand) -> Fingerprints:
    purines, strong = strand.bases["A"] | strand.bases["G"], strand.bases["C"] | strand.bases["G"]
    next_purines = bits.ahead(purines, 1)
    rr, yy, ry = purines & next_purines, ~(purines | next_purines), purines & ~next_purines
    anchors = rr & bits.ahead(yy, 2) & bits.ahead(ry, 4)
    whole = strand.known
    for distance in (1, 2, 4, 8, _KMER - 16):  # leaves the places from which a whole k-mer is known
        whole = whole & bits.ahead(whole, distance)
    places = bits.positions(anchors & whole)

    hashes = np.zeros(len(places), np.uint64)
    for plane, multiplier in zip((purines, strong), _ODD_MULTIPLIERS, strict=True):  # together they spell the k-mer
        hashes = (hashes + bits.windows(plane, places, _KMER)) * multiplier
        hashes ^= hashes >> np.uint64(32)
    first_bins = np.arange(len(strand.starts)) * FINGERPRINT_BINS
    owners = np.repeat(first_bins, np.diff(np.searchsorted(places, strand.starts), append=len(places)))
    least = np.full(len(strand.starts) * FINGERPRINT_BINS, EMPTY_BIN, np.uint32)
    bins = ((hashes >> np.uint64(32)) * np.uint64(FINGERPRINT_BINS)) >> np.uint64(32)
    np.minimum.at(least, owners + bins.view(np.int64), hashes.astype(np.uint32))
    return least.reshape(-1, FINGERPRINT_BINS)
