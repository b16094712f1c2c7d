import numpy as np
import pytest
from scipy import stats

from cpgkit.survey.correction import mean_curve
from cpgkit.survey.layout import BinLayout
from simulate.profiles import LAYOUT, SCENES, simulate_bins


def test_without_empty_bins_both_curves_are_the_plain_mean():
    levels = np.random.default_rng(0).random((12, 8)).astype(np.float32)
    curve = mean_curve(levels, np.ones(levels.shape, bool), BinLayout(200, 100, 4))
    np.testing.assert_allclose([curve.naive, curve.corrected], [levels.mean(axis=0)] * 2, atol=1e-6)
    np.testing.assert_allclose(curve.naive_margin, stats.t.ppf(0.975, 11) * stats.sem(levels), rtol=1e-3)


def test_a_flank_that_was_cut_short_is_not_filled_in():
    levels, present = np.repeat([[0.9], [0.1]], 20, axis=0) * np.ones(8), np.ones((40, 8), bool)
    levels[:20, 0], present[:20, 0] = np.nan, False  # no bases
    levels[:15, 3] = np.nan  # bases, but no site
    curve = mean_curve(levels, present, BinLayout(200, 100, 4))
    assert curve.naive[[0, 3]] == pytest.approx([0.1, 0.26])
    assert curve.corrected[[0, 3]] == pytest.approx([0.1, 0.5], abs=0.02)


@pytest.mark.parametrize("scene", SCENES)
def test_the_corrected_curve_is_near_the_truth(scene):
    levels, truth = simulate_bins(SCENES[scene], 5000, np.random.default_rng(1))
    curve = mean_curve(levels, np.ones(levels.shape, bool), LAYOUT)
    assert np.abs(curve.corrected - truth).max() < 0.025


def test_intervals_cover_the_truth():
    random, scene = np.random.default_rng(2), SCENES["CpGs lost at the ends"]
    truth = simulate_bins(scene, 30_000, random)[1]
    curves = [mean_curve(simulate_bins(scene, 200, random)[0], np.ones((200, 80), bool), LAYOUT) for _ in range(40)]
    assert 0.9 < np.mean([np.abs(curve.corrected - truth) < curve.margin for curve in curves]) < 0.99


@pytest.mark.parametrize("rows", [1, 2, 6])
def test_few_regions_and_empty_bins_give_finite_levels_or_none(rows):
    random = np.random.default_rng(rows)
    levels = np.where(random.random((rows, 8)) < 0.6, random.integers(0, 2, (rows, 8)), np.nan)
    levels[:, 2] = np.nan
    curve = mean_curve(levels, np.ones(levels.shape, bool), BinLayout(200, 100, 4))
    assert (np.isnan(curve.corrected) == np.isnan(levels).all(axis=0)).all()
    assert np.isnan(curve.margin[curve.n < 5]).all()
