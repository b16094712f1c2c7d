import random

import numpy as np
import polars as pl
import pytest

from cpgkit.core.coordinates import SequenceIndex
from cpgkit.core.intervals import Cover


@pytest.mark.parametrize("seed", range(5))
def test_sequences_are_numbered_as_first_met_whatever_was_coded_before(seed):
    chance, index, expected = random.Random(seed), SequenceIndex(), {}
    known = [f"scaffold_{number}_of_the_assembly" for number in range(300)]
    index.coded(pl.Series(chance.sample(known, 200)))
    for size in (0, 1, 40, 5000):
        names = chance.choices(known, k=size)
        names = sorted(names) if seed % 2 else names
        found = index.numbers(pl.Series(names, dtype=pl.String))
        assert found.tolist() == [expected.setdefault(name, len(expected)) for name in names]
    assert index.names == list(expected)
    assert index.rows.sum() == 5041


def test_a_later_file_may_respell_the_names_but_one_file_may_not():
    index = SequenceIndex()
    assert index.numbers(pl.Series(["1", "MT", "Pt", "X", "2", "chr2"])).tolist() == [0, 1, 2, 3, 4, 5]
    assert index.numbers(pl.Series(["Chr01", "chrM", "ChrC", "chrX", "chr2", "chr10"])).tolist() == [0, 1, 2, 3, 5, 6]
    assert index.names == ["1", "MT", "Pt", "X", "2", "chr2", "chr10"]


@pytest.mark.parametrize("count", [0, 1, 30])
def test_a_covers_stretches_hold_the_same_places(count):
    chance = np.random.default_rng(count)
    starts = chance.integers(0, 300, count)
    ends = starts + chance.integers(1, 20, count)
    stretches = list(zip(*Cover(starts, ends).stretches(), strict=True))
    expected = sorted({place for start, end in zip(starts, ends, strict=True) for place in range(start, end)})
    assert [place for start, end in stretches for place in range(start, end)] == expected
