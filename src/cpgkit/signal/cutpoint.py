"""Methyl-IT's rule: DMPs are the potential DMPs above the divergence that best tells treatments from controls."""

import polars as pl

from cpgkit.core import ledger
from cpgkit.core.arrays import Floats
from cpgkit.core.errors import DataError
from cpgkit.core.roc import Roc, roc_curve
from cpgkit.signal.positions import CONTROL, TREATMENT

WEAK_AREA = 0.6


def divergences_of(positions: pl.DataFrame, group: str) -> Floats:
    return positions["divergence"].filter(positions["group"] == group).to_numpy()


def find_cutpoint(potential: pl.DataFrame, divergence: str) -> Roc:
    scores = {group: divergences_of(potential, group) for group in (TREATMENT, CONTROL)}
    for group, values in scores.items():
        if not values.size:
            raise DataError(
                f"the {group}s have no potential DMPs, so there is no cut-point. "
                "Lower --tv-cut, raise --significance, or give the tables as plain samples."
            )
    roc = roc_curve(scores[TREATMENT], scores[CONTROL])
    figures = f"sensitivity {roc.sensitivity:.3f}, specificity {roc.specificity:.3f}, area {roc.area:.3f}"
    ledger.assumed(None, f"DMPs are the potential DMPs with {divergence} above {roc.cutpoint:.6g} ({figures})")
    if roc.area < WEAK_AREA:
        ledger.warn(None, "the treatments hardly diverge more than the controls, so these DMPs may well be noise")
    return roc


def cutpoint_table(roc: Roc, potential: pl.DataFrame, divergence: str) -> pl.DataFrame:
    row = {
        "divergence": divergence,
        "cutpoint": roc.cutpoint,
        "sensitivity": roc.sensitivity,
        "specificity": roc.specificity,
        "youden": roc.youden,
        "auc": roc.area,
        **{f"{group}_potential_dmps": (potential["group"] == group).sum() for group in (CONTROL, TREATMENT)},
    }
    return pl.DataFrame([row])
