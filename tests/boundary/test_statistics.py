"""The statistics of compare, against slow and obvious versions, SciPy and known answers."""

import itertools
import pickle
from dataclasses import astuple

import numpy as np
import pytest
from scipy import optimize, special, stats

from benchmarks.compare_errors import outcomes
from cpgkit.boundary import completion as completion_module
from cpgkit.boundary.agreement import agreement
from cpgkit.boundary.comparison import compare_sides
from cpgkit.boundary.completion import complete, cross_validate
from cpgkit.boundary.conclusion import conclude, suggest_bin_size
from cpgkit.boundary.options import CompareOptions
from cpgkit.boundary.permutation import expected_levels, permuted_levels
from cpgkit.boundary.sides import split
from cpgkit.boundary.steps import mann_whitney, naive_step
from simulate.matrices import dense, from_dense, simulate_matrix

_ = np.nan


def compared(levels, **options):
    return compare_sides(from_dense(levels), CompareOptions(**options))


def side_of(levels):
    matrix = from_dense(levels, upstream=levels.shape[1])
    return split(matrix)[0]


def noisy_levels(seed, rows=150, columns=8, filled=0.35):
    random = np.random.default_rng(seed)
    levels = np.clip(random.random((rows, 1)) + random.normal(0, 0.2, (rows, columns)), 0.01, 0.99)
    return np.where(random.random(levels.shape) < filled, levels, np.nan)


def slow_design(levels, column, block_size):
    near = [other for other in range(levels.shape[1]) if 0 < abs(other - column) <= (block_size or np.inf)]
    design = []
    for others in levels[:, near]:
        seen = others[~np.isnan(others)]
        design.append([1, seen.mean() if len(seen) else 0, np.isnan(others).mean(), len(seen) == 0])
    return np.array(design, float)


def slow_fit(design, levels):
    def loss(coefficients):
        logits = design @ coefficients
        return (np.logaddexp(0, logits) - levels * logits).sum(), design.T @ (special.expit(logits) - levels)

    used = design.any(axis=0)
    return used * optimize.minimize(loss, np.zeros(4), jac=True, method="BFGS", options={"gtol": 1e-9}).x


def test_figure_1_a_step_from_missing_sites_alone():
    found = compared(
        [
            [1, _, _, _, _, _, 1, 1, _, 1, 1, _],
            [_, _, _, 1, _, _, _, 1, 1, _, 1, 1],
            [_, 0, 0, _, 0, 0, 0, _, 0, 0, _, 0],
        ]
    )
    assert found.sides[0].averages == pytest.approx({"M": 1 / 3, "R": 2 / 3, "C": 1 / 3})
    assert found.steps["naive"].difference == pytest.approx(1 / 3)
    assert found.steps["permuted"].difference == pytest.approx(1 / 3)
    assert (found.steps["paired"].difference, found.steps["paired"].p_value) == (0, 1)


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
    assert found.steps["naive"].difference == pytest.approx(0.25)
    assert found.steps["paired"].difference == pytest.approx(-0.1)
    assert found.sides[1].averages["M"] > found.sides[0].averages["M"]


@pytest.mark.parametrize(("seed", "block_size"), [(1, None), (2, None), (3, 1), (4, 3), (5, 10**30)])
def test_completion_equals_a_fit_of_each_column(seed, block_size, monkeypatch):
    monkeypatch.setattr(completion_module, "_BATCH_CELLS", 130)
    levels = noisy_levels(seed)
    levels[20:, 2] = np.nan
    levels[:11, 2] = np.nan
    expected = np.full(levels.shape, np.nan)
    for column in np.flatnonzero((~np.isnan(levels)).sum(axis=0) >= 10):
        design, seen = slow_design(levels, column, block_size), ~np.isnan(levels[:, column])
        expected[:, column] = special.expit(design @ slow_fit(design[seen], levels[seen, column]))
    found = complete(side_of(levels), CompareOptions(block_size=block_size))
    assert np.isnan(expected[:, 2]).all()
    np.testing.assert_allclose(np.vstack(list(found.tendencies(7))), expected, atol=1e-5)
    np.testing.assert_allclose(found.summarise().profile, expected.mean(axis=0), atol=1e-5)


def test_cross_validation_equals_refits_without_each_fold():
    levels = noisy_levels(6, rows=300, columns=4, filled=0.5)
    side = side_of(levels)
    found = cross_validate(complete(side, CompareOptions()), np.random.default_rng(1))
    order = np.random.default_rng(1).permutation(len(side.rows))
    for column, fold in itertools.product(range(4), range(10)):
        cells, design = order[side.columns[order] == column], slow_design(levels, column, None)
        hidden = cells[fold::10]
        rest = np.setdiff1d(cells, hidden)
        expected = special.expit(design[side.rows[hidden]] @ slow_fit(design[side.rows[rest]], side.levels[rest]))
        np.testing.assert_allclose(found[hidden], expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_separation_and_constant_terms_stay_finite(seed):
    random = np.random.default_rng(seed)
    states = [random.integers(0, 2, (40, 1)), random.integers(0, 2, (40, 8)), 0, 1][seed % 4]
    levels = np.where(random.random((40, 8)) < [0.4, 0.7, 1][seed % 3], states, np.nan)
    found = compared(levels[:, : 2 if seed == 11 else 8])
    step = found.steps["compare"]
    assert step.ci_low <= step.difference <= step.ci_high
    assert 0.01 < step.p_value <= 1
    assert "nan" not in conclude(found)


@pytest.mark.parametrize("block_size", [None, 2])
def test_intervals_agree_with_a_bootstrap_of_rows(block_size):
    levels, options = noisy_levels(7, rows=1000, columns=12), CompareOptions(block_size=block_size)
    steps, random = [], np.random.default_rng(1)
    for _run in range(200):
        matrix = from_dense(levels[random.integers(0, 1000, 1000)])
        sides = split(matrix)
        up, down = (complete(side, options).summarise().mean for side in sides)
        steps.append([sides[1].averages["C"] - sides[0].averages["C"], down - up])
    found = compared(levels, block_size=block_size).steps
    errors = [found[method].standard_error for method in ("naive", "compare")]
    assert errors == pytest.approx(np.std(steps, axis=0), rel=0.15)


def test_paired_tests_equal_scipy():
    levels = noisy_levels(8).round(1)
    both = levels[~np.isnan(levels[:, :4]).all(axis=1) & ~np.isnan(levels[:, 4:]).all(axis=1)]
    before, after = np.nanmean(both[:, :4], axis=1), np.nanmean(both[:, 4:], axis=1)
    found, expected = compared(levels, conf_level=0.9), stats.ttest_rel(after, before)
    step = found.steps["paired"]
    assert step.n == len(both)
    assert (step.p_value, step.ci_low, step.ci_high) == pytest.approx(
        (expected.pvalue, *expected.confidence_interval(0.9))
    )
    assert found.mann_whitney_p == pytest.approx(stats.mannwhitneyu(before.round(9), after.round(9)).pvalue)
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
    steps = [naive_step(*(side.refilled(levels) for side in split(matrix)), 0.95).difference for levels in shuffles]
    assert compare_sides(matrix, CompareOptions()).steps["permuted"].difference == pytest.approx(
        np.mean(steps), abs=0.004
    )


@pytest.mark.parametrize("block_size", [None, 2])
def test_results_do_not_depend_on_the_runs_of_rows(block_size, monkeypatch):
    levels = noisy_levels(10, rows=400, columns=12)
    whole = compared(levels, block_size=block_size).steps["compare"]
    monkeypatch.setattr(completion_module, "_SPARSE_BATCH_CELLS", 50)
    monkeypatch.setattr("cpgkit.boundary.features._WINDOWED_CELLS", 70)
    assert astuple(compared(levels, block_size=block_size).steps["compare"]) == pytest.approx(astuple(whole))


def test_permutations_keep_the_rows_of_a_tall_matrix():
    levels = np.arange(600_000).reshape(-1, 2)
    permuted = permuted_levels(from_dense(levels), np.random.default_rng(1)).reshape(-1, 2)
    assert (np.sort(permuted) == levels).all()
    assert (permuted[:, 0] > permuted[:, 1]).mean() == pytest.approx(0.5, abs=0.005)


@pytest.mark.parametrize("block_size", [None, 2])
def test_a_result_can_pass_between_processes(block_size):
    found = compared(noisy_levels(11), block_size=block_size)
    copy = pickle.loads(pickle.dumps(found))
    np.testing.assert_array_equal(next(copy.tendencies())[1], next(found.tendencies())[1])


def test_the_false_step_vanishes():
    means = outcomes(1, 4)
    assert means["naive"] == pytest.approx(0.19, abs=0.015)
    assert abs(means["compare"]) < 0.01
    assert abs(means["paired"]) < 0.01


def test_the_true_step_is_found():
    means = outcomes(1, 4, changed=0.1)
    assert means["compare"] == pytest.approx(means["truth"], abs=0.01)
    assert means["compare rejects"] == means["paired rejects"] == means["covered"] == 1


@pytest.mark.parametrize("extra_depth", [10, 0])
def test_false_positives_are_rare(extra_depth):
    """Smaller matrices than benchmarks/compare_errors.py uses, with the same chance of a site on each side."""
    means = outcomes(1, 200, rows=500, flank=8, cpg_scale=12, extra_depth=extra_depth)
    assert means["naive rejects"] > 0.95
    assert means["paired rejects"] <= 0.08
    assert means["compare rejects"] <= 0.08


def test_results_do_not_depend_on_threads():
    matrix = simulate_matrix(1, 600, 20, cpg_scale=4)[0]
    assert compare_sides(matrix, CompareOptions(), 1).steps == compare_sides(matrix, CompareOptions(), 3).steps


@pytest.mark.parametrize(
    ("settings", "mirrored", "phrases"),
    [
        ({}, False, ["no clear step from intron to exon", "COMPARE, "]),
        ({"changed": 0.3}, False, ["rises by 0.1", "% of the naive step of +0.2"]),
        ({"changed": 0.3}, True, ["falls by 0.1", "% of the naive step of -0.2"]),
        ({"rows": 1000, "flank": 50, "cpg_scale": 1}, False, ["no clear step", "paired, ", "is unreliable here"]),
        ({"rows": 50}, False, ["paired, ", "most columns (", "intron) have fewer than 10", "a bin size of "]),
    ],
)
def test_conclusion(settings, mirrored, phrases):
    levels = dense(simulate_matrix(1, **{"rows": 2000, "flank": 20, "cpg_scale": 5.5, **settings})[0])
    sentence = conclude(
        compared(levels[:, ::-1] if mirrored else levels, upstream_name="intron", downstream_name="exon")
    )
    assert all(phrase in sentence for phrase in phrases), sentence
    assert ". " not in sentence


@pytest.mark.parametrize(("empty_rows", "reason"), [(3000, "75% of the regions have no value"), (300, "falls short")])
def test_empty_rows_do_not_make_a_true_step_an_artefact(empty_rows, reason):
    levels = noisy_levels(1, rows=1000, columns=40, filled=0.6) * np.repeat([0.5, 1], 20)
    sentence = conclude(compared(np.vstack([levels, np.full((empty_rows, 40), np.nan)])))
    assert "rises by 0.25" in sentence or "rises by 0.24" in sentence
    assert "paired, 1,000 regions" in sentence
    assert reason in sentence


def test_conclusion_without_pairs():
    assert "cannot be checked" in conclude(compared([[1, _], [_, 0]]))


def test_the_suggested_bin_size_is_the_first_that_works():
    levels = np.full((50, 40), np.nan)
    levels[np.arange(40), np.arange(40)] = 1  # a bin of k columns holds k regions
    assert suggest_bin_size(from_dense(levels), 10) == 10
    assert suggest_bin_size(from_dense(levels), 30) is None
