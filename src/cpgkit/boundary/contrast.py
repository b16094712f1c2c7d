"""Whether the step differs between two conditions: the paper's Fig. 5.

Each sample's steps are estimated on the same regions and columns. With replicates, the individuals' steps are compared
by Welch's t-test. Without them, the regions are the units, each paired with itself in the other sample.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations
from operator import add
from typing import NamedTuple

import numpy as np
import polars as pl

from cpgkit.boundary.averaging import paired_rows
from cpgkit.boundary.comparison import METHODS, Steps, estimate_steps, note_columns, require_both_sides
from cpgkit.boundary.options import CompareOptions
from cpgkit.boundary.sides import compared_columns, split
from cpgkit.boundary.steps import Allowance, Clusters, Estimate, Finding, Quantity, t_test, weighted_allowance
from cpgkit.boundary.units import independent_units
from cpgkit.core import ledger
from cpgkit.core.arrays import Bools, Ints
from cpgkit.core.errors import DataError, blaming
from cpgkit.methylome.region_matrix import Labels, Matrix, region_fields

_FEW_SHARED = 0.5


class Difference(NamedTuple):
    control: float
    treatment: float
    finding: Finding


@dataclass(frozen=True)
class Contrast:
    groups: tuple[dict[str, Steps], dict[str, Steps]]  # the controls and the treatments, by name
    edges: Ints  # of the columns
    compared: Bools  # the columns that the steps are averaged over
    labels: Labels  # those that the samples share
    options: CompareOptions
    differences: dict[str, Difference]  # of each method's step
    relative: dict[str, Difference]  # of each step over its sample's level, which scaling all levels leaves as it is

    @property
    def replicated(self) -> bool:
        return max(map(len, self.groups)) > 1

    @property
    def first(self) -> Steps:
        """Any sample's steps tell which regions all of them rest on."""
        return next(iter(self.groups[0].values()))

    def mean_levels(self, method: str) -> list[tuple[float, float]]:
        """Each group's, upstream and downstream."""
        levels = ([_levels(steps.estimates[method]) for steps in group.values()] for group in self.groups)
        return [(float(up), float(down)) for up, down in (np.mean(each, axis=0) for each in levels)]


class _Measure(NamedTuple):
    quantity: Quantity
    allowance: Allowance


def contrast_groups(
    control: Mapping[str, Matrix], treatment: Mapping[str, Matrix], options: CompareOptions, threads: int | None = 1
) -> Contrast:
    """No two samples may have one name."""
    given = {**control, **treatment}
    labels = _shared_labels(given)
    for group in (control, treatment):
        _refuse_copies(group)
    matrices = _on_shared_regions(given)
    first = next(iter(matrices.values()))
    compared = np.all([compared_columns(matrix, options) for matrix in matrices.values()], axis=0)
    note_columns(first.positions, compared)
    pairs = np.all([paired_rows(*split(matrix, compared)) for matrix in matrices.values()], axis=0)
    units = independent_units(first)
    steps = {
        name: estimate_steps(matrix, split(matrix, compared), pairs, units, options, threads)[0]
        for name, matrix in matrices.items()
    }
    groups = {name: steps[name] for name in control}, {name: steps[name] for name in treatment}

    differences, relative = {}, {}
    for method in METHODS:
        clusters = next(iter(steps.values())).clusters(method)
        estimates = [[each.estimates[method] for each in group.values()] for group in groups]
        found = _difference([list(map(_step, group)) for group in estimates], clusters, options)
        differences[method] = found._replace(finding=found.finding.within(2))
        relative[method] = _difference([list(map(_relative_step, group)) for group in estimates], clusters, options)
    contrast = Contrast(groups, first.edges, compared, labels, options, differences, relative)
    if not contrast.replicated:
        ledger.warn(None, "without replicates, the test is of these two samples only, and not of their conditions")
    return contrast


def _levels(estimate: Estimate) -> tuple[float, float]:
    return estimate.upstream.value, estimate.downstream.value


def _step(estimate: Estimate) -> _Measure:
    return _Measure(estimate.step, estimate.allowance)


def _relative_step(estimate: Estimate) -> _Measure:
    level = (estimate.upstream + estimate.downstream).scaled(1 / 2)
    return _Measure(estimate.step / level, weighted_allowance([estimate.allowance], [1 / (level.value or math.nan)]))


def _difference(groups: Sequence[Sequence[_Measure]], clusters: Clusters, options: CompareOptions) -> Difference:
    control, treatment = map(_group_mean, groups)
    change = treatment.quantity - control.quantity
    allowance = weighted_allowance([treatment.allowance, control.allowance], [1, -1])
    finding = clusters.test(change, options.conf_level, allowance)
    if max(map(len, groups)) > 1:
        error, freedom = _welch([[measure.quantity.value for measure in group] for group in groups])
        individuals = t_test(change.value, error, freedom, options.conf_level, Allowance(allowance.biases))
        # A few individuals may agree by chance, but their steps cannot be known better than the regions allow.
        wider = max(finding, individuals, key=lambda each: each.ci_high)
        finding = replace(wider, p_value=max(finding.p_value, individuals.p_value))
    return Difference(control.quantity.value, treatment.quantity.value, finding)


def _group_mean(measures: Sequence[_Measure]) -> _Measure:
    quantities, allowances = zip(*measures, strict=True)
    share = 1 / len(measures)
    return _Measure(reduce(add, quantities).scaled(share), weighted_allowance(allowances, [share] * len(measures)))


def _welch(groups: Sequence[Sequence[float]]) -> tuple[float, float]:
    """The error of a difference of means, and its degrees of freedom. A lone sample borrows the others' spread."""
    sizes = np.array([len(group) for group in groups])
    if sizes.min() == 1:
        return float(np.std(max(groups, key=len), ddof=1) * math.sqrt((1 / sizes).sum())), float(sizes.max() - 1)
    variances = np.array([np.var(group, ddof=1) for group in groups]) / sizes
    spread = (variances**2 / (sizes - 1)).sum()
    return math.sqrt(variances.sum()), float(variances.sum() ** 2 / spread if spread else sizes.min() - 1)


def _shared_labels(matrices: Mapping[str, Matrix]) -> Labels:
    (first_name, first), *others = matrices.items()
    for name, matrix in others:
        if not np.array_equal(matrix.positions, first.positions):
            raise DataError(
                f"the matrices of {first_name} and {name} have different columns. "
                "Make all of them with the same flank and bin size."
            )
    shared = {}
    for field in ("context", "boundary", "feature"):
        owners = {value: name for name, matrix in matrices.items() if (value := getattr(matrix.labels, field))}
        if len(owners) > 1:
            listed = " and ".join(f"{value} in {name}" for value, name in owners.items())
            raise DataError(f"the matrices differ in their {field}: {listed}. Make all of them with the same one.")
        shared[field] = next(iter(owners), None)
    return Labels(**shared)


def _refuse_copies(group: Mapping[str, Matrix]) -> None:
    for (first_name, first), (name, second) in combinations(group.items(), 2):
        if np.array_equal(first.levels, second.levels) and np.array_equal(first.columns, second.columns):
            raise DataError(f"{first_name} and {name} hold the same values, so they are not replicates. Give one.")


def _on_shared_regions(matrices: Mapping[str, Matrix]) -> dict[str, Matrix]:
    """The regions that have a value in every sample, in one order. A place is matched whatever its gene is called."""
    tables = []
    for name, matrix in matrices.items():
        place = pl.coalesce(pl.concat_str("chrom", "coordinate", "strand", separator=":"), "region")
        rows = region_fields(matrix.regions).with_row_index("row").with_columns(place=place).sort("region", "row")
        rows = rows.select("row", "place", copy=pl.int_range(pl.len()).over("place"))
        tables.append(rows.filter(matrix.row_counts[rows["row"].to_numpy()] > 0))
        with blaming(name):
            require_both_sides(matrix)
    keys = ["place", "copy"]
    shared = reduce(lambda found, rows: found.join(rows, on=keys, how="semi"), tables).select(keys).sort(keys)
    if not shared.height:
        raise DataError("no region has a value in every sample. Make all the matrices from the same annotation.")
    ledger.read(None, shared.height, "regions with a value in every sample")
    if shared.height < _FEW_SHARED * max(rows.height for rows in tables):
        fewest = min(zip((rows.height for rows in tables), matrices, strict=True))[1]
        ledger.warn(None, f"only {shared.height:,} regions have a value in every sample; {fewest} covers the fewest")
    taken = {}
    for (name, matrix), rows in zip(matrices.items(), tables, strict=True):
        ledger.left_out(name, matrix.shape[0] - shared.height, "regions without a value in this or another sample")
        taken[name] = matrix.take(shared.join(rows, on=keys, maintain_order="left")["row"].to_numpy())
        with blaming(name):
            require_both_sides(taken[name])
    return taken
