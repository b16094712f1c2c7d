"""Differences that span the whole genome.

Libraries differ a little everywhere, by conversion rate or by the mix of cells. Long stretches would show that as
countless small changes, so each sample's offset is taken away. The groups' part of the offsets is left in if the
replicates bear it out, since it is then a true change.

Levels may also go with depth: a file that lists only methylated sites overstates those with few reads, and enrichment
understates them. That bias is taken away too, lest a shallow group seem to differ.
"""

from dataclasses import dataclass
from typing import NamedTuple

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
_WIDE_TILE = 100  # sites: enough for a shift of a few points to show in each
_NEARLY_ALL = 0.9
_RIDGE = 100  # in reads: a small input gets small corrections


@dataclass(frozen=True)
class Shift:
    p_value: float  # that the groups' mean levels are the same, with the samples as the units
    of_whole_genome: bool
    offsets: Floats  # samples by shapes
    depth_bias: float

    def removed_from(self, sites: Stretches) -> Stretches:
        return _less_offsets(_less_depth_bias(sites, self.depth_bias), self.offsets)


def fit_shift(sites: Stretches, design: Design) -> Shift:
    model = LinearModel(design)
    depth_bias = _fit_depth_bias(sites)
    as_read, sites = sites, _less_depth_bias(sites, depth_bias)
    p_value, effects = _weaker(_test_mean_levels(as_read, design, model), _test_mean_levels(sites, design, model))
    offsets = _regress(sites, 1)
    # Two samples are only said to differ, so their shift need only be larger than is usual between libraries.
    is_true = p_value < _SIGNIFICANT if design.residual_df else abs(effects.item()) > _FAR * _USUAL_SPREAD
    if is_true:  # then only the offsets within groups are taken away
        of_groups = np.linalg.lstsq(design.matrix, offsets)[0][-model.tested :]
        offsets -= (design.membership - design.membership.mean(axis=0))[:, 1:] @ of_groups
        return Shift(p_value, _is_widespread(sites, model, effects), offsets, depth_bias)
    for _ in range(_ROUNDS):
        ordinary = _ordinary(tiled(_less_offsets(sites, offsets)), model)
        offsets = _regress(sites, np.repeat(ordinary, TILE)[: len(sites.level)])
    return Shift(p_value, False, offsets, depth_bias)


class _MeanTest(NamedTuple):
    p_value: float
    effects: Floats  # of the groups but the control


def _weaker(one: _MeanTest, other: _MeanTest) -> _MeanTest:
    """An intersection-union test: the depth bias is known only roughly, so a shift must show with and without it."""
    if one.effects @ other.effects < 0:
        return _MeanTest(1, np.zeros_like(one.effects))
    return max(one, other, key=lambda test: test.p_value)


def _test_mean_levels(sites: Stretches, design: Design, model: LinearModel) -> _MeanTest:
    """A moderated F test of the samples' mean levels, on the arcsine scale."""
    covered = sites.weights > 0
    deviations = (sites.values * covered).sum(axis=1, dtype=float) / np.maximum(covered.sum(axis=1), 1)
    angles = np.arcsin(np.sqrt(np.clip(sites.level.mean(dtype=float) + deviations, 0, 1)))[:, None]
    fit = model.fit(angles, np.ones_like(angles))
    df = design.residual_df + _USUAL_SPREAD_DF
    variance = (fit.residual.item() + _USUAL_SPREAD_DF * _USUAL_SPREAD**2) / df
    p_value = fdtrc(model.tested, df, fit.explained.item() / model.tested / variance)
    return _MeanTest(float(p_value), fit.effects.ravel())


def _is_widespread(sites: Stretches, model: LinearModel, effects: Floats) -> bool:
    """Whether nearly all of the genome went the way of its mean. Tiles at a level of 0 or 1 have no say."""
    tiles = tiled(sites, _WIDE_TILE)
    agrees = effects @ model.fit(tiles.values, tiles.weights).effects[:, 0] > 0
    return bool(tiles.variance[agrees].sum() > _NEARLY_ALL * tiles.variance.sum())


def _ordinary(tiles: Stretches, model: LinearModel) -> Floats:
    """1 for the tiles without a change of their own, which would else pass for part of the offsets."""
    squares = model.fit(tiles.values, tiles.weights).explained[0] * reciprocal(tiles.variance)
    usual = np.median(squares[squares > 0]) / MEDIAN_CHI_SQUARED if squares.any() else 0
    return (squares <= _FAR**2 * usual).astype(np.float32)


def _shallowness(sites: Stretches) -> Floats:
    """One over a sample's weight, less the site's mean of that. It counts most where a level has room to rise."""
    mean = np.count_nonzero(sites.weights, axis=0).astype(np.float32) * reciprocal(sites.weights.sum(axis=0))
    return (reciprocal(sites.weights) - mean) * _shapes(sites.level)[1]


def _fit_depth_bias(sites: Stretches) -> float:
    """The slope of the deviations on shallowness. It is fitted within samples, so that no group's change enters."""
    shallowness = sites._replace(values=_shallowness(sites))
    within = _less_offsets(shallowness, _regress(shallowness, 1)).values
    weighted = within * sites.weights * precision(sites.level)
    return float((weighted * sites.values).sum(dtype=float) / ((weighted * within).sum(dtype=float) + _RIDGE))


def _less_depth_bias(sites: Stretches, slope: float) -> Stretches:
    return sites._replace(values=sites.values - slope * _shallowness(sites))


def _less_offsets(sites: Stretches, offsets: Floats) -> Stretches:
    return sites._replace(values=sites.values - offsets @ _shapes(sites.level))


def _shapes(level: Floats) -> Floats:
    """How an offset may depend on the level: a shift of the logit, a gain where it is low, a loss where it is high."""
    variance = level * (1 - level)
    return np.stack([4 * variance, variance / (level + 0.02), variance / (1.02 - level)])


def _regress(sites: Stretches, used: Floats | float) -> Floats:
    """Each sample's deviations on the shapes, by weighted least squares with a slight ridge."""
    shapes = _shapes(sites.level).astype(float)
    offsets = []
    for values, weights in zip(sites.values, sites.weights * (used * precision(sites.level)), strict=True):
        weighted = shapes * weights
        offsets.append(np.linalg.solve(weighted @ shapes.T + _RIDGE * np.eye(len(shapes)), weighted @ values))
    return np.array(offsets, np.float32)
