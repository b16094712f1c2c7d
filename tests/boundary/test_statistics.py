"""The statistics of compare, against slow and obvious versions, SciPy and known answers."""

import numpy as np
import pytest
from scipy import stats

from benchmarks.compare_errors import outcomes
from cpgkit.boundary.agreement import agreement
from cpgkit.boundary.averaging import mann_whitney
from cpgkit.boundary.comparison import compare_sides
from cpgkit.boundary.completion import complete
from cpgkit.boundary.corrected import summarise
from cpgkit.boundary.options import CompareOptions
from cpgkit.boundary.permutation import expected_levels, permuted_levels
from cpgkit.boundary.sides import split
from simulate.matrices import dense, from_dense, noisy_levels, simulate_matrix

_ = np.nan


def compared(levels, **options):
    return compare_sides(from_dense(levels), CompareOptions(**options))


def sides_of(matrix):
    return split(matrix, np.ones(matrix.shape[1], bool))


def side_of(levels):
    return sides_of(from_dense(levels, upstream=levels.shape[1]))[0]


def test_figure_1_a_step_from_missing_sites_alone():
    found = compared(
        [
            [1, _, _, _, _, _, 1, 1, _, 1, 1, _],
            [_, _, _, 1, _, _, _, 1, 1, _, 1, 1],
            [_, 0, 0, _, 0, 0, 0, _, 0, 0, _, 0],
        ]
    )
    assert found.sides[0].averages == pytest.approx({"M": 1 / 3, "R": 2 / 3, "C": 1 / 3})
    assert found.steps.findings["naive"].difference == pytest.approx(1 / 3)
    assert found.steps.findings["permuted"].difference == pytest.approx(1 / 3)
    assert (found.steps.findings["paired"].difference, found.steps.findings["paired"].p_value) == (0, 1)


@pytest.mark.parametrize(("r", "c", "m"), [(9, 1, 5), (1, 9, 9), (1, 1, 9), (9, 9, 1), (3, 7, 2)])
def test_proposition_1_the_three_averages_can_be_anything(r, c, m):
    """In tenths: a block of ones and a block of zeros, with the rows, columns and cells shared out as wanted."""

    def block(level, rows, columns, cells):
        filled = np.zeros((90 * rows, 90 * columns), bool)
        diagonal = np.arange(max(filled.shape))
        filled[diagonal % filled.shape[0], diagonal % filled.shape[1]] = True
        filled.flat[np.flatnonzero(~filled)[: 810 * cells - filled.sum()]] = True
        return np.where(filled, level, np.nan)

    levels = np.full((900, 900), np.nan)
    levels[: 90 * r, : 90 * c] = block(1, r, c, m)
    levels[90 * r :, 90 * c :] = block(0, 10 - r, 10 - c, 10 - m)
    assert side_of(levels).averages == pytest.approx({"R": r / 10, "C": c / 10, "M": m / 10})


def test_proposition_2_columns_can_rise_while_every_row_falls():
    found = compared([[0.9, _, _, _, 0.8, 0.8, 0.8, _], [_, 0.2, 0.2, 0.2, _, _, _, 0.1]])
    assert found.steps.findings["naive"].difference == pytest.approx(0.25)
    assert found.steps.findings["paired"].difference == pytest.approx(-0.1)
    assert found.sides[1].averages["M"] > found.sides[0].averages["M"]


@pytest.mark.parametrize("settings", [{}, {"block_size": 2}, {"completion": "paper"}])
def test_errors_agree_with_a_bootstrap_of_rows(settings):
    levels, options = noisy_levels(7, rows=600, columns=12) * np.repeat([0.7, 1], 6), CompareOptions(**settings)
    levels = levels[~np.isnan(levels).all(axis=1)]
    steps, random = [], np.random.default_rng(1)
    for _run in range(150):
        sides = sides_of(from_dense(levels[random.integers(0, len(levels), len(levels))]))
        completions = complete(*sides, options), complete(*sides[::-1], options)
        up, down = (summarise(each, each.fitted).mean.value for each in completions)
        steps.append([sides[1].averages["C"] - sides[0].averages["C"], down - up])
    found = compared(levels, **settings).steps
    errors = [found.clusters(method).error(found.estimates[method].step.pulls) for method in ("naive", "compare")]
    assert errors == pytest.approx(np.std(steps, axis=0), rel=0.15)


def test_a_stray_column_is_in_no_step():
    levels = noisy_levels(1, columns=10)
    levels[:, 4] = np.nan
    stray = levels.copy()
    stray[0, 4] = 0
    before, after = (compared(each).steps.findings for each in (levels, stray))
    assert after["naive"].difference == before["naive"].difference
    assert after["compare"].difference == pytest.approx(before["compare"].difference, abs=0.003)


def test_the_shape_equals_a_regression_with_an_intercept_for_each_row():
    levels = noisy_levels(12, rows=60, columns=12)
    rows, columns = np.nonzero(~np.isnan(levels))
    places = (columns - 5.5) / 6
    design = np.c_[np.minimum(places, 0), places > 0, np.maximum(places, 0), np.eye(60)[rows]]
    weights = np.bincount(rows)[rows] ** -0.5
    expected = np.linalg.lstsq(design * weights[:, None], levels[rows, columns] * weights)[0][:3]
    assert [finding.difference for finding in vars(compared(levels).shape).values()] == pytest.approx(expected)


def test_paired_tests_equal_scipy():
    levels = noisy_levels(8).round(1)
    both = levels[~np.isnan(levels[:, :4]).all(axis=1) & ~np.isnan(levels[:, 4:]).all(axis=1)]
    before, after = np.nanmean(both[:, :4], axis=1), np.nanmean(both[:, 4:], axis=1)
    found, expected = compared(levels, conf_level=0.9), stats.ttest_rel(after, before)
    step = found.steps.findings["paired"]
    assert found.steps.estimates["paired"].rows.sum() == len(both)
    assert (step.p_value, step.ci_low, step.ci_high) == pytest.approx(
        (expected.pvalue, *expected.confidence_interval(0.9))
    )
    assert found.steps.mann_whitney_p == pytest.approx(stats.mannwhitneyu(before.round(9), after.round(9)).pvalue)
    assert mann_whitney(np.ones(5), np.ones(5)) == 1


def test_agreement_is_the_first_principal_component():
    random = np.random.default_rng(1)
    observed = random.random(200)
    inferred = 0.2 + 0.6 * observed + random.normal(0, 0.1, 200)
    points = np.c_[observed, inferred]
    _left, sizes, axes = np.linalg.svd(points - points.mean(axis=0))
    found = agreement(np.append(observed, 1), np.append(inferred, np.nan))
    assert (found.n, found.r, found.slope, found.variance_explained) == pytest.approx(
        (200, stats.pearsonr(observed, inferred)[0], axes[0, 1] / axes[0, 0], sizes[0] ** 2 / (sizes**2).sum())
    )


def test_permutations_keep_rows_and_average_to_the_permuted_step():
    matrix, random = from_dense(noisy_levels(9, rows=30)), np.random.default_rng(1)
    shuffles = [permuted_levels(matrix, random) for _run in range(1000)]
    assert sorted(zip(matrix.rows, shuffles[0], strict=True)) == sorted(zip(matrix.rows, matrix.levels, strict=True))
    np.testing.assert_allclose(np.mean(shuffles, axis=0), expected_levels(matrix), atol=0.03)
    averages = [[side.refilled(levels).averages["C"] for side in sides_of(matrix)] for levels in shuffles]
    found = compare_sides(matrix, CompareOptions()).steps.findings["permuted"]
    assert found.difference == pytest.approx(np.diff(averages).mean(), abs=0.004)


def test_permutations_keep_the_rows_of_a_tall_matrix():
    levels = np.arange(600_000).reshape(-1, 2)
    permuted = permuted_levels(from_dense(levels), np.random.default_rng(1)).reshape(-1, 2)
    assert (np.sort(permuted) == levels).all()
    assert (permuted[:, 0] > permuted[:, 1]).mean() == pytest.approx(0.5, abs=0.005)


def test_the_false_step_vanishes():
    means = outcomes(1, 4)
    assert means["naive"] == pytest.approx(0.19, abs=0.015)
    assert abs(means["compare"]) < 0.01
    assert abs(means["paired"]) < 0.01


def test_the_true_step_is_found():
    means = outcomes(1, 4, changed=0.1)
    assert means["compare"] == pytest.approx(means["truth"], abs=0.01)
    assert means["compare rejects"] == means["paired rejects"] == means["covered"] == 1


@pytest.mark.parametrize("settings", [{}, {"extra_depth": 0}, {"isoforms": 3}])
def test_false_positives_are_rare(settings):
    """Smaller matrices than benchmarks/compare_errors.py uses, with the same chance of a site on each side."""
    means = outcomes(1, 60, rows=400, flank=10, cpg_scale=10, **settings)
    assert means["naive rejects"] > 0.9
    assert max(means["paired rejects"], means["compare rejects"]) <= 0.1
    assert means["width"] < 2


@pytest.mark.parametrize("completion", ["pooled", "paper"])
def test_results_depend_on_neither_threads_nor_the_order_of_rows(completion):
    matrix, options = simulate_matrix(1, 600, 20, cpg_scale=4)[0], CompareOptions(completion=completion)
    order, found = np.random.default_rng(1).permutation(600), compare_sides(matrix, options, 1)
    for shuffled in (matrix.take(order), from_dense(dense(matrix)[order])):
        again = compare_sides(shuffled, options, 3)
        for method, finding in found.steps.findings.items():
            assert vars(again.steps.findings[method]) == pytest.approx(vars(finding), rel=1e-9)
        assert vars(again.agreements[-1]) == pytest.approx(vars(found.agreements[-1]), rel=1e-9)
