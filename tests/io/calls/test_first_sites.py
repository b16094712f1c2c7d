"""The sites by whose spacing a file's context is judged."""

import numpy as np
import pytest

from cpgkit.io.calls import spacing
from cpgkit.methylome.sites import Sites


@pytest.mark.parametrize("order", [np.sort, np.array, lambda keys: np.sort(keys)[::-1]])
@pytest.mark.parametrize("count", [30, 150, 3000])
def test_they_are_the_lowest_whatever_the_rows_order(monkeypatch, order, count):
    monkeypatch.setattr(spacing, "_SAMPLED_SITES", 100)
    monkeypatch.setattr(spacing, "Spacing", lambda sites: sites.keys.tolist())
    keys, first = order(np.random.default_rng(count).integers(0, 2000, count)), spacing.FirstSites()
    for block in np.array_split(keys, 20):
        first.add(Sites(*[block] * 5))
    assert first.spacing() == sorted(set(keys))[:100]
