"""Which sites are fit to use."""

import numpy as np

from cpgkit.core import ledger
from cpgkit.methylome.sites import Sites


def deep_enough(sites: Sites, min_coverage: int, source: str | None = None) -> Sites:
    enough = sites.total >= min_coverage
    ledger.left_out(source, int(np.count_nonzero(~enough)), f"cytosines with under {min_coverage} reads")
    return sites.take(enough)
