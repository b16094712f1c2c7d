"""The default rule: DMPs are the sites that neither sampling nor individual variation explains, at a set FDR."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import special

from cpgkit.core.fdr import q_values
from cpgkit.signal.options import DmpOptions
from cpgkit.signal.scores import Reads, site_scores
from cpgkit.signal.variation import Variation, binned, in_quiet_stretch

#: Bisulfite conversion alone differs by up to this much between libraries, which a deep spike-in would show.
LEAST_CHANGE = 0.05


@dataclass(frozen=True)
class Evidence:
    """What is kept of some sites until the variation between individuals is known."""

    candidates: pl.DataFrame  # those that sampling alone does not explain, with ``score``, ``depth`` and ``quiet``
    bins: pl.DataFrame
    tests: int


def gather_evidence(sites: pl.DataFrame, reads: Reads, options: DmpOptions) -> Evidence:
    scores, depths = site_scores(reads), reads.depths
    first, second = reads.c1 / reads.n1, reads.c2 / reads.n2
    changes = second - first
    # A site that stays at either end says nothing of how far the others vary, and a spike-in has thousands of them.
    varies = (np.maximum(first, second) > LEAST_CHANGE) & (np.minimum(first, second) < 1 - LEAST_CHANGE)
    # In a table that was sorted by another column, the next rows are no neighbours, and every site counts as quiet.
    quiet = in_quiet_stretch(changes) if _is_by_position(sites) else np.ones(sites.height, bool)
    large = np.abs(changes).round(9) > (LEAST_CHANGE if options.tv_cut is None else options.tv_cut)
    unlikely = np.abs(scores) >= -special.ndtri(options.fdr / 2)
    candidates = sites.with_columns(score=scores, depth=depths, quiet=quiet).filter(large & unlikely)
    return Evidence(candidates, binned(scores[varies], depths[varies], quiet[varies]), sites.height)


def significant(evidence: Evidence, variation: Variation, fdr: float) -> pl.DataFrame:
    """The candidates that pass, with their ``q_value``. Every other site counts as a test with a p-value of 1."""
    scores, depths, quiet = (evidence.candidates[name].to_numpy() for name in ("score", "depth", "quiet"))
    p_values = np.maximum(2 * special.ndtr(-np.abs(scores)), variation.chance_of(scores, depths, quiet))
    sites = evidence.candidates.drop("score", "depth", "quiet").with_columns(q_value=q_values(p_values, evidence.tests))
    return sites.filter(pl.col("q_value") <= fdr)


def _is_by_position(sites: pl.DataFrame) -> bool:
    same_sequence = sites["chrom"] == sites["chrom"].shift()
    return not (same_sequence & (sites["pos"] < sites["pos"].shift())).any()
