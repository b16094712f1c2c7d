"""The screened samples of an experiment, gathered into tables."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from cpgkit.core.arrays import Floats
from cpgkit.core.roc import Roc
from cpgkit.signal.positions import HYPER, HYPO, NoiseModel, Screening

CONTROL, TREATMENT, UNGROUPED = "control", "treatment", "sample"


class Member(NamedTuple):
    name: str
    group: str
    model: NoiseModel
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
