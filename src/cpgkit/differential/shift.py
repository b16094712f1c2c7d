"""Differences that span the whole genome.

Libraries differ a little everywhere, by conversion rate or by the mix of cells. Long stretches would show that as
countless small changes, so each sample's offset is taken away. The groups' part of the offsets is left in if the
replicates bear it out, since it is then a true change.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from cpgkit.core.arrays import Floats
from cpgkit.differential.linear import LinearModel, reciprocal
from cpgkit.differential.stretches import TILE, Stretches, precision, tiled
from cpgkit.differential.variance import MEDIAN_CHI_SQUARED
from cpgkit.methylome.design import Design

_SIGNIFICANT = 0.01
#: Replicates are taken to differ by about this in asin(sqrt(level)): 0.015 at a level of 0.5, and 0.003 at 0.01.
_USUAL_SPREAD = 0.015
_USUAL_SPREAD_DF = 2
_FAR = 3  # standard deviations
_ROUNDS = 2


@dataclass(frozen=True)
class Shift:
    p_value: float  # that the groups' mean levels are the same, with the samples as the units
    of_whole_genome: bool
    offsets: Floats  # samples by shapes

    def removed_from(self, sites: Stretches) -> Stretches:
        return _less_offsets(sites, self.offsets)


def fit_shift(sites: Stretches, design: Design) -> Shift:
    model = LinearModel(design)
    p_value, effects = _test_mean_levels(sites, design, model)
    offsets = _regress(sites, np.ones_like(sites.level))
    # Two samples are only said to differ, so their shift need only be larger than is usual between libraries.
    is_true = p_value < _SIGNIFICANT if design.residual_df else abs(effects.item()) > _FAR * _USUAL_SPREAD
    if is_true:
        of_groups = np.linalg.lstsq(design.matrix, offsets)[0][-model.tested :]
        offsets -= (design.membership - design.membership.mean(axis=0))[:, 1:] @ of_groups
        return Shift(p_value, _is_widespread(sites, model, effects), offsets)
    for _ in range(_ROUNDS):
        ordinary = _ordinary(tiled(_less_offsets(sites, offsets)), model)
        offsets = _regress(sites, np.repeat(ordinary, TILE)[: len(sites.level)])
    return Shift(p_value, False, offsets)


def _test_mean_levels(sites: Stretches, design: Design, model: LinearModel) -> tuple[float, Floats]:
    """The p-value of a moderated F test, and the groups' effects."""
    covered = sites.weights > 0
    deviations = (sites.values * covered).sum(axis=1, dtype=float) / np.maximum(covered.sum(axis=1), 1)
    angles = np.arcsin(np.sqrt(np.clip(sites.level.mean(dtype=float) + deviations, 0, 1)))[:, None]
    fit = model.fit(angles, np.ones_like(angles))
    df = design.residual_df + _USUAL_SPREAD_DF
    variance = (fit.residual.item() + _USUAL_SPREAD_DF * _USUAL_SPREAD**2) / df
    return float(fdtrc(model.tested, df, fit.explained.item() / model.tested / variance)), fit.effects.ravel()


def _is_widespread(sites: Stretches, model: LinearModel, effects: Floats) -> bool:
    """Whether three quarters of the genome went the way of its mean. Tiles at a level of 0 or 1 have no say."""
    tiles = tiled(sites)
    agreement = np.sign(effects @ model.fit(tiles.values, tiles.weights).effects[:, 0])
    return bool(agreement @ tiles.variance > tiles.variance.sum() / 2)


def _ordinary(tiles: Stretches, model: LinearModel) -> Floats:
    """1 for the tiles without a change of their own, which would else pass for part of the offsets."""
    squares = model.fit(tiles.values, tiles.weights).explained[0] * reciprocal(tiles.variance)
    usual = np.median(squares[squares > 0]) / MEDIAN_CHI_SQUARED if squares.any() else 0
    return (squares <= _FAR**2 * usual).astype(np.float32)


def _less_offsets(sites: Stretches, offsets: Floats) -> Stretches:
    return sites._replace(values=sites.values - offsets @ _shapes(sites.level))


def _shapes(level: Floats) -> Floats:
    """How an offset may depend on the level: a shift of the logit, a gain where it is low, a loss where it is high."""
    variance = level * (1 - level)
    return np.stack([4 * variance, variance / (level + 0.02), variance / (1.02 - level)])


def _regress(sites: Stretches, used: Floats) -> Floats:
    """Each sample's deviations on the shapes, by weighted least squares with a slight ridge."""
    shapes = _shapes(sites.level).astype(float)
    offsets = []
    for values, weights in zip(sites.values, sites.weights * (used * precision(sites.level)), strict=True):
        weighted = shapes * weights
        offsets.append(np.linalg.solve(weighted @ shapes.T + 100 * np.eye(len(shapes)), weighted @ values))
    return np.array(offsets, np.float32)
