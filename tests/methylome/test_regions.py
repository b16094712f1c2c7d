from itertools import pairwise

import numpy as np
import pytest

from cpgkit.methylome import regions
from cpgkit.methylome.regions import RegionFinder, Regions, RegionTotals, bin_sums, region_sums, running_sums


def scene(seed):
    """Sites in pieces, some empty, and regions that overlap, nest, repeat or hold nothing."""
    random = np.random.default_rng(seed)
    keys = np.sort(random.choice(300, random.integers(0, 120), replace=False))
    starts = random.integers(-20, 320, 30)
    ends = starts + random.choice([0, 1, 3, 20, 400], 30)
    cuts = [0, *np.sort(random.integers(0, len(keys) + 1, 5)), len(keys)]
    pieces = [slice(*cut) for cut in pairwise(cuts)]
    return keys, random.integers(0, 9, (2, len(keys))), Regions(starts, ends, random.random(30) < 0.5), pieces


@pytest.mark.parametrize("seed", range(25))
def test_sums_equal_those_of_a_loop_however_the_genome_is_cut(seed):
    keys, values, (starts, ends, _), pieces = scene(seed)
    expected = np.transpose(
        [values[:, (start <= keys) & (keys < end)].sum(1) for start, end in zip(starts, ends, strict=True)]
    )
    totals = RegionTotals(starts, ends, (2,))
    for piece in pieces:
        totals.add(keys[piece], values[:, piece])
    assert (region_sums(keys, values, starts, ends) == expected).all()
    assert (totals.totals == expected).all()


@pytest.mark.parametrize("seed", range(25))
def test_each_site_falls_in_one_bin_counted_from_the_five_prime_end(seed, monkeypatch):
    monkeypatch.setattr(regions, "_REGIONS_AT_ONCE", 4)
    keys, values, found, pieces = scene(seed)
    expected, sums = np.zeros((2, 2, 30, 7))
    for row, (start, end, forward) in enumerate(zip(*found, strict=True)):
        for place in np.flatnonzero((start <= keys) & (keys < end)):
            offset = keys[place] - start if forward else end - 1 - keys[place]
            expected[:, row, offset * 7 // (end - start)] += values[:, place]
    finder = RegionFinder(found.starts, found.ends)
    for piece in pieces:
        for batch in finder.batches(keys[piece]):
            sums[:, batch] += bin_sums(keys[piece], running_sums(values[:, piece]), found.take(batch).scaled_edges(7))
    assert (sums == expected).all()
