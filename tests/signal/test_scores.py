import numpy as np
import pytest
from scipy import stats

from cpgkit.signal.scores import Reads, site_scores
from cpgkit.signal.variation import binned, in_quiet_stretch, variation_of_controls


def kept_reads(needed, sites=600):
    random = np.random.default_rng(needed)
    n1, n2 = random.integers(4, [[80], [25]], (2, sites))
    c1, c2 = random.binomial([n1, n2], random.beta(1, 6, sites))
    kept = np.maximum(c1, c2) >= needed
    return Reads(c1[kept], n1[kept], c2[kept], n2[kept])


def slow_score(c1, n1, c2, n2, needed):
    outcomes = np.arange(c1 + c2 + 1)
    chances = stats.hypergeom(n1 + n2, c1 + c2, n2).pmf(outcomes)
    direction = np.sign(c2 * n1 - c1 * n2)

    def tail():
        return (chances[direction * outcomes > direction * c2].sum() + chances[c2] / 2) / chances.sum()

    if tail() >= 0.5:
        return 0
    chances[np.maximum(outcomes, c1 + c2 - outcomes) < needed] = 0
    return direction * stats.norm.isf(min(tail(), 0.5))


@pytest.mark.parametrize("needed", [0, 4, 8])
def test_scores_equal_those_from_listing_every_outcome_that_the_filter_keeps(needed):
    reads = kept_reads(needed)
    assert reads.min_methylated() == needed
    assert site_scores(reads) == pytest.approx(
        [slow_score(*site, needed) for site in zip(*reads, strict=True)], abs=1e-6
    )


def test_quiet_stretches_equal_a_loops():
    changes = np.random.default_rng(0).normal(0, 0.3, 200)

    def is_quiet(places):
        return abs(sum(changes[at] for at in places if 0 <= at < len(changes))) / 4 < 0.15

    expected = [is_quiet(range(at - 5, at - 1)) and is_quiet(range(at + 2, at + 6)) for at in range(len(changes))]
    assert list(in_quiet_stretch(changes)) == expected


def test_the_variation_predicts_a_heavy_tail_at_another_depth():
    random = np.random.default_rng(0)

    def scores(depths):
        return 0.12 * random.standard_t(3, len(depths)) * np.sqrt(depths) + random.normal(size=len(depths))

    fitted, shallow = np.full(100_000, 30.0), np.full(100_000, 8.0)
    variation = variation_of_controls([binned(scores(fitted), fitted, np.ones(len(fitted), bool))])
    limits = np.array([2.0, 3, 4])
    observed = (np.abs(scores(shallow)) > limits[:, None]).mean(axis=1)
    assert variation.chance_of(limits, shallow[:3]) == pytest.approx(observed, rel=0.2)
