"""Sites that the user leaves out: sequences, such as spike-ins and organelles, and positions, such as variants."""

from dataclasses import dataclass

import numpy as np

from cpgkit.core.arrays import Bools, Ints
from cpgkit.core.coordinates import sequence_of
from cpgkit.core.intervals import Cover


@dataclass(frozen=True)
class Exclusion:
    sequences: Ints  # by number
    positions: Cover
    site_width: int  # more than 1 where a site stands for both strands, so that a variant on either counts

    def holds(self, keys: Ints) -> Bools:
        return np.isin(sequence_of(keys), self.sequences) | self.positions.overlaps(keys, keys + self.site_width)
