"""What is checked before the groups are compared: that each sample has sites, and is there only once."""

import hashlib
from collections.abc import Sequence

import numpy as np

from cpgkit.core.errors import DataError
from cpgkit.methylome.counts import Counts
from cpgkit.methylome.design import Design


class SampleTotals:
    """Each sample's covered sites, and a digest of its counts."""

    def __init__(self, samples: int) -> None:
        self.sites = np.zeros(samples, np.int64)
        self._digests = [hashlib.sha256() for _ in range(samples)]

    def add(self, counts: Counts) -> None:
        self.sites += np.count_nonzero(counts.total, axis=1)
        for digest, methylated, total in zip(self._digests, counts.methylated, counts.total, strict=True):
            digest.update(methylated.tobytes())
            digest.update(total.tobytes())

    def require_distinct(self, design: Design, sources: Sequence[str]) -> None:
        """A copy in the other group would hide differences, and one in the same group would pass for a replicate."""
        first_with: dict[bytes, int] = {}
        for sample, digest in enumerate(self._digests):
            if not self.sites[sample]:
                raise DataError("no site of this sample is left to compare. Check what was excluded.", sources[sample])
            if (first := first_with.setdefault(digest.digest(), sample)) != sample:
                where = "twice in one group" if design.groups[first] == design.groups[sample] else "in both groups"
                raise DataError(
                    f"the same data is {where}: {design.names[first]} and {design.names[sample]} have the same counts "
                    "at every site. Give each sample once, and check which files were chosen."
                )
