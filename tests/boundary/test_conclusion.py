"""What the sentence says of matrices whose truth is known."""

import re

import numpy as np
import pytest

from cpgkit.boundary.comparison import compare_sides
from cpgkit.boundary.conclusion import conclude
from cpgkit.boundary.names import Names
from cpgkit.boundary.options import CompareOptions
from cpgkit.methylome.region_matrix import Labels
from simulate.matrices import dense, from_dense, noisy_levels, simulate_matrix

_ = np.nan
PLACES = np.linspace(-1, 1, 40)


def sentence(levels, boundary="intron-exon", **settings):
    options = CompareOptions(**settings)
    return conclude(compare_sides(from_dense(levels), options), Names.of(Labels("WT", "CG", boundary), options))


def simulated(**settings):
    return dense(simulate_matrix(1, **{"rows": 2000, "flank": 20, "cpg_scale": 5.5, **settings})[0])


def along(profile, rows=600):
    random = np.random.default_rng(1)
    levels = profile + random.uniform(0, 0.2, (rows, 1)) + random.normal(0, 0.05, (rows, 40))
    return np.where(random.random(levels.shape) < 0.2, levels.clip(0, 1), np.nan)


def test_a_false_step():
    said = sentence(simulated())
    assert said.startswith("CG methylation shows no clear difference between intron and exon in WT (")
    assert re.search(r"(all|at least 9\d%) of the naive difference of \+0\.\d+ is an artefact", said), said
    assert ". " not in said


@pytest.mark.parametrize(("mirrored", "direction"), [(False, "higher"), (True, "lower")])
def test_a_true_step_and_its_share_of_the_naive_one(mirrored, direction):
    matrix, truth = simulate_matrix(1, rows=2000, flank=20, cpg_scale=5.5, changed=0.3)
    levels = dense(matrix)
    said = sentence(levels[:, ::-1] if mirrored else levels)
    assert re.match(rf"CG methylation is 0\.1\d+ {direction} in the exon than in the intron in WT", said), said
    assert "with a step at the boundary" in said
    low, high = map(int, re.search(r"about \d+% \((\d+)% to (\d+)%\)", said).groups())
    naive = np.nanmean(levels[:, 20:], axis=0).mean() - np.nanmean(levels[:, :20], axis=0).mean()
    assert low <= 100 * (1 - truth / naive) <= high


def test_an_uncertain_share_is_not_quoted():
    said = sentence(noisy_levels(1, rows=300, columns=20) * np.repeat([0.88, 1], 10))
    assert "too uncertain to quote" in said
    assert "is an artefact" not in said


@pytest.mark.parametrize(
    ("profile", "phrase"),
    [
        (0.3 + 0.2 * (PLACES > 0), "with a step at the boundary;"),
        (0.4 + 0.2 * PLACES, "through a gradual change"),
        (0.3 + 0.3 * np.maximum(PLACES, 0), "through a gradual change"),
        (0.3 + 0.2 * PLACES + 0.1 * (PLACES > 0), "at the boundary and a slope along the flanks"),
        (0.1 + np.where(PLACES < 0, -0.3, 0.5) * PLACES, "CG methylation dips at transcription starts"),
        (0.6 - 0.5 * np.exp(-np.abs(PLACES) * 8), "CG methylation dips at transcription starts"),
        (0.6 - 0.3 * np.abs(PLACES), "CG methylation peaks at transcription starts"),
    ],
)
def test_the_shape_is_told(profile, phrase):
    assert phrase in sentence(along(profile), "tss")


def test_missing_sites_make_no_shape():
    """Toward the boundary, ever more of the sites lie in unmethylated rows, so the naive profile dips."""
    random = np.random.default_rng(1)
    methylated = random.random((2000, 1)) < 0.5
    seen = random.random((2000, 40)) < np.where(methylated, 0.1, 0.5 - 0.45 * np.abs(PLACES))
    levels = np.where(seen, random.binomial(10, np.where(methylated, 0.9, 0.1), (2000, 40)) / 10, np.nan)
    naive = np.nanmean(levels, axis=0)
    assert naive[20] < naive[[0, -1]].min() - 0.2
    assert sentence(levels).startswith("CG methylation shows no clear difference")


def test_empty_rows_change_nothing():
    levels = noisy_levels(1, rows=500, columns=40, filled=0.6) * np.repeat([0.5, 1], 20)
    assert sentence(np.vstack([levels, np.full((1500, 40), np.nan)])) == sentence(levels)


@pytest.mark.parametrize("empty_rows", [150, 1500])
def test_nor_do_they_make_a_true_step_an_artefact_in_the_papers_completion(empty_rows):
    levels = noisy_levels(1, rows=500, columns=40, filled=0.6) * np.repeat([0.5, 1], 20)
    said = sentence(np.vstack([levels, np.full((empty_rows, 40), np.nan)]), completion="paper")
    assert re.match(r"CG methylation is 0\.2[345]\d higher.*paired, 500 regions", said), said
    assert "is an artefact" not in said


def test_the_advice_works():
    levels = simulated(rows=50)
    assert sentence(levels, completion="paper").endswith("use --completion pooled.")
    assert "COMPARE, " in sentence(levels, completion="pooled")


def test_without_pairs():
    assert sentence([[1, _], [_, 0]]).startswith("Too few regions")
