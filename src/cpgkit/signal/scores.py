"""How far a sample is from its reference at each site, from the reads alone: diff's exact test, as a z-score.

divergence keeps a site only if one side has a few methylated reads. Where methylation is sparse, that picks the sites
at which chance put most of them on one side. So the test is conditioned on the site's having been kept.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from cpgkit.core.arrays import Floats, Ints
from cpgkit.differential.sampling import Margins, sampling_scores, scores_of
from cpgkit.signal.options import DivergenceOptions

# A filter shows as an edge, with at least this many of the sites on it.
_EDGE_SITES, _EDGE_SHARE = 10, 0.01


class Reads(NamedTuple):
    """Methylated (c) and all (n) reads at each site, in the reference (1) and the sample (2)."""

    c1: Ints
    n1: Ints
    c2: Ints
    n2: Ints

    @property
    def margins(self) -> Margins:
        return Margins((self.c1 + self.c2).astype(float), self.n1.astype(float), self.n2.astype(float))

    @property
    def depths(self) -> Floats:
        """The effective depth of each comparison: one over the sampling variance of its arcsine difference."""
        return 1 / (1 / self.n1 + 1 / self.n2)

    def min_methylated(self) -> int:
        """The filter that these sites have passed. A table does not record it."""
        larger = np.maximum(self.c1, self.c2)
        lowest = int(larger.min()) if len(larger) else 0
        is_edge = np.count_nonzero(larger == lowest) >= max(_EDGE_SITES, _EDGE_SHARE * len(larger))
        return lowest if is_edge else min(lowest, DivergenceOptions.min_methylated)


def site_scores(reads: Reads) -> Floats:
    """Positive where the sample has the higher level."""
    scores, needed = sampling_scores(*reads, mid_p=True), reads.min_methylated()
    # With more methylated reads than these, one side has enough however they fall.
    selected = np.flatnonzero((reads.c1 + reads.c2 <= 2 * (needed - 1)) & (scores != 0))
    margins, enough = reads.margins.take(selected), np.full(len(selected), float(needed))
    kept = margins.chance_of_at_least(enough) + margins.swapped().chance_of_at_least(enough)
    tails = special.ndtr(-np.abs(scores[selected]))
    # Where the side with the higher level has too few reads itself, its tail spans the outcomes that are not kept.
    higher = np.where(scores > 0, reads.c2, reads.c1)[selected]
    tails = np.where(higher < needed, tails - (1 - kept), tails)
    scores[selected] = np.sign(scores[selected]) * scores_of(np.log(np.maximum(tails / kept, np.finfo(float).tiny)))
    return scores
