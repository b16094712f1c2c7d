from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from cpgkit.api.calls import open_methylome
from cpgkit.io.calls.options import CallsOptions
from cpgkit.methylome.counts import Counts
from cpgkit.survey.outliers import find_outliers
from cpgkit.survey.similarity import SimilaritySums

SITES = 6000


def similarity_of(methylated, total, **keywords):
    sums = SimilaritySums([f"s{row}" for row in range(len(total))], **keywords)
    keys = np.arange(total.shape[1])
    counts = Counts(keys, keys * 0, keys * 0, methylated, total)
    for piece in np.array_split(keys, 3):
        sums.add(counts.take(piece))
    return sums.result()


def replicates(count, seed=0):
    random = np.random.default_rng(seed)
    shared = np.where(random.random(SITES) < 0.5, 0.85, 0.01)
    return np.clip(shared + random.normal(0, 0.08, (count, SITES)) * (shared > 0.5), 0, 1)


def sequenced(levels, depth=12, seed=1):
    random = np.random.default_rng(seed)
    total = random.poisson(np.reshape(depth, (-1, 1)), levels.shape)
    return random.binomial(total, levels), total


def named(levels, depth=12, **keywords):
    return [outlier[:2] for outlier in find_outliers(similarity_of(*sequenced(levels, depth)), **keywords)]


def test_correlations_are_those_of_each_pairs_shared_sites():
    methylated, total = sequenced(replicates(4), [2, 4, 10, 30])
    levels = pd.DataFrame((methylated / np.where(total >= 3, total, np.nan)).T)
    found = similarity_of(methylated, total)
    np.testing.assert_allclose(found.correlation, levels.corr())
    assert found.shared[0, 1] == len(levels[[0, 1]].dropna())


def test_complete_levels_give_the_ordinary_pca():
    levels = replicates(5)
    scores, shares = similarity_of(levels, np.ones(levels.shape, int), has_counts=[False] * 5).components
    left, values, _ = np.linalg.svd(levels - levels.mean(axis=0), full_matrices=False)
    np.testing.assert_allclose(np.abs(scores), np.abs(left * values)[:, :3] / np.sqrt(SITES), atol=1e-9)
    np.testing.assert_allclose(shares, values[:3] ** 2 / (values**2).sum())


def test_depth_decides_neither_the_distances_nor_the_first_component():
    levels = replicates(6)
    levels[3:, :120] = 1 - levels[3:, :120]
    found = similarity_of(*sequenced(levels, [3, 30, 30, 30, 30, 30]))
    assert found.distance[0, 1] == pytest.approx(np.mean((levels[0] - levels[1]) ** 2), abs=0.002)
    assert (found.components[0][:, 0] > 0).tolist() == [False] * 3 + [True] * 3


def test_a_sample_that_shares_no_site_is_named_and_spoils_nothing():
    methylated, total = sequenced(replicates(4))
    for counts in (methylated, total):
        counts[:3, 3000:] = counts[3, :3000] = 0
    found = similarity_of(methylated, total)
    assert np.isnan(found.components[0][:, 0]).tolist() == [False, False, False, True]
    assert [outlier[:2] for outlier in find_outliers(found)] == [("s3", "sites")]


@pytest.mark.parametrize("count", [3, 4, 9, 100])
def test_each_kind_of_outlier_is_named_alone(count):
    def with_second(change):
        levels = replicates(count)
        levels[1] = change(levels[1])
        return levels

    assert named(replicates(count)) == []
    assert named(with_second(lambda levels: levels * 0.6)) == [("s1", "level")]
    assert named(with_second(lambda levels: levels + 0.06 * (1 - levels))) == [("s1", "conversion")]
    assert named(with_second(lambda levels: levels[::-1]))[-1][0] == "s1"
    assert named(replicates(count), [12, 3] + [12] * (count - 2)) == [("s1", "depth")]


def test_a_treatment_is_no_outlier_but_a_swap_is_named():
    levels = replicates(6)
    levels[3:] *= 0.5
    assert named(levels) == named(levels, groups=[*"aaabbb"]) == []
    assert sorted(named(levels, groups=[*"aababb"])) == [("s2", "label"), ("s3", "label")]


def test_a_sample_that_is_far_from_both_groups_is_not_mislabelled():
    levels = replicates(8) * np.array([1, 1, 1, 0.3, 0.8, 0.8, 0.8, 0.8])[:, None]
    assert named(levels, groups=[*"aaaabbbb"]) == [("s3", "level")]


def test_close_partners_of_a_paired_design_are_not_mislabelled():
    individuals = np.random.default_rng(0).random((3, SITES))
    assert named(individuals[[0, 1, 0, 1]], groups=[*"aabb"]) == []
    assert named(individuals[[0, 1, 2, 0, 1, 2]], groups=[*"aaabbb"]) == []


def test_a_file_given_twice_is_named():
    methylated, total = sequenced(replicates(3))
    found = find_outliers(similarity_of(methylated[[0, 1, 2, 0]], total[[0, 1, 2, 0]]))
    assert [outlier.sentence for outlier in found] == ["s3 seems to be a copy of s0: their levels agree at every site."]


def real(reference, name):
    files = sorted((reference / "data/replicates" / name).iterdir())
    with open_methylome(files, CallsOptions(), 1) as methylome:
        sums = SimilaritySums([file.name.removesuffix(".cov.gz") for file in files])
        for counts in methylome.counts():
            sums.add(counts)
    return sums.result()


@pytest.mark.parametrize("name", ["oyster", "thale"])
def test_no_split_of_real_replicates_raises_an_alarm(reference, name):
    found = real(reference, name)
    count = len(found.names)
    assert find_outliers(found) == []
    for chosen in list(combinations(range(count), count // 2))[::9]:
        assert find_outliers(found, ["a" if sample in chosen else "b" for sample in range(count)]) == []


def test_swapped_haplotypes_of_a_mouse_are_named(reference):
    found = real(reference, "imprinted_mouse")
    assert find_outliers(found) == find_outliers(found, ["bl6", "cast"] * 3) == []
    swapped = find_outliers(found, ["cast", "bl6", "bl6", "cast", "bl6", "cast"])
    assert [outlier[:2] for outlier in swapped] == [("B6Cast_Prom_1_bl6", "label"), ("B6Cast_Prom_1_cast", "label")]
