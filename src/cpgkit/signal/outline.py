"""The few hundred numbers that draw a sample, so that its values need not be kept."""

from dataclasses import dataclass

import numpy as np

from cpgkit.core.arrays import Floats
from cpgkit.signal.tally import Tally

POINTS = 300


@dataclass(frozen=True)
class Outline:
    n: int
    edges: Floats
    density: Floats
    body: Floats  # from 0 to the 99th percentile
    ecdf: Floats
    tail: Floats  # from the median, to where few values remain
    survival: Floats


def outline_of(sample: Tally) -> Outline:
    n = sample.total
    median, high, extreme = sample.quantiles(np.array([0.5, 0.99, 1 - max(1e-4, 1.5 / n)]))
    edges = np.linspace(0, high, int(np.clip(np.sqrt(n), 8, 50)) + 1)
    body = high * np.linspace(0, 1, POINTS) ** 2  # closer near 0, where a CDF is steepest
    tail = np.linspace(median, extreme if extreme > median else sample.values[-1] * 1.1, POINTS)
    return Outline(
        n=int(n),
        edges=edges,
        density=-np.diff(sample.share_above(edges)) / np.diff(edges),
        body=body,
        ecdf=1 - sample.share_above(body),
        tail=tail,
        survival=sample.share_above(tail),
    )
