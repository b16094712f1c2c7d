"""Labels that look wrong because moving one sample, or swapping two, makes far more of the genome differ.

A treatment that changes a few regions hardly moves the samples' overall distances, so those would not show it.
"""

from itertools import combinations

import numpy as np

from cpgkit.core.arrays import Ints
from cpgkit.differential.linear import LinearModel
from cpgkit.differential.moderated import moderated_tests
from cpgkit.differential.stretches import Stretches
from cpgkit.differential.variance import Prior
from cpgkit.methylome.design import Design

_FEWEST_DF = 3  # with two a side, any swap is also the swap of the other two
_MOST_SAMPLES = 16  # among more, one wrong label costs little, and the swaps are too many to try
_CLEAR = 1e-3  # a p-value
_FOLD, _MARGIN = 4, 10


def likelier_groups(tiles: Stretches, prior: Prior, design: Design) -> Ints:
    """Each sample's group, which is the given one unless another labelling is far better."""
    if design.residual_df < _FEWEST_DF or len(design.names) > _MOST_SAMPLES:
        return design.groups
    others = _near_labellings(design)
    tests = moderated_tests(tiles, LinearModel(design, others), prior, _CLEAR)
    differing = np.bincount(tests.labelling[tests.score > -np.log(_CLEAR)], minlength=1 + len(others))
    if differing.max() >= _FOLD * max(differing[0], np.median(differing)) + _MARGIN:
        return others[differing.argmax() - 1]
    return design.groups


def _near_labellings(design: Design) -> list[Ints]:
    groups, found = design.groups, []
    for sample, group in np.argwhere(design.membership == 0):
        if design.sizes[groups[sample]] > 2:  # a group of one would merely single out that sample
            found.append(np.where(np.arange(len(groups)) == sample, group, groups))
    for pair in map(list, combinations(range(len(groups)), 2)):
        if np.ptp(groups[pair]):
            found.append(swapped := groups.copy())
            swapped[pair] = groups[pair[::-1]]
    return found
