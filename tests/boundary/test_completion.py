"""Both completions, against one plain optimisation for each regression."""

import pickle

import numpy as np
import pytest
from scipy import optimize, special

from cpgkit.boundary import completion as completion_module
from cpgkit.boundary.comparison import compare_sides
from cpgkit.boundary.completion import complete, cross_validate
from cpgkit.boundary.options import COMPLETIONS, CompareOptions
from cpgkit.boundary.sides import compared_columns, split
from simulate.matrices import from_dense, noisy_levels


def slow_design(levels, other, options):
    """The terms of every cell, as (rows, columns, terms)."""
    width, design = levels.shape[1], []
    for row, other_row in zip(levels, other, strict=True):
        other_seen = other_row[~np.isnan(other_row)]
        other_mean = other_seen.mean() if len(other_seen) else 0
        for column in range(width):
            near = row[[at for at in range(width) if 0 < abs(at - column) <= (options.block_size or width)]]
            seen = near[~np.isnan(near)]
            alone = len(seen) == 0
            own = [1, 0 if alone else seen.mean(), np.isnan(near).mean(), alone]
            design.append([*own, other_mean, len(other_seen) == 0, alone * other_mean] if options.pooled else own)
    design = np.array(design, float).reshape(*levels.shape, -1)
    if options.pooled:
        observed = design[~np.isnan(levels)][:, 2]
        design[..., 2] = (design[..., 2] - observed.mean()) / observed.std()
    return design


def slow_fit(design, levels, ridge=0, centre=0):
    def loss(coefficients):
        logits, distance = design @ coefficients, coefficients - centre
        value = (np.logaddexp(0, logits) - levels * logits).sum() + ridge / 2 * distance @ distance
        return value, design.T @ (special.expit(logits) - levels) + ridge * distance

    return optimize.minimize(loss, np.zeros(design.shape[1]), jac=True, method="BFGS", options={"gtol": 1e-9}).x


def slow_completion(design, levels, options):
    seen, expected = ~np.isnan(levels), np.full(levels.shape, np.nan)
    mean_alone = [special.logit(levels[seen].mean()), 0, 0, 0, 0, 0, 0]
    penalty = (1, slow_fit(design[seen], levels[seen], 0.1, mean_alone)) if options.pooled else ()
    for column, rows in enumerate(seen.T):
        if options.pooled or rows.sum() >= 10:
            coefficients = slow_fit(design[rows, column], levels[rows, column], *penalty)
            expected[:, column] = special.expit(design[:, column] @ coefficients)
    return expected


@pytest.mark.parametrize("completion", COMPLETIONS)
@pytest.mark.parametrize(("seed", "block_size"), [(1, None), (2, None), (3, 1), (4, 3), (5, 10**30)])
def test_completion_equals_a_fit_of_each_column(completion, seed, block_size, monkeypatch):
    monkeypatch.setattr(completion_module, "_BATCH_CELLS", 130)
    monkeypatch.setattr("cpgkit.boundary.logistic._VALUES_AT_ONCE", 40)
    monkeypatch.setattr("cpgkit.boundary.features._WINDOWED_CELLS", 70)
    monkeypatch.setattr("cpgkit.boundary.comparison._COMPLETED_CELLS", 100)
    options, levels = CompareOptions(block_size=block_size, completion=completion), noisy_levels(seed, columns=16)
    levels[:, 12:][::3] = np.nan
    levels[:, 8:12][::6] = np.nan
    levels[9:, 2] = levels[:, 5] = levels[7] = np.nan
    expected = slow_completion(slow_design(levels[:, :8], levels[:, 8:], options), levels[:, :8], options)
    if options.pooled:
        expected[np.isnan(levels).all(axis=1)] = np.nan
    assert np.isnan(expected[:, [2, 5]]).all() != options.pooled

    found = compare_sides(from_dense(levels), options)
    np.testing.assert_allclose(np.vstack([block for _, block in found.tendencies()])[:, :8], expected, atol=1e-5)
    used = ~np.isnan(expected).all(axis=1)
    np.testing.assert_allclose(found.steps.profiles["compare"][:8], expected[used].mean(axis=0), atol=1e-5)
    compared = expected[used][:, [0, 1, 3, 4, 6, 7]]
    assert found.steps.estimates["compare"].upstream.value == pytest.approx(compared.mean(), abs=1e-5)


@pytest.mark.parametrize(("completion", "tolerance"), [("paper", 1e-5), ("pooled", 5e-3)])
def test_cross_validation_equals_refits_without_each_fold(completion, tolerance):
    options, levels = CompareOptions(completion=completion), noisy_levels(6, rows=300, filled=0.5)
    matrix = from_dense(levels)
    side, other = split(matrix, compared_columns(matrix, options))
    found = cross_validate(complete(side, other, options), np.random.default_rng(1))
    order = np.random.default_rng(1).permutation(len(side.rows))
    dealt = np.concatenate([order[side.columns[order] == column] for column in range(4)])
    design = slow_design(levels[:, :4], levels[:, 4:], options)
    for fold in range(10):
        hidden, rest = dealt[fold::10], levels[:, :4].copy()
        rest[side.rows[hidden], side.columns[hidden]] = np.nan
        expected = slow_completion(design, rest, options)[side.rows[hidden], side.columns[hidden]]
        np.testing.assert_allclose(found[hidden], expected, atol=tolerance)


@pytest.mark.parametrize("completion", COMPLETIONS)
@pytest.mark.parametrize("seed", range(12))
def test_separation_and_constant_terms_stay_finite(completion, seed):
    random = np.random.default_rng(seed)
    states = [random.integers(0, 2, (40, 1)), random.integers(0, 2, (40, 8)), 0, 1][seed % 4]
    levels = np.where(random.random((40, 8)) < [0.4, 0.7, 1][seed % 3], states, np.nan)
    found = compare_sides(from_dense(levels[:, : 2 if seed == 11 else 8]), CompareOptions(completion=completion))
    step = found.steps.findings["compare"]
    assert -1 <= step.ci_low <= step.difference <= step.ci_high <= 1
    assert 0.01 < step.p_value <= 1


@pytest.mark.parametrize("block_size", [None, 2])
def test_a_result_can_pass_between_processes(block_size):
    found = compare_sides(from_dense(noisy_levels(11)), CompareOptions(block_size=block_size))
    copy = pickle.loads(pickle.dumps(found))
    np.testing.assert_array_equal(next(copy.tendencies())[1], next(found.tendencies())[1])
