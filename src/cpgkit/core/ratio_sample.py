"""One sample of observed/expected ratios, with whatever else cpgoe's table says of its sequences."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cpgkit.core.arrays import Floats
from cpgkit.core.motifs import RatioLabel

#: A codon's third base and the next codon's first, and the columns that count them.
CODON_PAIRS = [(third, following) for third in "CT" for following in "ACGT"]
CODON_COLUMNS = [f"{third}3p{following}" for third, following in CODON_PAIRS]

#: A row of hashes for each sequence. In a table they are one hexadecimal word.
Fingerprints: TypeAlias = NDArray[np.uint32]
FINGERPRINT_BINS = 12
FINGERPRINT_DIGITS = 8 * FINGERPRINT_BINS
EMPTY_BIN = 0xFFFFFFFF


def fingerprints_as_text(fingerprints: Fingerprints) -> list[str]:
    return fingerprints.astype(">u4").tobytes().hex(" ", 4 * FINGERPRINT_BINS).split()


def fingerprints_from_text(words: Sequence[str]) -> Fingerprints:
    return np.frombuffer(bytes.fromhex("".join(words)), ">u4").astype(np.uint32).reshape(-1, FINGERPRINT_BINS)


@dataclass(frozen=True)
class Sample:
    name: str
    values: Floats  # NaN where missing
    label: RatioLabel | None = None  # known for cpgoe's columns
    column: str | None = None  # any other column's name
    shuffled: Floats | None = None
    sequences: Sequence[str] | None = None
    lengths: Floats | None = None
    codons: Floats | None = None  # a row for each of CODON_PAIRS; NaN for a sequence without a long reading frame
    fingerprints: Fingerprints | None = None

    def without_evidence(self) -> "Sample":
        """Codon counts and fingerprints are most of a sample's memory, and are needed only once."""
        return replace(self, codons=None, fingerprints=None)

    @property
    def axis(self) -> str:
        if self.label is None:
            return self.column or "Observed/expected ratio"
        formula = "" if self.label.formula == 1 else f" (formula {self.label.formula})"
        return f"{self.label.context} o/e{formula}"
