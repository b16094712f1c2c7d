"""The binned density, its modes and the bootstrap, against plain versions that use every value."""

from itertools import pairwise

import numpy as np
import pytest

import cpgkit
from cpgkit import KdeOptions
from cpgkit.oe.call import by_ratios, paper_call
from cpgkit.oe.cleaning import clean
from cpgkit.oe.modes import Modes, merge_close


def slow_modes(values, bandwidth, min_mass, nodes=8001):
    grid = np.linspace(values.min() - 3 * bandwidth, values.max() + 3 * bandwidth, nodes)
    density = np.exp(-0.5 * ((grid[:, None] - values) / bandwidth) ** 2).sum(axis=1)
    peaks = list(np.flatnonzero((density[1:-1] > density[:-2]) & (density[1:-1] >= density[2:])) + 1)
    valleys = [left + np.argmin(density[left:right]) for left, right in pairwise(peaks)]
    positive = density * (grid >= 0)
    while True:
        masses = [part.sum() / positive.sum() for part in np.split(positive, valleys)]
        light = int(np.argmin(masses))
        if len(peaks) == 1 or masses[light] >= min_mass:
            return grid[peaks], np.array(masses)
        beside = [place for place in (light - 1, light) if 0 <= place < len(valleys)]
        del peaks[light], valleys[max(beside, key=lambda place: density[valleys[place]])]


@pytest.mark.parametrize("seed", range(25))
def test_peaks_and_masses_equal_the_exact_densitys(seed):
    random = np.random.default_rng(seed)
    groups = [
        random.normal(random.uniform(0.1, 2), random.uniform(0.03, 0.3), random.integers(5, 200)) for _ in range(4)
    ]
    options = KdeOptions(mode_mass=random.choice([0, 0.01, 0.1, 0.25]), band_width=random.choice([0.3, 1.06]))
    (found,) = cpgkit.kde({"x": np.abs(np.concatenate(groups))}, options).analyses
    values = found.cleaning.clean
    bandwidth = options.band_width * values.std(ddof=1) * len(values) ** -0.2
    positions, masses = slow_modes(values, bandwidth, options.mode_mass)
    assert found.peaks.positions == pytest.approx(positions, abs=0.001)
    assert found.peaks.masses == pytest.approx(masses, abs=0.002)


def test_rounding_ripples_in_a_gap_are_not_modes():
    values = np.repeat([0.3, 1.3], 5000) + np.tile(np.linspace(0, 0.01, 5000), 2)
    (found,) = cpgkit.kde({"x": values}, KdeOptions(mode_mass=0, band_width=0.2)).analyses
    assert found.peaks.positions == pytest.approx([0.305, 1.305], abs=0.001)
    assert found.peaks.valleys[0] == pytest.approx(0.805, abs=0.01)


def test_the_bootstrap_agrees_with_resampling_the_values():
    random = np.random.default_rng(2)
    values = np.abs(np.concatenate([random.normal(0.55, 0.14, 130), random.normal(1, 0.16, 170)]))
    (found,) = cpgkit.kde({"x": values}, KdeOptions(bootstrap=True, bootstrap_reps=5000)).analyses
    values, bandwidth = found.cleaning.clean, found.curve.bandwidth
    _, masses = slow_modes(values, bandwidth, 0.01)
    assert len(masses) == 2
    resamples = [slow_modes(random.choice(values, len(values)), bandwidth, 0.01, 401) for _ in range(1200)]
    merged = np.array([1 + (np.diff(peaks) >= 0.2).sum() for peaks, _ in resamples])  # few have a third peak
    usable = [peaks for peaks, mass in resamples if len(mass) == 2 and (abs(mass - masses) <= 0.2 * masses).all()]
    assert found.bootstrap.same / 5000 == pytest.approx((merged == 2).mean(), abs=0.03)
    assert found.bootstrap.same + found.bootstrap.fewer + found.bootstrap.more == 5000
    alike = sum(len(mass) == 2 for _, mass in resamples)
    assert found.bootstrap.excluded_by_mass / 5000 == pytest.approx((alike - len(usable)) / 1200, abs=0.035)
    assert found.bootstrap.intervals == pytest.approx(np.quantile(usable, [0.025, 0.975], axis=0).T, abs=0.02)


@pytest.mark.parametrize("seed", range(15))
def test_cleaning_follows_the_rule(seed):
    random = np.random.default_rng(seed)
    values = np.append(random.lognormal(0, random.uniform(0.1, 1.2), 800), [0, 0, 50, np.nan])
    nonzero = np.minimum(values[values > 0], 10)
    first, third = np.quantile(nonzero, [0.25, 0.75])
    for factor in (2, 3, 4, 5):
        inside = (nonzero >= first - factor * (third - first)) & (nonzero <= third + factor * (third - first))
        if (~inside).mean() <= 0.01:
            break
    cleaning = clean(values, 0.01)
    assert (cleaning.factor, cleaning.limited, cleaning.missing) == (factor, (~inside).mean() > 0.01, 1)
    assert list(cleaning.clean) == sorted(nonzero[inside])


@pytest.mark.parametrize(
    ("modes", "values", "call", "by_paper"),
    [
        ({0.4: 0.5, 1.0: 0.5}, 500, "mosaic", "mosaic"),
        ({0.4: 0.5, 0.7: 0.5}, 500, "mosaic", "methylated"),
        ({0.9: 0.5, 1.3: 0.5}, 500, "inconclusive", "unmethylated"),
        ({0.3: 0.5, 0.6: 0.5}, 500, "methylated", "methylated"),
        ({0.83: 1}, 500, "unmethylated", "unmethylated"),
        ({0.76: 1}, 500, "inconclusive", "unmethylated"),
        ({0.78: 0.5, 1.2: 0.5}, 500, "inconclusive", "unmethylated"),
        ({0.4: 1}, 499, "inconclusive", "methylated"),
        ({0.4: 0.05, 1.0: 0.95}, 500, "inconclusive", "mosaic"),
        ({1.0: 0.95, 1.4: 0.05}, 500, "unmethylated", "unmethylated"),
    ],
)
def test_the_call(modes, values, call, by_paper):
    positions, masses = np.array(list(modes.items())).T
    found = Modes(positions, masses, masses, masses, masses)
    ratios = np.repeat(positions, np.round(masses * values).astype(int))
    assert (by_ratios(found, ratios, 0.75).call, paper_call(found, 0.75)) == (call, by_paper)


@pytest.mark.parametrize(
    ("mode", "shoulder", "share", "call"),
    [
        (1.0, 0.45, 0.03, "unmethylated"),
        (1.0, 0.45, 0.04, "inconclusive"),
        (0.5, 0.8, 0.25, "methylated"),
        (0.5, 0.8, 0.26, "inconclusive"),
    ],
)
def test_a_shoulder_that_the_mode_hides(mode, shoulder, share, call):
    values = np.where(np.arange(1000) < round(1000 * share), shoulder, mode)
    assert by_ratios(Modes(np.array([mode]), *np.ones((4, 1))), values, 0.75).call == call


@pytest.mark.parametrize("seed", range(20))
def test_merging_starts_from_the_highest_peak_and_never_chains(seed):
    random = np.random.default_rng(seed)
    positions, heights, masses = np.cumsum(random.uniform(0.05, 0.25, 9)), *random.random((2, 9))
    expected, left = {}, set(range(9))
    while left:
        top = max(left, key=heights.__getitem__)
        near = {peak for peak in left if abs(positions[peak] - positions[top]) < 0.2}
        expected[positions[top]], left = masses[list(near)].sum(), left - near
    peaks = Modes(positions, heights, masses, positions, heights)
    merged, _ = merge_close(peaks, 0.2)
    assert list(merged.positions) == sorted(expected)
    assert merged.masses == pytest.approx([expected[position] for position in sorted(expected)])
    assert peaks.merged_counts(0.2) == len(expected)
