"""Print the table of errors in docs/methods/levels.rst: ``python -m benchmarks.profile_errors``."""

import numpy as np

from cpgkit.survey.correction import mean_curve
from simulate.profiles import LAYOUT, SCENES, simulate_bins

GENES, RUNS = 5000, 20

random = np.random.default_rng(16)
print("   Scene,Naive,Corrected,Intervals that cover")
for name, scene in SCENES.items():
    population = np.mean([simulate_bins(scene, 20_000, random)[1] for _ in range(10)], axis=0)
    rows = []
    for _ in range(RUNS):
        levels, truth = simulate_bins(scene, GENES, random)
        curve = mean_curve(levels, np.ones(levels.shape, bool), LAYOUT)
        covered = np.abs(curve.corrected - population) < curve.margin
        rows.append((np.abs(curve.naive - truth).max(), np.abs(curve.corrected - truth).max(), covered.mean()))
    naive, corrected, coverage = np.mean(rows, axis=0)
    print(f'   "{name}",{naive:.3f},{corrected:.3f},{coverage:.0%}')
