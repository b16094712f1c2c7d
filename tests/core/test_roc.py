import numpy as np
import pytest
from matplotlib.figure import Figure

from cpgkit.core.roc import roc_curve
from cpgkit.plots.roc import MOST_POINTS, draw_roc


@pytest.mark.parametrize("seed", range(30))
def test_area_and_cutpoint_match_a_search_over_all_pairs(seed):
    random = np.random.default_rng(seed)
    positives, negatives = (random.normal(mean, 1, random.integers(1, 60)).round(seed % 3) for mean in (0.7, 0))
    roc = roc_curve(positives, negatives)
    assert roc.area == pytest.approx((np.sign(positives[:, None] - negatives).mean() + 1) / 2)
    cuts = [*positives, *negatives]
    assert roc.youden == pytest.approx(max((positives > cut).mean() - (negatives > cut).mean() for cut in cuts))
    assert roc.sensitivity == pytest.approx((positives > roc.cutpoint).mean())
    assert roc.specificity == pytest.approx((negatives <= roc.cutpoint).mean())


def test_the_cutpoint_lies_between_separated_groups():
    assert roc_curve(np.array([4.0, 5.0]), np.array([1.0, 2.0])).cutpoint == 3
    close = np.nextafter(1.0, 0)
    assert roc_curve(np.array([1.0]), np.array([close])).cutpoint == close


def test_nothing_is_called_when_no_cut_beats_chance():
    roc = roc_curve(np.array([1.0, 2.0]), np.array([3.0, 4.0]))
    assert (roc.area, roc.cutpoint, roc.sensitivity, roc.specificity) == (0, 4, 0, 1)


def test_a_long_curve_is_thinned_but_keeps_its_area():
    random = np.random.default_rng(1)
    roc = roc_curve(random.normal(1, 1, 50_000), random.normal(0, 1, 50_000))
    axes = Figure().subplots()
    draw_roc(axes, roc, "cut")
    x, y = axes.lines[1].get_data()
    assert len(x) <= 2 * MOST_POINTS + 2
    assert np.trapezoid(y, x) == pytest.approx(roc.area, abs=1e-4)
