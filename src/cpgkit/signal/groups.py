"""The screened samples of an experiment, gathered into tables."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from cpgkit.core import ledger
from cpgkit.core.arrays import Floats
from cpgkit.core.errors import DataError
from cpgkit.core.roc import Roc, roc_curve
from cpgkit.signal.chosen_models import ChosenModel
from cpgkit.signal.positions import HYPER, HYPO, Screening

CONTROL, TREATMENT, UNGROUPED = "control", "treatment", "sample"
WEAK_AREA = 0.6


class Member(NamedTuple):
    name: str
    group: str
    model: ChosenModel
    screening: Screening


def potential_table(members: Sequence[Member]) -> pl.DataFrame:
    return pl.concat(
        screening.potential.select(pl.lit(name).alias("sample"), pl.lit(group).alias("group"), pl.all())
        for name, group, _, screening in members
    )


def divergences_of(positions: pl.DataFrame, group: str) -> Floats:
    return positions["divergence"].filter(positions["group"] == group).to_numpy()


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


def summary_table(members: Sequence[Member], dmps: pl.DataFrame) -> pl.DataFrame:
    samples = pl.DataFrame(
        {
            "sample": name,
            "group": group,
            "model": model.name,
            "critical_value": screening.critical_value,
            "sites": screening.sites,
            "potential_dmps": screening.potential.height,
        }
        for name, group, model, screening in members
    )
    by_direction = {direction: (pl.col("direction") == direction).sum() for direction in (HYPER, HYPO)}
    counts = dmps.group_by("sample").agg(dmps=pl.len(), **by_direction)
    return samples.join(counts, on="sample", how="left", maintain_order="left").fill_null(0)


def dmp_tables(members: Sequence[Member], divergence: str) -> tuple[dict[str, pl.DataFrame], Roc | None]:
    for member in members:
        _log_screening(member)
    potential = potential_table(members)
    tables = {"dmps": potential, "potential_dmps": potential}
    roc = _find_cutpoint(potential, divergence) if any(member.group == CONTROL for member in members) else None
    if roc:
        tables["dmps"] = potential.filter(pl.col("divergence") > roc.cutpoint)
        tables["cutpoint"] = cutpoint_table(roc, potential, divergence)
    tables["summary"] = summary_table(members, tables["dmps"])
    return tables, roc


def _log_screening(member: Member) -> None:
    name, _, model, found = member
    ledger.read(name, found.sites, f"sites, of which {found.potential.height:,} are potential DMPs under {model.name}")
    ledger.left_out(name, found.missing, "sites without a value")
    ledger.left_out(name, found.below_tv_cut, "sites within the TV cut")
    if model.n is not None and model.n != found.positive:
        counts = f"its model was fitted to {model.n:,} positive values, but its table has {found.positive:,}"
        ledger.warn(name, f"{counts}. Check that the names match the files, and that the file is whole")


def _find_cutpoint(potential: pl.DataFrame, divergence: str) -> Roc:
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
