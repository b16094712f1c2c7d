"""The whole analysis of one sample of ratios."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from cpgkit.core.arrays import Floats, Ints
from cpgkit.core.errors import DataError
from cpgkit.core.ratio_sample import Sample
from cpgkit.oe.bootstrap import Bootstrap, bootstrap_modes
from cpgkit.oe.call import Call, call_methylation
from cpgkit.oe.cleaning import Cleaning, clean
from cpgkit.oe.density import bin_values, scott_bandwidth, smooth
from cpgkit.oe.modes import Modes, find_modes, merge_close
from cpgkit.oe.options import KdeOptions

if TYPE_CHECKING:
    from cpgkit.oe.mixtures import Mixture
    from cpgkit.oe.silverman import SilvermanResult


@dataclass(frozen=True)
class Curve:
    grid: Floats
    density: Floats
    bandwidth: float


@dataclass(frozen=True)
class Analysis:
    sample: Sample
    cleaning: Cleaning
    curve: Curve
    peaks: Modes
    modes: Modes  # the peaks, with close ones merged
    peak_of_mode: Ints
    call: Call
    bootstrap: Bootstrap | None
    control: Curve | None
    mixtures: "list[Mixture] | None"
    silverman: "SilvermanResult | None"

    @property
    def name(self) -> str:
        return self.sample.name


@dataclass(frozen=True)
class Failure:
    name: str
    error: DataError


def analyse(sample: Sample, options: KdeOptions) -> Analysis:
    cleaning = clean(sample.values, options.frac_outl)
    values = cleaning.clean
    curve = _curve(values, options)
    peaks = find_modes(curve.grid, curve.density[np.newaxis], options.mode_mass).row(0)
    modes, peak_of_mode = merge_close(peaks, options.min_dist)
    mixtures = silverman = None
    if options.mode_counts:
        from cpgkit.oe.mixtures import fit_mixtures
        from cpgkit.oe.silverman import silverman_modes

        mixtures, silverman = fit_mixtures(values), silverman_modes(values, options.seed)
    return Analysis(
        sample=sample,
        cleaning=cleaning,
        curve=curve,
        peaks=peaks,
        modes=modes,
        peak_of_mode=peak_of_mode,
        call=call_methylation(modes, len(values), options.cutoff, sample.label),
        bootstrap=bootstrap_modes(values, curve.bandwidth, peaks, options) if options.bootstrap else None,
        control=None if sample.shuffled is None else _curve(clean(sample.shuffled, options.frac_outl).clean, options),
        mixtures=mixtures,
        silverman=silverman,
    )


def _curve(values: Floats, options: KdeOptions) -> Curve:
    binned = bin_values(values, scott_bandwidth(values, options.band_width))
    return Curve(binned.grid, smooth(binned), binned.bandwidth)
