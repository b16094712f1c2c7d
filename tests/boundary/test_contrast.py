"""Steps compared between conditions, against SciPy and known answers."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.compare_errors import group_outcomes
from cpgkit import DataError
from cpgkit.boundary.conclusion import conclude_contrast
from cpgkit.boundary.contrast import contrast_groups
from cpgkit.boundary.names import Names
from cpgkit.boundary.options import CompareOptions
from cpgkit.methylome.region_matrix import Labels
from simulate.matrices import dense, from_dense, simulate_conditions

OPTIONS = CompareOptions(permutations=5)


def contrasted(controls, treatments):
    control = {f"c{number}": matrix for number, matrix in enumerate(controls)}
    return contrast_groups(control, {f"t{number}": matrix for number, matrix in enumerate(treatments)}, OPTIONS)


def row_steps(matrices):
    """A column for each sample, of the regions that have both sides in all."""
    frames = [pd.DataFrame(dense(matrix), matrix.regions, matrix.positions) for matrix in matrices]
    return pd.concat(
        [frame.loc[:, 0:].mean(axis=1) - frame.loc[:, :-1].mean(axis=1) for frame in frames], axis=1
    ).dropna()


def test_two_samples_are_paired_by_region_whatever_their_rows():
    [control], [treatment], _ = simulate_conditions(1, changed=(0, 0.1), covered=0.7, rows=400)
    treatment = treatment.take(np.random.default_rng(1).permutation(400)[:350])
    steps = row_steps([control, treatment])
    expected, found = stats.ttest_rel(steps[1], steps[0]), contrasted([control], [treatment]).differences["paired"]
    assert (found.control, found.treatment) == pytest.approx(steps.mean().tolist())
    assert (found.finding.p_value, found.finding.ci_low) == pytest.approx(
        (expected.pvalue, expected.confidence_interval().low)
    )


@pytest.mark.parametrize("controls", [1, 3])
def test_with_replicates_the_individuals_are_the_units(controls):
    groups = simulate_conditions(2, controls, 4, changed=(0.3, 0.5), individual=0.15, rows=400)[:2]
    means = row_steps([*groups[0], *groups[1]]).mean()
    expected = stats.ttest_ind(means[controls:], means[:controls], equal_var=controls == 1)
    assert contrasted(*groups).differences["paired"].finding.p_value == pytest.approx(expected.pvalue)


def test_figure_5_scaled_levels_change_only_the_naive_step():
    means = group_outcomes(1, 40, scale=0.5, rows=400, flank=10)
    assert means["naive rejects"] > 0.9
    assert max(means["paired rejects"], means["compare rejects"]) <= 0.1


def test_a_true_change_is_found():
    means = group_outcomes(1, 5, changed=(0, 0.3), flank=10)
    assert means["compare"] == pytest.approx(means["truth"], abs=0.015)
    assert means["compare rejects"] == means["paired rejects"] == 1


@pytest.mark.parametrize(
    ("changed", "phrase"),
    [((0.5, 0.5), "can account for that"), ((0.5, 0.1), "cannot account for that"), ((0, 0), "does not survive")],
)
def test_the_sentence_tells_scaling_from_a_change_of_its_own(changed, phrase):
    found = contrasted(*simulate_conditions(1, changed=changed, scale=0.5)[:2])
    assert phrase in conclude_contrast(found, Names.of(Labels(), OPTIONS), ("a", "b"))


def test_matrices_that_cannot_be_contrasted():
    [control], [treatment], _ = simulate_conditions(1, rows=50)
    with pytest.raises(DataError, match="c0 and t0 have different columns"):
        contrasted([control], [from_dense(dense(treatment)[:, 1:-1])])
    with pytest.raises(DataError, match="no region has a value in every sample"):
        contrasted([control], [from_dense(dense(treatment))])
    with pytest.raises(DataError, match="c0 and c1 hold the same values"):
        contrasted([control, control], [treatment])
    with pytest.raises(DataError, match="context: CG in c0 and CHG in t0"):
        contrasted([replace(control, labels=Labels(context="CG"))], [replace(treatment, labels=Labels(context="CHG"))])
