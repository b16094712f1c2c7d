import numpy as np
import pytest
from scipy import stats

from cpgkit.core.fdr import q_values

P_VALUES = (np.random.default_rng(0).random(500) ** 4).round(4)


def test_q_values_equal_scipys_and_skip_what_was_not_tested():
    found = q_values(np.append(np.nan, P_VALUES))
    assert np.isnan(found[0])
    assert found[1:] == pytest.approx(stats.false_discovery_control(P_VALUES))
    assert q_values(np.empty(0)).size == 0


def test_the_small_p_values_are_enough():
    small = P_VALUES <= 0.05
    expected, found = stats.false_discovery_control(P_VALUES)[small], q_values(P_VALUES[small], len(P_VALUES))
    assert found[expected <= 0.05] == pytest.approx(expected[expected <= 0.05])
    assert (found >= expected * (1 - 1e-12)).all()


def test_a_repeated_p_value_may_be_given_once():
    distinct, places, repeats = np.unique(P_VALUES, return_inverse=True, return_counts=True)
    assert q_values(distinct, repeats=repeats)[places] == pytest.approx(stats.false_discovery_control(P_VALUES))
