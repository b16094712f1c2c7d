"""The curves of all samples, contexts and classes of region, and those of groups of samples."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cpgkit.core.arrays import Bools, Columns, Floats, Ints
from cpgkit.core.errors import DataError
from cpgkit.core.parallel import ordered_map
from cpgkit.methylome.store import Methylome, StoredSample
from cpgkit.survey.arithmetic import mean_of_known
from cpgkit.survey.binning import RegionBins, binned_levels
from cpgkit.survey.contexts import in_order, pieces_of
from cpgkit.survey.correction import MeanCurve, mean_curve
from cpgkit.survey.layout import BinLayout

ALL_REGIONS = "all"  # the one class, where none are given
MAX_CLASSES = 50
MAX_CELLS = 500_000_000


class Band(NamedTuple):
    mean: Floats
    low: Floats
    high: Floats


class Line(NamedTuple):
    """What is shown of a sample or group, in one context and class."""

    name: str
    context: str
    region_class: str
    n: Ints
    naive: Band
    corrected: Band


@dataclass(frozen=True)
class SampleProfile:
    name: str
    matrices: dict[str, Floats]  # by context: regions by bins
    curves: dict[tuple[str, str], MeanCurve]  # by context and class


@dataclass(frozen=True)
class Profiles:
    samples: list[SampleProfile]
    groups: Mapping[str, str] | None  # by sample
    classes: Mapping[str, slice]  # each one's regions
    layout: BinLayout
    classed_by_ratio: bool = False  # kde's classes, of which "low" is the methylated one

    @property
    def contexts(self) -> list[str]:
        return in_order(context for sample in self.samples for context in sample.matrices)

    @cached_property
    def series(self) -> dict[str, list[SampleProfile]]:
        """What is compared: the groups with their samples, or else each sample alone."""
        series: dict[str, list[SampleProfile]] = {}
        for sample in self.samples:
            series.setdefault(self.groups[sample.name] if self.groups else sample.name, []).append(sample)
        return series

    @cached_property
    def lines(self) -> list[Line]:
        """One for each of the ``series``, context and class."""
        return [line for name, samples in self.series.items() for line in _lines(name, samples)]

    @cached_property
    def has_sites(self) -> Bools:
        """By region, whether any sample has a site in it or its flanks."""
        matrices = (matrix for sample in self.samples for matrix in sample.matrices.values())
        return np.any([~np.isnan(matrix).all(axis=1) for matrix in matrices], axis=0)

    def class_label(self, region_class: str) -> str:
        return f"{region_class} o/e" if self.classed_by_ratio else region_class

    def measured(self, region_class: str) -> int:
        return int(self.has_sites[self.classes[region_class]].sum())

    def sample_table(self) -> Iterator[Columns]:
        return (self._block("sample", line) for sample in self.samples for line in _lines(sample.name, [sample]))

    def group_table(self) -> Iterator[Columns]:
        return (self._block("group", line) for line in self.lines)

    def mean_matrix(self, samples: Sequence[SampleProfile], context: str) -> Floats | None:
        matrices = [sample.matrices[context] for sample in samples if context in sample.matrices]
        return mean_of_known(matrices) if len(matrices) > 1 else next(iter(matrices), None)

    def _block(self, heading: str, line: Line) -> Columns:
        layout = self.layout
        sizes = [bins.stop - bins.start for bins in layout.parts.values()]
        return {
            heading: [line.name] * layout.bins,
            "context": [line.context] * layout.bins,
            "part": np.repeat(list(layout.parts), sizes).tolist(),
            "bin": np.arange(1, layout.bins + 1),
            "n": line.n,
            "naive": line.naive.mean,
            "corrected": line.corrected.mean,
            "ci_low": line.corrected.low,
            "ci_high": line.corrected.high,
            "naive_ci_low": line.naive.low,
            "naive_ci_high": line.naive.high,
            "position": layout.positions,
            "class": [line.region_class] * layout.bins,
        }


def require_room(regions: int, bins: int, matrices: int) -> None:
    if regions * bins * matrices > MAX_CELLS:
        raise DataError(
            f"{regions:,} regions of {bins:,} bins, in {matrices} samples and contexts, are past the limit of "
            f"{MAX_CELLS:,} cells. Use one --context, fewer --body-bins, a larger --bin-size, or fewer samples."
        )


def profile_samples(
    methylome: Methylome, bins: RegionBins, classes: Mapping[str, slice], min_coverage: int, threads: int | None
) -> tuple[list[SampleProfile], dict[str, DataError]]:
    """Also the samples that have no site in any bin, which are left out."""
    layout, present = bins.layout, bins.present

    def profile(sample: StoredSample) -> SampleProfile:
        needed = min_coverage if sample.has_counts else 1
        matrices = binned_levels(sample.name, pieces_of(methylome, sample), bins, needed)
        curves = {
            (context, name): mean_curve(matrix[rows], present[rows], layout)
            for context, matrix in matrices.items()
            for name, rows in classes.items()
        }
        return SampleProfile(sample.name, matrices, curves)

    found, failures = [], {}
    for sample in ordered_map(profile, methylome.samples, threads):
        if any(curve.n.any() for curve in sample.curves.values()):
            found.append(sample)
        else:
            cause = "no cytosine with enough reads lies in any region or flank. Check the assembly and --min-coverage."
            failures[sample.name] = DataError(cause)
    return found, failures


def _lines(name: str, samples: Sequence[SampleProfile]) -> Iterator[Line]:
    for key in dict.fromkeys(key for sample in samples for key in sample.curves):
        curves = [sample.curves[key] for sample in samples if key in sample.curves]
        naive = _band([curve.naive for curve in curves], [curve.naive_margin for curve in curves])
        corrected = _band([curve.corrected for curve in curves], [curve.margin for curve in curves])
        yield Line(name, *key, np.max([curve.n for curve in curves], axis=0), naive, corrected)


def _band(means: Sequence[Floats], margins: Sequence[Floats]) -> Band:
    """Each sample counts equally. The band spans all their intervals, and so shows how well replicates agree."""
    low, high = np.fmin.reduce(np.subtract(means, margins)), np.fmax.reduce(np.add(means, margins))
    return Band(mean_of_known(means), np.maximum(low, 0), np.minimum(high, 1))
