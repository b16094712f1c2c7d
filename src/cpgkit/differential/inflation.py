"""Genomic control for each labelling, where decoys are too few to do its work.

Kin, or samples of one age, differ a little from the rest everywhere. If they happen to form a group, the true labels
give more false calls than the decoys show. With two decoys that is so in one study of three.
"""

import numpy as np

from cpgkit.core.arrays import Floats
from cpgkit.differential.linear import LinearModel
from cpgkit.differential.stretches import Stretches, damped
from cpgkit.differential.variance import FEWEST_STRETCHES, Prior

_CLEAR_CHANGE = 9  # an F statistic: three standard errors
_MOST = 2


def fit_inflation(windows: Stretches, model: LinearModel, prior: Prior) -> Floats:
    """For each labelling, a factor on the variance: its median statistic over the decoys', apart from clear changes.

    Weak true changes raise that median too. So it counts only to the power of one over the number of decoys.
    """
    decoys = model.labellings - 1
    windows = windows.take(np.flatnonzero(windows.variance > 0))
    explained = model.fit(windows.values, damped(windows.weights, prior.dispersion)).explained
    statistics = explained / (model.tested * prior.scale_at(windows.level) * windows.variance)
    ordinary = [row[(row > 0) & (row < _CLEAR_CHANGE)] for row in statistics]
    if not decoys or min(map(len, ordinary)) < FEWEST_STRETCHES:
        return np.ones(model.labellings, np.float32)
    medians = np.array([np.median(row) for row in ordinary], np.float32)
    return np.clip(medians / medians[1:].mean(), 1 / _MOST, _MOST) ** (1 / decoys)
