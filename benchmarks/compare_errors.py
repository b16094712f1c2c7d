"""The error rates and power of ``compare``, as tables for the manual.

``python -m benchmarks.compare_errors one|groups [pooled|paper]``
"""

import logging
import sys

import numpy as np

from cpgkit.boundary.comparison import compare_sides
from cpgkit.boundary.contrast import contrast_groups
from cpgkit.boundary.options import CompareOptions
from simulate.matrices import simulate_conditions, simulate_matrix

RUNS = 200
METHODS = ("naive", "paired", "compare")
_SPARSE = {"rows": 1000, "flank": 50}
SCENARIOS = {
    "No step": {},
    "No step, 3 reads a site": {"extra_depth": 0},
    "No step, a level for each side": {"own_levels": True},
    "No step, sparse": _SPARSE,
    "No step, 400 rows, levels near 0.01": {"rows": 400, "scale": 0.02},
    "No step, 400 genes with 5 isoforms": {"rows": 400, "isoforms": 5},
    "2% of methylated rows change": {"changed": 0.02},
    "10% change": {"changed": 0.1},
    "10% change, 3 reads a site": {"changed": 0.1, "extra_depth": 0},
    "10% change, sparse": {"changed": 0.1, **_SPARSE},
}
_REPLICATED = {"controls": 3, "treatments": 3}
GROUP_SCENARIOS = {
    "1 against 1, no difference": {"changed": (0.2, 0.2)},
    "1 against 1, levels halved": {"scale": 0.5},
    "1 against 1, half the sites covered": {"changed": (0.2, 0.2), "covered": 0.5},
    "3 against 3, individuals vary": {"changed": (0.2, 0.2), "individual": 0.05, **_REPLICATED},
    "3 against 3, levels halved": {"scale": 0.5, **_REPLICATED},
    "1 against 1, 10% change": {"changed": (0, 0.1)},
    "3 against 3, 20% more change": {"changed": (0.2, 0.4), "individual": 0.05, **_REPLICATED},
}


def outcomes(first_seed: int, runs: int, completion: str = "pooled", **settings: float) -> dict[str, float]:
    found = []
    for seed in range(first_seed, first_seed + runs):
        matrix, truth = simulate_matrix(seed, **settings)
        found.append((truth, compare_sides(matrix, CompareOptions(completion=completion)).steps.findings))
    return _rates(found)


def group_outcomes(first_seed: int, runs: int, completion: str = "pooled", **settings: object) -> dict[str, float]:
    found = []
    for seed in range(first_seed, first_seed + runs):
        controls, treatments, truth = simulate_conditions(seed, **settings)
        control = {f"control{number}": matrix for number, matrix in enumerate(controls)}
        treatment = {f"treatment{number}": matrix for number, matrix in enumerate(treatments)}
        differences = contrast_groups(control, treatment, CompareOptions(completion=completion)).differences
        found.append((truth, {method: each.finding for method, each in differences.items()}))
    return _rates(found)


def _rates(found: list[tuple[float, dict]]) -> dict[str, float]:
    """Each method's mean and share of p below 0.05. For COMPARE also how often the interval holds the truth, and its
    width over that which the estimates' root mean square error calls for."""
    truth = np.array([truth for truth, _ in found])

    def column(method: str, field: str) -> np.ndarray:
        return np.array([getattr(findings[method], field) for _, findings in found])

    low, high, error = (
        column("compare", "ci_low"),
        column("compare", "ci_high"),
        column("compare", "difference") - truth,
    )
    return {
        "truth": truth.mean(),
        **{method: column(method, "difference").mean() for method in METHODS},
        **{f"{method} rejects": (column(method, "p_value") < 0.05).mean() for method in METHODS},
        "covered": ((low <= truth) & (truth <= high)).mean(),
        "width": (high - low).mean() / (2 * 1.96 * np.sqrt((error**2).mean())),
    }


if __name__ == "__main__":
    logging.disable()
    scenarios, simulate = {"one": (SCENARIOS, outcomes), "groups": (GROUP_SCENARIOS, group_outcomes)}[sys.argv[1]]
    print("Simulation,Truth,Naive,Paired,COMPARE,Interval holds the truth,Width")
    for index, (name, settings) in enumerate(scenarios.items(), 1):
        means = simulate(1000 * index, RUNS, *sys.argv[2:], **settings)
        cells = [f"{means[method]:z.3f} ({means[f'{method} rejects']:.1%})" for method in METHODS]
        interval = f"{means['covered']:.1%}", f"{means['width']:.2f}"
        print(f'"{name}"', f"{means['truth']:z.3f}", *cells, *interval, sep=",", flush=True)
