"""The bins of a profile: an upstream flank, a scaled body and a downstream flank."""

from dataclasses import dataclass

import numpy as np

from cpgkit.core.arrays import Floats, Ints
from cpgkit.survey.options import ProfileOptions

USUAL_BODY_BINS = (10, 20, 40)
#: Shorter bins would mostly be without a CpG.
MIN_BIN_BASES = 50


@dataclass(frozen=True)
class BinLayout:
    flank: int
    bin_size: int
    body_bins: int

    @classmethod
    def suiting(cls, lengths: Ints, options: ProfileOptions) -> "BinLayout":
        """Unless the options say, the body gets the most bins that the median region can fill."""
        fitting = (bins for bins in USUAL_BODY_BINS if bins * MIN_BIN_BASES <= np.median(lengths))
        return cls(options.flank, options.bin_size, options.body_bins or max(fitting, default=USUAL_BODY_BINS[0]))

    @property
    def flank_bins(self) -> int:
        return self.flank // self.bin_size

    @property
    def bins(self) -> int:
        return 2 * self.flank_bins + self.body_bins

    @property
    def parts(self) -> dict[str, slice]:
        """The bins of each part, from 5' to 3'."""
        start, end = self.flank_bins, self.flank_bins + self.body_bins
        parts = {"upstream": slice(0, start), "body": slice(start, end), "downstream": slice(end, self.bins)}
        return {name: bins for name, bins in parts.items() if bins.stop > bins.start}

    @property
    def positions(self) -> Floats:
        """Each bin's middle: in a flank as bases from the body, and in the body as a share of its length."""
        flank = (np.arange(self.flank_bins) + 0.5) * self.bin_size
        return np.concatenate([-flank[::-1], (np.arange(self.body_bins) + 0.5) / self.body_bins, flank])
