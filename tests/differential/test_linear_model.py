"""The vectorised fits and sums, against one least-squares fit at a time."""

import numpy as np
import pytest
from scipy import stats

from cpgkit.differential.decoys import decoy_groups
from cpgkit.differential.inflation import fit_inflation
from cpgkit.differential.linear import LinearModel
from cpgkit.differential.moderated import moderated_tests
from cpgkit.differential.stretches import RunningSums, Stretches, single_sites, summands
from cpgkit.differential.variance import fit_prior, flat_prior
from cpgkit.methylome.counts import Counts
from cpgkit.methylome.design import factorial, two_groups

NAMES = list("abcdefghi")
DESIGNS = {
    "groups": lambda: two_groups(NAMES[:2], NAMES[2:5]),
    "pairs": lambda: two_groups(NAMES[:4], NAMES[4:8], paired=True),
    "factor": lambda: factorial(NAMES, list("xxxyyyzzz"), {"batch": list("uvwuvwuvv"), "sex": list("mfffmmfmf")}),
    "quantity": lambda: factorial(
        NAMES, list("xxxxyyyyy"), {"age": [f"{age}.5" for age in (3, 1, 4, 1, 5, 9, 2, 6, 5)]}
    ),
}


def least_squares(matrix, values, weights):
    root = np.sqrt(weights.astype(float))
    coefficients, _, rank, _ = np.linalg.lstsq(matrix * root[:, None], values * root, rcond=1e-9)
    return coefficients, weights @ (values - matrix @ coefficients) ** 2, rank


@pytest.mark.parametrize("kind", DESIGNS)
def test_each_labelling_is_fitted_by_least_squares_whatever_is_missing(kind):
    design, random = DESIGNS[kind](), np.random.default_rng(1)
    shape, tested = (len(design.names), 60), len(design.levels) - 1
    values = random.normal(size=shape).astype(np.float32)
    weights = (random.integers(1, 30, shape) * (random.random(shape) > 0.25)).astype(np.float32)
    decoys = decoy_groups(design, 1)[:3]
    fit = LinearModel(design, decoys).fit(values, weights)
    for labelling, groups in enumerate([design.groups, *decoys]):
        matrix = np.hstack([design.covariates, np.eye(tested + 1)[groups, 1:]])
        for site, (y, w) in enumerate(zip(values.T, weights.T, strict=True)):
            coefficients, residual, rank = least_squares(matrix, y, w)
            _, total, lesser_rank = least_squares(design.covariates, y, w)
            assert fit.estimable[labelling, site] == (rank == lesser_rank + tested)
            if fit.estimable[labelling, site]:
                assert fit.effects[:, labelling, site] == pytest.approx(coefficients[-tested:], abs=5e-3, rel=5e-3)
                assert fit.explained[labelling, site] == pytest.approx(total - residual, abs=0.02, rel=2e-3)
                assert fit.df[site] == np.count_nonzero(w) - rank


@pytest.mark.parametrize(
    ("controls", "treated", "paired", "count"),
    [(1, 1, 0, 0), (1, 2, 0, 2), (2, 2, 0, 2), (3, 3, 0, 9), (2, 2, 1, 1), (3, 3, 1, 3), (4, 4, 0, 12)],
)
def test_decoys_are_distinct_splits_in_which_the_treatment_cancels(controls, treated, paired, count):
    design = two_groups(NAMES[:controls], NAMES[controls : controls + treated], bool(paired))
    decoys = decoy_groups(design, 1)
    assert len({tuple(groups == groups[0]) for groups in decoys}) == len(decoys) == count
    for groups in decoys:
        assert groups.sum() == treated
        assert abs(np.corrcoef(groups, design.groups)[0, 1]) <= (0.51 if controls % 2 else 1e-9)
        assert not paired or (groups[:controls] != groups[controls:]).all()


def test_without_a_prior_the_test_is_students():
    values = np.random.default_rng(2).normal(0, 0.01, (5, 40)).astype(np.float32)
    level = np.full(40, 0.5, np.float32)
    stretches = Stretches(values, np.ones_like(values), level, level / 2)
    tests = moderated_tests(stretches, LinearModel(DESIGNS["groups"]()), flat_prior(1, 0), 0.5, every_true=True)
    assert np.exp(-tests.score) == pytest.approx(stats.ttest_ind(values[:2], values[2:]).pvalue, abs=5e-3)


def test_the_prior_that_made_the_data_is_found_again():
    random, count = np.random.default_rng(3), 6000
    weights = random.uniform(2, 38, (5, count))
    variances = 2 * 6 / random.chisquare(6, count) * 0.2 * (1 / weights + 0.05)
    fields = random.normal(0, np.sqrt(variances)), weights, np.full(count, 0.3), np.full(count, 0.2)
    prior = fit_prior(Stretches(*(field.astype(np.float32) for field in fields)), LinearModel(DESIGNS["groups"]()))
    assert (prior.df, prior.dispersion) == (6, pytest.approx(0.05, rel=0.1))
    assert prior.scale_at(np.array([0.3])) == pytest.approx(2, rel=0.1)


def test_groups_that_differ_a_little_everywhere_get_a_larger_variance():
    random, design = np.random.default_rng(4), two_groups(NAMES[:2], NAMES[2:4])
    # The groups' contrast has a variance of 1 from the samples' own noise, and of 0.44 from what each group shares.
    values = random.normal(size=(4, 50_000)) + np.repeat(random.normal(0, 0.22**0.5, (2, 50_000)), 2, axis=0)
    ones = np.ones(50_000, np.float32)
    windows = Stretches(values.astype(np.float32), np.tile(ones, (4, 1)), ones / 2, ones)
    inflation = fit_inflation(windows, LinearModel(design, decoy_groups(design, 1)), flat_prior(1, 40))
    assert inflation == pytest.approx([1.44**0.5, 1, 1], rel=0.03)


def test_samples_that_cover_different_sites_do_not_seem_to_differ():
    total = np.array([[40, 40, 40, 4, 4, 4], [4, 4, 4, 40, 40, 40]])
    counts = Counts(*np.zeros((3, 6), int), total * np.repeat([3, 1], 3) // 4, total)  # pooled: 0.70 and 0.30
    window = RunningSums(summands(single_sites(counts, 0))).between(np.array([0]), np.array([6]))
    assert window.values.ravel() == pytest.approx([0, 0], abs=1e-6)
