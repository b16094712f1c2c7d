"""How much individuals differ where nothing has changed: an empirical null, as a scale mixture of normal distributions.

A site's score is its true difference, on the arcsine scale, times the root of its depth, plus sampling noise of
variance 1. True differences between individuals are slight at most sites and large at a few, such as those with a
variant. So they are a mixture of normal distributions about 0, whose weights are fitted by expectation maximisation
(EM). The weights describe the individuals and not the reads, and so hold at any depth.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import special

from cpgkit.core.arrays import Bools, Floats, Ints

# On the arcsine scale, where the whole way from unmethylated to methylated is pi.
_NOISE_SPREADS = np.array([0, 0.1, 0.15, 0.2, 0.3, 0.45, 0.7, 1, 1.5])
_SLIGHT_SPREAD = 0.3
_CHANGE_SIZES = np.append(-np.arange(0.4, 3.1, 0.2), np.arange(0.4, 3.1, 0.2))
_CHANGE_SPREAD = 0.15
#: Multiplies the likelihood of a change, so that whatever noise explains about as well counts as noise.
_CHANGE_DISCOUNT = 0.92
#: Of the true differences between unchanged individuals. Wild oysters come close to it.
_MOST_VARIANCE = 0.06
#: Variants make a hump too. Without controls to count them, this share of the sites is taken to have one.
_VARIANT_SHARE = 0.001

_NEIGHBOURS, _QUIET_CHANGE = 4, 0.15
_QUIET_ENOUGH_TO_FIT, _QUIET_IF_LITTLE_CHANGED = 0.1, 0.4  # shares of the sites
_SCORE_BIN, _DEPTH_BIN = 0.05, 0.25  # of asinh(score) and ln(depth)
_VOUCHED_SHARE = 0.9
_SMALL_SCORE_BINS = 17  # which reach a score of about 1
_EM_STEPS = 500


@dataclass(frozen=True)
class Variation:
    shares: Floats  # of the sites, for each spread. What is missing from 1 has changed.
    vouched_depth: float  # most of the fitted sites had no more
    variant_share: float = 0  # a further share of the widest spread, for sites that differ alone

    def chance_of(self, scores: Floats, depths: Floats, alone: Bools | bool = False) -> Floats:
        """The share of a sample's sites that would be unchanged, and yet as far out as each of these."""
        # A shallow fit cannot see differences that only deep sites show, so further reads earn nothing.
        sampling = np.maximum(depths / self.vouched_depth, 1)

        def tails(spread: float) -> Floats:
            return 2 * special.ndtr(-np.abs(scores) / np.sqrt(sampling + spread**2 * depths))

        chances = np.where(alone, self.variant_share * tails(_NOISE_SPREADS[-1]), 0)
        for share, spread in zip(self.shares, _NOISE_SPREADS, strict=True):
            chances += share * tails(spread)
        return chances

    def scaled_to(self, bins: pl.DataFrame) -> "Variation":
        """To the share of a sample's sites that are unchanged, judged as Storey (2002) does, from its small scores."""
        scores, depths, sites = _unbinned(bins)
        limit = np.sinh((_SMALL_SCORE_BINS + 0.5) * _SCORE_BIN)
        expected = sites @ (1 - self.chance_of(np.full(len(sites), limit), depths))
        unchanged = (sites[np.abs(scores) < limit].sum() + 1) / (expected + 1)
        return replace(self, shares=self.shares * min(unchanged, 1))


def in_quiet_stretch(changes: Floats) -> Bools:
    """For sites in order: whether the level has hardly changed, on average, at the few before and the few after."""
    # The very next site is passed over, since it may be the same CpG's other cytosine, and share a variant.
    reach = _NEIGHBOURS + 1
    means = np.convolve(np.pad(changes, reach), np.ones(_NEIGHBOURS) / _NEIGHBOURS, "valid")
    quiet = np.abs(means) < _QUIET_CHANGE
    return quiet[: len(changes)] & quiet[reach + 2 :]


def binned(scores: Floats, depths: Floats, quiet: Bools) -> pl.DataFrame:
    """The sites counted by score, depth and kind of stretch, which is all that a fit needs."""
    bins = {"score": np.rint(np.arcsinh(scores) / _SCORE_BIN), "depth": np.rint(np.log(depths) / _DEPTH_BIN)}
    sites = pl.DataFrame(bins).cast(pl.Int32).with_columns(quiet=quiet)
    return sites.group_by(pl.all()).agg(sites=pl.len().cast(pl.Int64))


def variation_of_controls(bins: Sequence[pl.DataFrame]) -> Variation:
    """All that their sites show is noise."""
    return _fit(pl.concat(bins), with_changes=False)


def variation_within(bins: pl.DataFrame) -> Variation:
    """From one sample, any share of whose sites may have changed.

    Two things tell noise from change. Changes tend to come in stretches, so only sites with quiet neighbours are
    fitted. And noise goes both ways, and is the rarer the larger it is, so further components away from 0 take up
    whatever goes one way only or forms a hump. Where most of the genome has changed, in both directions and by all
    amounts, neither helps. The variance is then more than individuals show, and only slight differences count as noise.
    """
    quiet = bins.filter("quiet")
    quiet_share = int(quiet["sites"].sum()) / max(int(bins["sites"].sum()), 1)
    fitted = quiet if quiet_share >= _QUIET_ENOUGH_TO_FIT else bins
    variation = _fit(fitted, with_changes=True)
    if quiet_share < _QUIET_IF_LITTLE_CHANGED and variation.shares @ _NOISE_SPREADS**2 > _MOST_VARIANCE:
        variation = _fit(fitted, with_changes=True, widest=_SLIGHT_SPREAD)
    return replace(variation, variant_share=_VARIANT_SHARE)


def _unbinned(bins: pl.DataFrame) -> tuple[Floats, Floats, Ints]:
    """Each bin's score, depth and number of sites, in order of depth."""
    bins = bins.group_by("depth", "score").agg(pl.sum("sites")).sort("depth", "score")
    scores, depths, sites = (bins[name].to_numpy() for name in ("score", "depth", "sites"))
    return np.sinh(scores * _SCORE_BIN), np.exp(depths * _DEPTH_BIN), sites


def _fit(bins: pl.DataFrame, *, with_changes: bool, widest: float = np.inf) -> Variation:
    scores, depths, sites = _unbinned(bins)

    def densities(centres: Floats | float, spreads: Floats | float) -> Floats:
        """A row for each normal distribution of true differences."""
        variances = 1 + np.outer(np.square(spreads), depths)
        return np.exp(-((scores - np.outer(centres, np.sqrt(depths))) ** 2) / variances / 2) / np.sqrt(variances)

    spreads = _NOISE_SPREADS[widest >= _NOISE_SPREADS]
    likelihoods = densities(0, spreads)
    if with_changes:
        likelihoods = np.vstack([likelihoods, _CHANGE_DISCOUNT * densities(_CHANGE_SIZES, _CHANGE_SPREAD)])
    expected = np.ones(len(likelihoods))  # the sites of each component
    for _ in range(_EM_STEPS):
        expected *= likelihoods @ (sites / (expected @ likelihoods))
    # One more site for every spread, since a kind of noise that was not seen may still occur.
    noise = np.ones(len(_NOISE_SPREADS))
    noise[: len(spreads)] += expected[: len(spreads)]
    vouched = depths[np.searchsorted(np.cumsum(sites), _VOUCHED_SHARE * sites.sum())] if len(sites) else np.inf
    return Variation(noise / (sites.sum() + len(noise)), float(vouched))
