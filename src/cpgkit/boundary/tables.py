"""A comparison or a contrast as tables. Each ends in the names of what it describes, so that several can be stacked."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from cpgkit.boundary.comparison import Comparison, Steps
from cpgkit.boundary.contrast import Contrast
from cpgkit.boundary.names import Names
from cpgkit.boundary.sides import SIDES
from cpgkit.boundary.steps import Finding
from cpgkit.core.arrays import Columns, Ints

_TESTED = ("ci_low", "ci_high", "p_value")


def summary(comparison: Comparison, names: Names) -> Columns:
    return _named(_summary(comparison.steps, names), names, sample=names.labels.sample)


def profile(comparison: Comparison, names: Names) -> Columns:
    return _named(_profile(comparison.steps, comparison.matrix.positions, names), names, sample=names.labels.sample)


def shape(comparison: Comparison, names: Names) -> Columns:
    found = vars(comparison.shape)
    columns = {"term": list(found), "estimate": [each.difference for each in found.values()]}
    columns |= _tests(list(found.values()))
    return _named(_with_sides(columns, names), names, sample=names.labels.sample)


def sides(comparison: Comparison, names: Names) -> Columns:
    averages = [side.averages for side in comparison.sides]
    columns: Columns = {
        "side": SIDES,
        **{name: [each[name] for each in averages] for name in "MRC"},
        "values": [len(side.levels) for side in comparison.sides],
        "regions": [int(np.count_nonzero(side.row_counts)) for side in comparison.sides],
        "columns": [side.shape[1] for side in comparison.sides],
        "sparse_columns": [int(np.count_nonzero(~side.compared)) for side in comparison.sides],
        "side_name": names.sides,
    }
    return _named(columns, names, sample=names.labels.sample)


def cross_validation(comparison: Comparison, names: Names) -> Columns:
    measures = ("n", "r", "slope", "variance_explained")
    columns: Columns = {
        "side": [*SIDES, "both"],
        **{measure: [getattr(row, measure) for row in comparison.agreements] for measure in measures},
        "side_name": [*names.sides, "both"],
    }
    return _named(columns, names, sample=names.labels.sample)


def regions(comparison: Comparison, names: Names) -> Columns:
    up, down = comparison.given_sides
    columns: Columns = {
        "region": comparison.matrix.regions,
        "upstream": up.row_means,
        "downstream": down.row_means,
        "difference": down.row_means - up.row_means,
        "n_upstream": up.row_counts,
        "n_downstream": down.row_counts,
    }
    return _named(_with_sides(columns, names), names, sample=names.labels.sample)


TABLES: dict[str, Callable[[Comparison, Names], Columns]] = {
    table.__name__: table for table in (summary, profile, shape, sides, cross_validation, regions)
}


def differences(contrast: Contrast, names: Names, groups: tuple[str, str]) -> Columns:
    found, relative = contrast.differences.values(), contrast.relative.values()
    methods, individuals = list(contrast.differences), sum(map(len, contrast.groups))
    columns: Columns = {
        "method": methods,
        "control": [each.control for each in found],
        "treatment": [each.treatment for each in found],
        "difference": [each.finding.difference for each in found],
        **_tests([each.finding for each in found]),
        "n": [int(contrast.first.estimates[method].rows.sum()) for method in methods],
        "units": [individuals if contrast.replicated else contrast.first.clusters(method).count for method in methods],
        "relative_control": [each.control for each in relative],
        "relative_treatment": [each.treatment for each in relative],
        "relative_p_value": [each.finding.p_value for each in relative],
    }
    return _named(_with_sides(_filled(columns, control_name=groups[0], treatment_name=groups[1]), names), names)


def summaries(contrast: Contrast, names: Names, groups: tuple[str, str]) -> Iterator[Columns]:
    for group, samples in zip(groups, contrast.groups, strict=True):
        for sample, steps in samples.items():
            yield _named(_summary(steps, names), names, group=group, sample=sample)


def profiles(contrast: Contrast, names: Names, groups: tuple[str, str]) -> Iterator[Columns]:
    for group, samples in zip(groups, contrast.groups, strict=True):
        for sample, steps in samples.items():
            yield _named(_profile(steps, contrast.edges[:-1], names), names, group=group, sample=sample)


def _summary(steps: Steps, names: Names) -> Columns:
    estimates, findings = steps.estimates, steps.findings
    permuted_bias = next(iter(estimates["compare"].allowance.biases), np.nan)
    on_permuted = {"naive": findings["permuted"].difference, "compare": permuted_bias}
    columns: Columns = {
        "method": list(estimates),
        "upstream": [estimate.upstream.value for estimate in estimates.values()],
        "downstream": [estimate.downstream.value for estimate in estimates.values()],
        "difference": [finding.difference for finding in findings.values()],
        **_tests(list(findings.values())),
        "n": [int(estimate.rows.sum()) for estimate in estimates.values()],
        "permuted_difference": [on_permuted.get(method, np.nan) for method in estimates],
        "mann_whitney_p": [steps.mann_whitney_p if method == "paired" else np.nan for method in estimates],
        "units": [steps.clusters(method).count for method in estimates],
    }
    return _with_sides(columns, names)


def _profile(steps: Steps, positions: Ints, names: Names) -> Columns:
    side_names = np.where(positions < 0, *names.sides).tolist()
    return {"position": positions, "n": steps.counts, **steps.profiles, "side_name": side_names}


def _tests(findings: Sequence[Finding]) -> dict[str, list[float]]:
    return {column: [getattr(finding, column) for finding in findings] for column in _TESTED}


def _with_sides(columns: Columns, names: Names) -> Columns:
    return _filled(columns, upstream_name=names.sides[0], downstream_name=names.sides[1])


def _named(columns: Columns, names: Names, **last: str | None) -> Columns:
    return _filled(columns, context=names.labels.context, boundary=names.labels.boundary, **last)


def _filled(columns: Columns, **constants: str | None) -> Columns:
    """With a further column for each constant."""
    height = len(next(iter(columns.values())))
    return {**columns, **{name: [value] * height for name, value in constants.items()}}
