"""Decoys: other ways to put the samples into groups of the same sizes, under which the treatment cancels out."""

import numpy as np

from cpgkit.core.arrays import Floats, Ints
from cpgkit.methylome.design import Design

MOST_DECOYS = 12
_DRAWS = 300
_MORE_ALIKE = 0.12  # than the least alike, at most
_SAME = 1 - 1e-9


def decoy_groups(design: Design, seed: int) -> list[Ints]:
    """Labels are shuffled within pairs or batches. Those least like the true ones are best, as no effect leaks in."""
    if not design.residual_df:
        return []
    random = np.random.default_rng(seed)
    return _least_alike(design, design.blocks, random) or _least_alike(design, np.zeros_like(design.blocks), random)


def _least_alike(design: Design, blocks: Ints, random: np.random.Generator) -> list[Ints]:
    covariates = np.linalg.qr(design.covariates)[0]

    def tested_space(groups: Ints) -> Floats | None:
        """An orthonormal basis of what the groups add to the covariates, or None if they are confounded."""
        columns = np.eye(len(design.levels))[groups, 1:]
        basis, triangle = np.linalg.qr(columns - covariates @ (covariates.T @ columns))
        return basis if np.abs(np.diag(triangle)).min() > 1e-6 else None

    shuffled = np.empty((_DRAWS, len(blocks)), int)
    order = np.argsort(blocks + random.random(shuffled.shape), axis=1)
    shuffled[:, np.argsort(blocks, stable=True)] = design.groups[order]
    truth = tested_space(design.groups)
    assert truth is not None
    drawn = [(groups, space) for groups in np.unique(shuffled, axis=0) if (space := tested_space(groups)) is not None]
    drawn = [drawn[place] for place in random.permutation(len(drawn))]
    decoys: list[Ints] = []
    spaces = [truth]
    drawn.sort(key=lambda draw: round(_likeness(draw[1], truth), 6))
    for groups, space in drawn:
        if len(decoys) == MOST_DECOYS or _likeness(space, truth) > _likeness(drawn[0][1], truth) + _MORE_ALIKE:
            break
        if all(_likeness(space, known) < _SAME for known in spaces):
            decoys.append(groups)
            spaces.append(space)
    return decoys


def _likeness(one: Floats, other: Floats) -> float:
    """The mean squared canonical correlation of two spaces."""
    return float(np.square(one.T @ other).sum() / one.shape[1])
