"""How well ratios predict measured methylation in one species."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl

from cpgkit.core.arrays import Bools, Floats, Ints, midranks
from cpgkit.core.errors import DataError
from cpgkit.core.roc import Roc, roc_curve
from cpgkit.methylome.regions import region_sums
from cpgkit.methylome.sites import Sites
from cpgkit.oe.options import PAPER_CUTOFF

MIN_GENES = 10
LEAST_USEFUL_AREA = 0.6


@dataclass(frozen=True)
class Calibration:
    ratios: Floats
    levels: Floats
    threshold: float
    spearman: float
    roc: Roc  # of the negated ratios, since a low ratio speaks for methylation

    @property
    def methylated(self) -> Bools:
        return self.levels >= self.threshold

    @property
    def best_cutoff(self) -> float:
        """NaN where the ratios predict too poorly for any cut-off to be of use, or may do so by chance."""
        methylated, genes = int(self.methylated.sum()), len(self.levels)
        by_chance = math.sqrt((genes + 1) / (12 * methylated * (genes - methylated)))  # Mann and Whitney's error
        return -self.roc.cutpoint if self.roc.area >= max(LEAST_USEFUL_AREA, 0.5 + 3 * by_chance) else np.nan

    def summary(self) -> dict[str, float]:
        return {
            "n": len(self.ratios),
            "spearman": self.spearman,
            "auc": self.roc.area,
            "best_cutoff": self.best_cutoff,
            **self._performance(self.best_cutoff, ""),
            **self._performance(PAPER_CUTOFF, f"_at_{PAPER_CUTOFF}"),
            "threshold": self.threshold,
            "n_methylated": int(self.methylated.sum()),
        }

    def _performance(self, cutoff: float, suffix: str) -> dict[str, float]:
        low, high, methylated = self.ratios < cutoff, self.ratios >= cutoff, self.methylated
        judged = low | high
        shares = {
            "sensitivity": low[methylated & judged],
            "specificity": high[~methylated & judged],
            "ppv": methylated[low],
            "npv": ~methylated[high],
        }
        return {name + suffix: float(hits.mean()) if len(hits) else np.nan for name, hits in shares.items()}


def calibrate_ratios(ratios: Floats, levels: Floats, threshold: float) -> Calibration:
    if len(ratios) < MIN_GENES:
        raise DataError(
            f"only {len(ratios)} genes have both a ratio and a level, and {MIN_GENES} are needed. Give more."
        )
    if ratios.min() == ratios.max():
        raise DataError("the ratios are constant. Check the column.")
    if np.allclose(ratios, levels, atol=1e-4):
        raise DataError("the levels are the ratios themselves. Give measured levels.")
    methylated = levels >= threshold
    if methylated.all() or not methylated.any():
        raise DataError(
            f"the levels run from {levels.min():.3g} to {levels.max():.3g}, so {'every' if methylated.all() else 'no'} "
            f"gene is methylated at a threshold of {threshold:g}. Choose another with --threshold."
        )
    spearman = float(np.corrcoef(midranks(ratios)[0], midranks(levels)[0])[0, 1])
    return Calibration(ratios, levels, threshold, spearman, roc_curve(-ratios[methylated], -ratios[~methylated]))


def gene_levels(sites: Sites, starts: Ints, ends: Ints, min_sites: int) -> dict[str, pl.Series]:
    """Each gene's number of ``sites``, and if those are enough its ``level``: methylated reads over all reads."""
    per_site = np.array([sites.methylated, sites.total, np.ones(len(sites.keys))])
    methylated, total, counts = region_sums(sites.keys, per_site, starts, ends)
    levels = methylated / np.where(counts >= min_sites, total, np.nan)
    return {"level": pl.Series(levels).fill_nan(None), "sites": pl.Series(counts.astype(np.int64))}
