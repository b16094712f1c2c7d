"""Accelerated EM for many Gaussian mixtures at once, on binned values with a mean of 0 and a variance of 1.

A bin keeps its values' count, mean and variance, and they share their memberships. EM then climbs a lower bound of
the true likelihood, so no component can narrow onto a mere bin.

A mixture's parameters are three rows, with a column for each component: log weights, means and log variances.
"""

import math
from typing import NamedTuple

import numpy as np

from cpgkit.core.arrays import Bools, Floats, Ints

LEAST_VARIANCE = 1e-8  # a component this narrow has collapsed onto ties
LEAST_LOG = -300.0  # densities stay above 0, and clear of slow subnormal numbers
_LEAST_MEMBERS = 0.01


class MixtureForm(NamedTuple):
    components: int
    equal_variances: bool


class Fit(NamedTuple):
    parameters: Floats
    log_likelihood: float  # of the bins, less a constant; minus infinity if a component collapsed


class Bins(NamedTuple):
    counts: Ints
    means: Floats
    variances: Floats


def bin_sorted(ordered: Floats, size: int) -> Bins:
    """Half the edges are evenly spaced and half are quantiles, so that both tails and peaks are resolved."""
    edges = np.append(np.linspace(ordered[0], ordered[-1], size // 2), ordered[:: -(-2 * len(ordered) // size)])
    return bin_runs(ordered, np.unique(np.searchsorted(ordered, edges)))


def bin_runs(ordered: Floats, firsts: Ints) -> Bins:
    counts = np.diff(firsts, append=len(ordered))
    means = np.add.reduceat(ordered, firsts) / counts
    return Bins(counts, means, np.add.reduceat((ordered - np.repeat(means, counts)) ** 2, firsts) / counts)


def climb(starts: dict[MixtureForm, list[Floats]], bins: Bins, cycles: int) -> dict[MixtureForm, list[Fit]]:
    """SQUAREM (Varadhan and Roland 2008): two EM steps show the way, and a leap along it is kept if it gains."""
    forms = [form for form, found in starts.items() for _ in found]
    batch, now = _Batch(forms, bins), np.hstack([start for found in starts.values() for start in found])
    longest = np.full(len(forms), 4.0)
    for _ in range(cycles):
        once, _ = batch.step(now)
        twice, reached = batch.step(once)
        first, bend = once - now, twice - 2 * once + now
        ratio = batch.total((first**2).sum(axis=0)) / (batch.total((bend**2).sum(axis=0)) + 1e-30)
        length = np.clip(np.sqrt(ratio), 1, longest)[batch.owner]
        leapt, gained = batch.step(now + np.clip(2 * length * first + length**2 * bend, -10, 10))
        better = (gained >= reached) & ~batch.collapsed(leapt)
        now = np.where(better[batch.owner], leapt, twice)
        longest = np.clip(np.where(better, 2 * longest, longest / 4), 2, 1000)
    now, reached = batch.step(now)
    fits = map(Fit, np.split(now, batch.firsts[1:], axis=1), np.where(batch.collapsed(now), -np.inf, reached))
    return {form: [next(fits) for _ in found] for form, found in starts.items()}


class _Batch:
    """The components of many forms side by side."""

    def __init__(self, forms: list[MixtureForm], bins: Bins) -> None:
        sizes, equal = map(np.array, zip(*forms, strict=True))
        self.firsts, self.owner = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(forms)), sizes)
        self._equal, self._counts, self._n = equal[self.owner], bins.counts.astype(float), int(bins.counts.sum())
        self._membership = (self.owner == np.arange(len(forms))[:, None]).astype(float)
        self._moments = np.stack([np.ones(len(bins.means)), bins.means, bins.means**2 + bins.variances])

    def total(self, by_component: Floats) -> Floats:
        return self._membership @ by_component

    def collapsed(self, parameters: Floats) -> Bools:
        narrow = parameters[2] < math.log(2 * LEAST_VARIANCE)
        return self.total(narrow | (parameters[0] < math.log(_LEAST_MEMBERS / self._n))) > 0

    def step(self, parameters: Floats) -> tuple[Floats, Floats]:
        """The next parameters, and each form's log-likelihood at these, less a constant."""
        log_weights, means, log_variances = parameters
        log_weights = log_weights - np.log(self.total(np.exp(log_weights)))[self.owner]
        precisions = np.exp(-log_variances)
        constants = log_weights - (log_variances + means**2 * precisions) / 2
        shares = np.stack([constants, means * precisions, -precisions / 2], axis=1) @ self._moments
        np.exp(np.maximum(shares, LEAST_LOG, out=shares), out=shares)
        densities = self.total(shares)
        shares *= (self._counts / densities)[self.owner]
        members, sums, squares = self._moments @ shares.T
        means = sums / members
        scatter = squares - sums * means
        variances = np.where(self._equal, self.total(scatter)[self.owner] / self._n, scatter / members)
        updated = np.stack([np.log(members / self._n), means, np.log(np.maximum(variances, LEAST_VARIANCE))])
        return updated, np.log(densities) @ self._counts
