"""The vectorised fits and sums, against one least-squares fit at a time."""

import numpy as np
import pytest
from scipy import stats

from cpgkit.differential.decoys import decoy_groups
from cpgkit.differential.inflation import fit_inflation
from cpgkit.differential.linear import LinearModel
from cpgkit.differential.moderated import moderated_tests
from cpgkit.differential.stretches import RunningSums, Stretches, single_sites, summands
from cpgkit.differential.variance import fit_gene_prior, fit_window_prior, flat_prior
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


def drawn_from_a_prior(random, count, df, level):
    """Five samples, with a scale of 2 and a dispersion of 0.05."""
    weights, variance = random.uniform(2, 38, (5, count)), level * (1 - level)
    variances = 2 * df / random.chisquare(df, count) * variance * (1 / weights + 0.05)
    fields = random.normal(0, np.sqrt(variances)), weights, np.full(count, level), np.full(count, variance)
    return Stretches(*(field.astype(np.float32) for field in fields))


@pytest.mark.parametrize(("fit", "df"), [(fit_gene_prior, 6), (fit_window_prior, 3)])
def test_the_prior_that_made_the_data_is_found_again(fit, df):
    prior = fit(drawn_from_a_prior(np.random.default_rng(3), 6000, 6, 0.3), LinearModel(DESIGNS["groups"]()))
    assert (prior.df, prior.dispersion) == (df, pytest.approx(0.05, rel=0.1))
    assert prior.scale_at(np.array([0.3])) == pytest.approx(2, rel=0.1)


def test_the_few_methylated_genes_set_the_tails_of_all():
    random = np.random.default_rng(3)
    steady, methylated = drawn_from_a_prior(random, 5000, 1000, 0.005), drawn_from_a_prior(random, 700, 4, 0.7)
    genes = Stretches(*(np.concatenate(fields, axis=-1) for fields in zip(steady, methylated, strict=True)))
    assert fit_gene_prior(genes, LinearModel(DESIGNS["groups"]())).df in (4, 6)


def three_a_side(methylated, total, prior, largest_p=1.0, **options):
    """The tests of sites, under the true labels and the decoys."""
    design = two_groups(NAMES[:3], NAMES[3:6])
    sites = single_sites(Counts(*np.zeros((3, total.shape[1]), int), methylated, total), 0)
    return moderated_tests(sites, LinearModel(design, decoy_groups(design, 1)), prior, largest_p, **options)


@pytest.mark.parametrize(("control", "treated"), [(0, 4), (1, 7), (300, 350), (1000, 995)])
def test_with_many_reads_and_no_spread_the_test_is_the_g_test(control, treated):
    methylated = np.repeat([[control], [treated]], 3, axis=0)
    tests = three_a_side(methylated, np.full((6, 1), 1000), flat_prior(1, 1e5), every_true=True)
    table = 3 * np.array([[control, 1000 - control], [treated, 1000 - treated]])
    expected = stats.chi2_contingency(table, correction=False, lambda_="log-likelihood").pvalue
    assert tests.score[0] == pytest.approx(-np.log(expected), rel=0.01)


def test_a_variant_is_not_moderated_into_a_difference():
    genotypes, change = [100, 100, 50, 50, 0, 50], [84, 83, 83, 33, 34, 33]  # the groups' means are the same in both
    tests = three_a_side(np.transpose([genotypes, change]), np.full((6, 2), 100), flat_prior(1, 18), every_true=True)
    variant, changed = np.exp(-tests.score[:2])
    assert variant > 0.01
    assert changed < 1e-10


@pytest.mark.parametrize("seed", range(3))
def test_skipping_hopeless_tests_loses_none_that_would_pass(seed):
    random = np.random.default_rng(seed)
    total = random.integers(1, 60, (6, 20_000))
    methylated = random.binomial(total, random.beta(0.3, 0.3, 20_000))
    every, few = (three_a_side(methylated, total, flat_prior(1, 40), largest_p) for largest_p in (1.0, 0.005))
    passing = [tests.score[tests.score > -np.log(0.005)].tolist() for tests in (every, few)]
    assert passing[0] == passing[1] != []
    assert len(few.score) < len(every.score) / 10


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
