import random

import pytest

from cpgkit.core.labels import distinct_labels


def test_the_part_that_differs_stays():
    names = [f"SRR1234567_whole_liver_{part}_R1_val_1_bismark_bt2_pe.deduplicated" for part in ("cold_1", "heat_2")]
    first, second = distinct_labels(names, 20)
    assert "cold" in first
    assert "heat_2" in second


def test_short_names_stay_whole():
    assert distinct_labels(["a_x", "b_x"], 3) == ["a_x", "b_x"]


@pytest.mark.parametrize("seed", range(30))
def test_labels_fit_and_differ(seed):
    chance = random.Random(seed)
    names = list({"".join(chance.choices("ab_", [20, 1, 3], k=chance.randint(1, 60))): None for _ in range(12)})
    labels = distinct_labels(names, most := chance.randint(8, 30))
    assert len(set(labels)) == len(names)
    assert max(map(len, labels)) <= most
