"""The tables that describe analysed samples. The first five keep the columns of Notos' KDEanalysis."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from cpgkit.core.arrays import Columns
from cpgkit.oe.cleaning import CAP, IQR_FACTORS, quantiles
from cpgkit.oe.kde import Analysis, Failure
from cpgkit.oe.options import KdeOptions

Row = Sequence[Any]
FAILED = "failed"
_TOO_CLOSE = "Modes too close"


class TableKind(NamedTuple):
    columns: list[str]  # the first holds the sample's name; ``Problem`` or ``reason`` holds a failure's cause
    rows: Callable[[Analysis, KdeOptions], Iterable[Row]]

    def build(self, results: Sequence[Analysis | Failure], options: KdeOptions) -> Columns:
        rows: list[dict[str, Any]] = []
        for result in results:
            if isinstance(result, Analysis):
                rows += (dict(zip_longest(self.columns, [result.name, *row])) for row in self.rows(result, options))
            elif {"Problem", "reason"} & set(self.columns):
                cause = str(result.error)
                rows.append({self.columns[0]: result.name, "Problem": cause, "reason": cause, "call": FAILED})
        return {column: [row.get(column) for row in rows] for column in self.columns}


def _padded(values: Iterable[Any], length: int) -> list[Any]:
    return [*values, *[None] * length][:length]


def _skewness(result: Analysis) -> float:
    deviations = result.cleaning.clean - result.cleaning.clean.mean()
    squares = deviations * deviations
    return float((squares * deviations).mean() / squares.mean() ** 1.5)


def _cutoffs(result: Analysis, _: KdeOptions) -> Iterator[Row]:
    cleaning = result.cleaning
    sizes = len(cleaning.raw), len(cleaning.nonzero), len(cleaning.clean)
    used = f"limited to {cleaning.factor} * iqr" if cleaning.limited else f"{cleaning.factor}iqr"
    yield [(sizes[0] - sizes[1]) / sizes[0], *cleaning.outside.values(), used, *sizes, cleaning.missing]


def _statistics(result: Analysis, options: KdeOptions) -> Iterator[Row]:
    values, peaks = result.cleaning.clean, result.peaks
    q05, q10, q25, median, q75, q90, q95 = quantiles(values, [0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95])
    mean, sd = values.mean(), values.std(ddof=1)
    highest = peaks.positions[np.argmax(peaks.heights)]
    close = int(peaks.too_close(options.min_dist).sum())
    yield [
        *(int((peaks.masses >= least).sum()) for least in (-1, 0.05, 0.1)),
        _skewness(result),
        (mean - highest) / sd,
        (mean - median) / sd,
        (q75 + q25 - 2 * median) / (q75 - q25) if q75 > q25 else None,
        (q75 + q25) / 2 - highest,
        (q90 + q10) / 2 - highest,
        *_padded(np.column_stack((peaks.positions, peaks.masses)).ravel().tolist(), 20),
        _TOO_CLOSE if close else None,
        close or None,
        len(result.modes.positions),
        sd,
        q90 - q10,
        q95 - q05,
        len(values),
    ]


def _bootstrap(result: Analysis, _: KdeOptions) -> Iterator[Row]:
    if found := result.bootstrap:
        same, more, fewer, excluded = (
            100 * count / found.resamples for count in (found.same, found.more, found.fewer, found.excluded_by_mass)
        )
        yield [len(result.modes.positions), same, more, fewer, found.same, excluded, found.warning]


def _summary(result: Analysis, options: KdeOptions) -> Iterator[Row]:
    positions = result.peaks.positions.tolist()
    warning = _TOO_CLOSE if result.peaks.too_close(options.min_dist).any() else None
    yield [len(positions), _skewness(result), result.cleaning.clean.std(ddof=1), warning, *_padded(positions, 9)]


def _valleys(result: Analysis, _: KdeOptions) -> Iterator[Row]:
    valleys = zip(result.peaks.valleys[:-1].tolist(), result.peaks.valley_heights[:-1].tolist(), strict=True)
    return ([number, *valley] for number, valley in enumerate(valleys, 1))


def _modes(result: Analysis, _: KdeOptions) -> Iterator[Row]:
    for mode, peak in enumerate(result.peak_of_mode):
        interval = result.bootstrap.intervals[peak] if result.bootstrap else (np.nan, np.nan)
        yield [result.modes.positions[mode], result.modes.masses[mode], *interval, result.call.classes[mode]]


def _methylation(result: Analysis, _: KdeOptions) -> Iterator[Row]:
    call = result.call
    yield [len(result.cleaning.clean), len(result.modes.positions), call.call, call.paper_call, call.reason]


def _mode_counts(result: Analysis, _: KdeOptions) -> Iterator[Row]:
    if result.mixtures and result.silverman:
        criteria = ("aic", "bic", "icl")
        chosen = [min(result.mixtures, key=lambda fit: getattr(fit, name)).components for name in criteria]
        pair = min((fit for fit in result.mixtures if fit.components == 2), key=lambda fit: fit.bic, default=None)
        parameters = np.column_stack((pair.weights, pair.means, pair.sds)).ravel().tolist() if pair else []
        yield [result.silverman.modes, *chosen, len(result.modes.positions), *parameters]


def _mixtures(result: Analysis, _: KdeOptions) -> Iterator[Row]:
    for fit in result.mixtures or []:
        variances = "equal" if fit.equal_variances else "unequal"
        yield [fit.components, variances, fit.log_likelihood, fit.aic, fit.bic, fit.icl]


def sequence_classes(result: Analysis) -> Columns:
    """Each sequence, in the merged mode whose valleys enclose it. Zeros and outliers join the outermost modes."""
    values, modes, kept = result.sample.values, result.modes, result.cleaning.clean
    mode = np.where(np.isnan(values), -1, np.searchsorted(modes.valleys[:-1], values))
    capped = np.minimum(values, CAP)
    return {
        "sample": [result.name] * len(values),
        "name": result.sample.sequences or [str(number) for number in range(1, len(values) + 1)],
        "ratio": values,
        "mode": np.append(modes.positions, np.nan)[mode],
        "class": np.array([*result.call.classes, None], object)[mode].tolist(),
        "in_density": (capped >= kept[0]) & (capped <= kept[-1]),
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
    "methylation": TableKind(["sample", "n", "modes", "call", "paper_call", "reason"], _methylation),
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
