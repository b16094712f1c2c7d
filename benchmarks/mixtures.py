"""``kde --mode-counts`` against R's mclust on the same 20 mixtures."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import CPGKIT, Case, Result, cached, measure

MCLUST = 'library(mclust); set.seed(1); mclustBIC(scan("mixture.txt"), G = 1:10, modelNames = c("E", "V"))'


def _ratios(name: str, seed: int, parts: list[tuple[int, float, float]]):
    def prepare(folder: Path, scale: float) -> None:
        random = np.random.default_rng(seed)
        values = np.abs(np.concatenate([random.normal(mean, sd, int(n * scale)) for n, mean, sd in parts]))
        cached(folder / name, lambda path: np.savetxt(path, random.permutation(values), "%.6f"))

    return prepare


def targets(folder: Path) -> Iterator[Result]:
    _ratios("mixture.txt", 41, [(8_000, 0.55, 0.15), (12_000, 1.1, 0.18)])(folder, 1)
    ours = measure(f"{CPGKIT} kde mixture.txt --mode-counts --out-dir mixtures", folder)
    peer = measure(f"Rscript -e '{MCLUST}'", folder)
    yield Result("kde --mode-counts, 20,000 ratios", ours, "mclust", peer.seconds, "at least 2x")


CASES = [
    Case(
        "kde --mode-counts",
        "30,000 ratios",
        _ratios("three.txt", 42, [(6_000, 0.3, 0.08), (15_000, 0.7, 0.2), (9_000, 1.2, 0.1)]),
        "kde three.txt --mode-counts --out-dir out",
        "cpgkit.kde(['three.txt'], cpgkit.KdeOptions(mode_counts=True))",
    )
]
