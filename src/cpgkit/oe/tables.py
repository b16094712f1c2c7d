"""The tables that describe analysed samples. The first five keep the columns of Notos' KDEanalysis."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from cpgkit.core.arrays import Columns
from cpgkit.oe.cleaning import CAP, IQR_FACTORS, quantiles
from cpgkit.oe.kde import Analysis, Failure
from cpgkit.oe.options import KdeOptions

Row = dict[str, Any]  # by column; whatever it lacks is missing
FAILED = "failed"
_TOO_CLOSE = "Modes too close"


class TableKind(NamedTuple):
    columns: list[str]  # the first holds the sample's name; ``Problem`` or ``reason`` holds a failure's cause
    rows: Callable[[Analysis, KdeOptions], Iterable[Row]]

    def build(self, results: Sequence[Analysis | Failure], options: KdeOptions) -> Columns:
        rows: list[dict[str, Any]] = []
        for result in results:
            if isinstance(result, Analysis):
                rows += ({self.columns[0]: result.name, **row} for row in self.rows(result, options))
            elif {"Problem", "reason"} & set(self.columns):
                cause = str(result.error)
                rows.append({self.columns[0]: result.name, "Problem": cause, "reason": cause, "call": FAILED})
        return {column: [row.get(column) for row in rows] for column in self.columns}


def _numbered(stem: str, values: Iterable[float]) -> Row:
    return {f"{stem}{number}": float(value) for number, value in enumerate(values, 1)}


def _skewness(result: Analysis) -> float:
    deviations = result.cleaning.clean - result.cleaning.clean.mean()
    squares = deviations * deviations
    return float((squares * deviations).mean() / squares.mean() ** 1.5)


def _cutoffs(result: Analysis, _: KdeOptions) -> Iterator[Row]:
    cleaning = result.cleaning
    yield {
        "prop.zero": (len(cleaning.raw) - len(cleaning.nonzero)) / len(cleaning.raw),
        **{f"prop.out.{factor}iqr": share for factor, share in cleaning.outside.items()},
        "used": f"limited to {cleaning.factor} * iqr" if cleaning.limited else f"{cleaning.factor}iqr",
        "no.obs.raw": len(cleaning.raw),
        "no.obs.nozero": len(cleaning.nonzero),
        "no.obs.clean": len(cleaning.clean),
        "no.obs.missing": cleaning.missing,
    }


def _statistics(result: Analysis, options: KdeOptions) -> Iterator[Row]:
    values, peaks = result.cleaning.clean, result.peaks
    q05, q10, q25, median, q75, q90, q95 = quantiles(values, [0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95])
    mean, sd = values.mean(), values.std(ddof=1)
    highest = peaks.positions[np.argmax(peaks.heights)]
    close = int(peaks.too_close(options.min_dist).sum())
    yield {
        "Number of modes": len(peaks.positions),
        "Number of modes (5% excluded)": int((peaks.masses >= 0.05).sum()),
        "Number of modes (10% excluded)": int((peaks.masses >= 0.1).sum()),
        "Skewness": _skewness(result),
        "Mode skewness": (mean - highest) / sd,
        "Nonparametric skewness": (mean - median) / sd,
        "Q50 skewness": (q75 + q25 - 2 * median) / (q75 - q25) if q75 > q25 else None,
        "Absolute Q50 mode skewness": (q75 + q25) / 2 - highest,
        "Absolute Q80 mode skewness": (q90 + q10) / 2 - highest,
        **_numbered("Peak ", peaks.positions),
        **_numbered("Probability Mass ", peaks.masses),
        "Warning close modes": _TOO_CLOSE if close else None,
        "Number close modes": close or None,
        "Modes (close modes excluded)": len(result.modes.positions),
        "SD": sd,
        "IQR 80": q90 - q10,
        "IQR 90": q95 - q05,
        "Total number of sequences": len(values),
    }


def _bootstrap(result: Analysis, _: KdeOptions) -> Iterator[Row]:
    if found := result.bootstrap:
        yield {
            "Number of modes (NM)": len(result.modes.positions),
            "% of samples with same NM": 100 * found.same / found.resamples,
            "% of samples with more NM": 100 * found.more / found.resamples,
            "% of samples with less NM": 100 * found.fewer / found.resamples,
            "no. of samples with same NM": found.same,
            "% BS samples excluded by prob. mass crit.": 100 * found.excluded_by_mass / found.resamples,
            "Warning CI": found.warning,
        }


def _summary(result: Analysis, options: KdeOptions) -> Iterator[Row]:
    yield {
        "Modes": len(result.peaks.positions),
        "Skewness": _skewness(result),
        "SD": result.cleaning.clean.std(ddof=1),
        _TOO_CLOSE: _TOO_CLOSE if result.peaks.too_close(options.min_dist).any() else None,
        **_numbered("Peak", result.peaks.positions),
    }


def _valleys(result: Analysis, _: KdeOptions) -> Iterator[Row]:
    peaks = result.peaks
    for place in range(len(peaks.positions) - 1):
        yield {"Valley": place + 1, "Position": peaks.valleys[place], "Density": peaks.valley_heights[place]}


def _modes(result: Analysis, options: KdeOptions) -> Iterator[Row]:
    for position, mass, peak in zip(result.modes.positions, result.modes.masses, result.peak_of_mode, strict=True):
        low, high = result.bootstrap.intervals[peak] if result.bootstrap else (np.nan, np.nan)
        row = {"position": position, "mass": mass, "ci_low": low, "ci_high": high}
        if result.call.paper_call:
            row["class"] = "low" if position < options.mode_cutoff else "high"
        yield row


def _methylation(result: Analysis, _: KdeOptions) -> Iterator[Row]:
    spread = result.codons.spread if result.codons else None
    yield {
        "n": len(result.cleaning.clean),
        "modes": len(result.modes.positions),
        "call": result.call.call,
        "paper_call": result.call.paper_call,
        "reason": result.call.reason,
        "basis": result.call.basis,
        "codon_spread": spread.value if spread else np.nan,
        "spread_low": spread.low if spread else np.nan,
        "spread_high": spread.high if spread else np.nan,
        "control_spread": spread.control if spread else np.nan,
        "coding_genes": result.codons.genes if result.codons else None,
        "copies": None if result.copies is None else int(result.copies.sum()),
        "gene_cutoff": result.classes.cutoff if result.classes and result.classes.cutoff else np.nan,
    }


def _mode_counts(result: Analysis, _: KdeOptions) -> Iterator[Row]:
    if result.mixtures and result.silverman:
        row: Row = {"Silverman": result.silverman.modes, "KDE": len(result.modes.positions)}
        for criterion in ("aic", "bic", "icl"):
            row[criterion.upper()] = min(result.mixtures, key=attrgetter(criterion)).components
        if pair := min((fit for fit in result.mixtures if fit.components == 2), key=attrgetter("bic"), default=None):
            row |= _numbered("weight", pair.weights) | _numbered("mean", pair.means) | _numbered("sd", pair.sds)
        yield row


def _mixtures(result: Analysis, _: KdeOptions) -> Iterator[Row]:
    for fit in result.mixtures or []:
        yield {
            "components": fit.components,
            "variances": "equal" if fit.equal_variances else "unequal",
            "log_likelihood": fit.log_likelihood,
            "AIC": fit.aic,
            "BIC": fit.bic,
            "ICL": fit.icl,
        }


def sequence_classes(result: Analysis) -> Columns:
    """Every sequence, with zeros, outliers and copies. ``mode`` is the merged one whose valleys enclose it."""
    values, modes, kept, rule = result.sample.values, result.modes, result.cleaning.clean, result.classes
    missing, capped = np.isnan(values), np.minimum(values, CAP)
    in_density = (capped >= kept[0]) & (capped <= kept[-1])
    classes = np.full(len(values), None)
    if rule:
        classes[~missing] = np.where(values[~missing] < rule.cutoff, "low", "high")
    return {
        "sample": [result.name] * len(values),
        "name": result.sample.sequences or [str(number) for number in range(1, len(values) + 1)],
        "ratio": values,
        "mode": np.where(missing, np.nan, modes.positions[np.searchsorted(modes.valleys[:-1], values)]),
        "class": classes.tolist(),
        "in_density": in_density if result.copies is None else in_density & ~result.copies,
        "probability": rule.probabilities(values, result.sample.lengths) if rule else np.full(len(values), np.nan),
    }


TABLES = {
    "cutoffs": TableKind(
        [
            *("Name", "prop.zero", *(f"prop.out.{factor}iqr" for factor in IQR_FACTORS), "used"),
            *("no.obs.raw", "no.obs.nozero", "no.obs.clean", "no.obs.missing", "Problem"),
        ],
        _cutoffs,
    ),
    "statistics": TableKind(
        [
            *("Name", "Number of modes", "Number of modes (5% excluded)", "Number of modes (10% excluded)"),
            *("Skewness", "Mode skewness", "Nonparametric skewness", "Q50 skewness"),
            *("Absolute Q50 mode skewness", "Absolute Q80 mode skewness"),
            *(f"{kind} {number}" for number in range(1, 11) for kind in ("Peak", "Probability Mass")),
            *("Warning close modes", "Number close modes", "Modes (close modes excluded)"),
            *("SD", "IQR 80", "IQR 90", "Total number of sequences", "Problem"),
        ],
        _statistics,
    ),
    "bootstrap": TableKind(
        [
            *("Name", "Number of modes (NM)", *(f"% of samples with {kind} NM" for kind in ("same", "more", "less"))),
            *("no. of samples with same NM", "% BS samples excluded by prob. mass crit.", "Warning CI", "Problem"),
        ],
        _bootstrap,
    ),
    "summary": TableKind(
        ["Name", "Modes", "Skewness", "SD", _TOO_CLOSE, *(f"Peak{number}" for number in range(1, 10)), "Problem"],
        _summary,
    ),
    "valleys": TableKind(["Name", "Valley", "Position", "Density"], _valleys),
    "modes": TableKind(["sample", "position", "mass", "ci_low", "ci_high", "class"], _modes),
    "methylation": TableKind(
        [
            *("sample", "n", "modes", "call", "paper_call", "reason", "basis"),
            *("codon_spread", "spread_low", "spread_high", "control_spread", "coding_genes", "copies", "gene_cutoff"),
        ],
        _methylation,
    ),
    "mode_counts": TableKind(
        [
            *("sample", "Silverman", "AIC", "BIC", "ICL", "KDE"),
            *(f"{parameter}{number}" for number in (1, 2) for parameter in ("weight", "mean", "sd")),
            "Problem",
        ],
        _mode_counts,
    ),
    "mixtures": TableKind(["sample", "components", "variances", "log_likelihood", "AIC", "BIC", "ICL"], _mixtures),
}
