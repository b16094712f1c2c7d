"""The error rates and power of ``compare``, as a table for the manual: ``python -m benchmarks.compare_errors``."""

import numpy as np

from cpgkit.boundary.comparison import compare_sides
from cpgkit.boundary.options import CompareOptions
from simulate.matrices import simulate_matrix

RUNS = 200
METHODS = ("naive", "paired", "compare")
SCENARIOS = {
    "No step": {},
    "No step, 3 reads a site": {"extra_depth": 0},
    "No step, a level for each side": {"own_levels": True},
    "No step, sparse": {"rows": 1000, "flank": 50},
    "2% of methylated rows change": {"changed": 0.02},
    "10% change": {"changed": 0.1},
    "10% change, 3 reads a site": {"changed": 0.1, "extra_depth": 0},
    "10% change, sparse": {"changed": 0.1, "rows": 1000, "flank": 50},
}


def outcomes(first_seed: int, runs: int, **settings: float) -> dict[str, float]:
    """Means over the runs: each method's step and share of p below 0.05, and how often COMPARE's interval is right."""
    found = []
    for seed in range(first_seed, first_seed + runs):
        matrix, truth = simulate_matrix(seed, **settings)
        steps = compare_sides(matrix, CompareOptions()).steps
        found.append(
            {
                "truth": truth,
                **{method: steps[method].difference for method in METHODS},
                **{f"{method} rejects": steps[method].p_value < 0.05 for method in METHODS},
                "covered": steps["compare"].ci_low <= truth <= steps["compare"].ci_high,
            }
        )
    return {key: float(np.mean([run[key] for run in found])) for key in found[0]}


if __name__ == "__main__":
    print("Simulation,True step,Naive,Paired,COMPARE,Interval holds the truth")
    for index, (name, settings) in enumerate(SCENARIOS.items(), 1):
        means = outcomes(1000 * index, RUNS, **settings)
        cells = [f"{means[method]:z.3f} ({means[f'{method} rejects']:.1%})" for method in METHODS]
        print(f'"{name}"', f"{means['truth']:z.3f}", *cells, f"{means['covered']:.1%}", sep=",", flush=True)
