"""The whole analysis of one sample of ratios."""

from dataclasses import dataclass

import numpy as np

from cpgkit.core import ledger
from cpgkit.core.arrays import Bools, Floats, Ints
from cpgkit.core.errors import DataError
from cpgkit.core.ratio_sample import Sample
from cpgkit.oe import call as calling
from cpgkit.oe.bootstrap import Bootstrap, bootstrap_modes
from cpgkit.oe.call import CODONS, INCONCLUSIVE, MIN_RELIABLE_VALUES, RATIOS, Call, Verdict
from cpgkit.oe.classes import ClassRule, class_rule
from cpgkit.oe.cleaning import MIN_VALUES, Cleaning, clean
from cpgkit.oe.copies import find_copies
from cpgkit.oe.density import Curve, density_curve, rounding_step
from cpgkit.oe.mixtures import Mixture, fit_mixtures
from cpgkit.oe.modes import Modes, find_modes, merge_close
from cpgkit.oe.options import KdeOptions
from cpgkit.oe.scale import doubt_about_values
from cpgkit.oe.silverman import SilvermanResult, silverman_modes
from cpgkit.oe.spread import CodonEvidence, codon_evidence


@dataclass(frozen=True)
class Analysis:
    sample: Sample
    copies: Bools | None  # the sequences that are near-identical to another, where that was checked
    cleaning: Cleaning
    curve: Curve
    peaks: Modes
    modes: Modes  # the peaks, with close ones merged
    peak_of_mode: Ints
    codons: CodonEvidence | None
    call: Call
    classes: ClassRule | None
    bootstrap: Bootstrap | None
    control: Curve | None
    mixtures: list[Mixture] | None
    silverman: SilvermanResult | None

    @property
    def name(self) -> str:
        return self.sample.name


@dataclass(frozen=True)
class Failure:
    name: str
    error: DataError


def analyse(sample: Sample, options: KdeOptions) -> Analysis:
    copies = None if options.keep_copies else _copies(sample)
    distinct = slice(None) if copies is None else ~copies
    cleaning = clean(sample.values[distinct], options.frac_outl)
    values = cleaning.clean
    curve = density_curve(values, options.band_width)
    peaks = _peaks(curve, options)
    modes, peak_of_mode = merge_close(peaks, options.min_dist)
    codons = None if sample.codons is None else codon_evidence(sample.codons[:, distinct])
    call = _call(sample, cleaning, modes, codons, options)
    control = None if sample.shuffled is None else clean(sample.shuffled[distinct], options.frac_outl)
    analysis = Analysis(
        sample=sample.without_evidence(),
        copies=copies,
        cleaning=cleaning,
        curve=curve,
        peaks=peaks,
        modes=modes,
        peak_of_mode=peak_of_mode,
        codons=codons,
        call=call,
        classes=class_rule(values, call.call if call.paper_call else None, options),
        bootstrap=bootstrap_modes(values, curve.bandwidth, peaks, options) if options.bootstrap else None,
        control=density_curve(control.clean, options.band_width) if control else None,
        mixtures=fit_mixtures(values) if options.mode_counts else None,
        silverman=silverman_modes(values, options.seed) if options.mode_counts else None,
    )
    _note(analysis, options)
    return analysis


def _copies(sample: Sample) -> Bools | None:
    if sample.fingerprints is None:
        return None
    copies = find_copies(sample.fingerprints, np.ones(len(sample.values)) if sample.lengths is None else sample.lengths)
    if copies.any() and (distinct := np.count_nonzero(~copies)) < MIN_VALUES:
        raise DataError(f"only {distinct} of the {len(copies):,} sequences are distinct. Give those of more genes.")
    return copies


def _peaks(curve: Curve, options: KdeOptions) -> Modes:
    return find_modes(curve.grid, curve.density[np.newaxis], options.mode_mass).row(0)


def _call(sample: Sample, cleaning: Cleaning, modes: Modes, codons: CodonEvidence | None, options: KdeOptions) -> Call:
    if sample.label and (obstacle := sample.label.obstacle):
        return Call(None, None, None, obstacle)
    if doubt := doubt_about_values(cleaning.nonzero, sample.label, sample.column):
        return Call(INCONCLUSIVE, None, RATIOS, doubt)
    if codons:
        basis, verdict = CODONS, calling.by_codons(codons, modes, cleaning.nonzero, options.mode_cutoff)
    else:
        verdict = calling.by_ratios(modes, cleaning.nonzero, options.mode_cutoff)
        basis, verdict = RATIOS, _unless_from_repeats(verdict, cleaning.clean, options)
    return Call(verdict.call, calling.paper_call(modes, options.mode_cutoff), basis, verdict.reason)


def _unless_from_repeats(verdict: Verdict, ordered: Floats, options: KdeOptions) -> Verdict:
    """Values that repeat exactly, and not by rounding, are copies of one sequence. No call may rest on those."""
    once = ordered[np.diff(ordered, prepend=-1) > 0]
    if verdict.call == INCONCLUSIVE or len(once) > 0.9 * len(ordered):
        return verdict
    if rounding_step(once) * len(ordered) > 0.05 * (ordered[-1] - ordered[0]):  # so dense that ties are expected
        return verdict
    modes, _ = merge_close(_peaks(density_curve(once, options.band_width), options), options.min_dist)
    without = calling.by_ratios(modes, once, options.mode_cutoff)
    if without.call == verdict.call:
        return verdict
    return Verdict(INCONCLUSIVE, f"{len(ordered) - len(once):,} values repeat another; without them, {without.reason}")


def _note(analysis: Analysis, options: KdeOptions) -> None:
    name, cleaning, rule = analysis.name, analysis.cleaning, analysis.classes
    raw, nonzero, used = len(cleaning.raw), len(cleaning.nonzero), len(cleaning.clean)
    ledger.read(name, used, "values")
    if analysis.copies is not None:
        ledger.left_out(name, int(analysis.copies.sum()), "sequences that are near-identical to a longer one")
    for reason, count in (("missing", cleaning.missing), ("zero", raw - nonzero), ("outlying", nonzero - used)):
        ledger.left_out(name, count, f"{reason} values")
    if analysis.curve.widened:
        ledger.assumed(name, f"the values are rounded, so the bandwidth is widened to {analysis.curve.bandwidth:.3g}")
    if used < MIN_RELIABLE_VALUES and not options.no_warning_few_seqs:
        ledger.warn(name, f"the modes of fewer than {MIN_RELIABLE_VALUES} values are unreliable")
    if options.classes and rule:
        low = f"genes below {rule.cutoff:.3g} are low" if rule.cutoff else "no gene is low"
        ledger.assumed(name, f"{low} ({rule.origin})")
    elif options.classes:
        ledger.warn(name, "no gene has a class, since the ratios show no two groups. Give --cutoff to set one")
