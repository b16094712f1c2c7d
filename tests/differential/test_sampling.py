import numpy as np
import pytest
from scipy import stats

from cpgkit.differential.sampling import sampling_p_values, sampling_scores


@pytest.mark.parametrize("depth", [3, 30, 100_000])
def test_the_tails_equal_scipys(depth):
    random = np.random.default_rng(depth)
    n1, n2 = random.integers(1, depth, (2, 200))
    c1, c2 = random.binomial([n1, n2], random.beta(0.5, 0.5, 200))
    null = stats.hypergeom(n1 + n2, c1 + c2, n2)
    direction = np.sign(c2 * n1 - c1 * n2)
    tails = np.where(direction > 0, null.sf(c2 - 1), null.cdf(c2))
    assert sampling_p_values(c1, n1, c2, n2) == pytest.approx(np.minimum(2 * tails, 1), rel=1e-6)
    expected = direction * stats.norm.isf(np.minimum(tails - null.pmf(c2) / 2, 0.5))
    assert sampling_scores(c1, n1, c2, n2, mid_p=True) == pytest.approx(expected, abs=1e-6)


def test_no_reads_and_overwhelming_evidence():
    c1, n1, c2, n2 = np.array([[0, 0, 3, 9], [0, 0, 0, 0], [0, 10**6, 10**6, 10**6]], np.int32).T
    assert list(sampling_p_values(c1, n1, c2, n2)) == [1, 1, 0]
    assert 1000 < sampling_scores(c1, n1, c2, n2)[2] < np.inf
