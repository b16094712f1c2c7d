"""Compare the two sides of a boundary, in one sample or between two conditions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, cast, overload

import numpy as np

from cpgkit.api.inputs import Data, Samples, as_source, is_given, is_path, listed, name_of
from cpgkit.api.result import FigureFile, OtherFile, Product, Result, TableFile, tool
from cpgkit.boundary import tables
from cpgkit.boundary.comparison import Comparison, compare_sides, note_counts
from cpgkit.boundary.conclusion import conclude, conclude_contrast
from cpgkit.boundary.contrast import Contrast, contrast_groups
from cpgkit.boundary.names import GROUPS, Names, group_names, one_line
from cpgkit.boundary.options import CompareOptions
from cpgkit.core.arrays import Columns
from cpgkit.core.errors import UsageError, blaming
from cpgkit.io.stored.deeptools import write_boundaries
from cpgkit.io.stored.matrix_reader import MatrixReading, matrix_from_frame, read_matrix
from cpgkit.io.stored.matrix_writer import levels_frame, write_completed
from cpgkit.io.text.names import distinct_names
from cpgkit.io.text.streams import describe
from cpgkit.methylome.region_matrix import Matrix

if TYPE_CHECKING:
    import pandas as pd

    from cpgkit.plots.drawing import Drawing


@dataclass(frozen=True)
class _Concluded(Result):
    """What the results for one sample and for two groups share. The tables are those that the command writes."""

    command = "compare"
    conclusion: str
    names: Names

    @property
    def answer(self) -> str:
        return self.conclusion

    @property
    def summary(self) -> "pd.DataFrame":
        """The naive, permuted, paired and COMPARE steps of each sample."""
        return self.table("summary")

    @property
    def profile(self) -> "pd.DataFrame":
        """The mean level at each position, by each method."""
        return self.table("profile")

    def _conclusion_file(self) -> OtherFile:
        return OtherFile("conclusion.txt", lambda to: to.write(f"{self.conclusion}\n".encode(errors="replace")))


@dataclass(frozen=True)
class CompareResult(_Concluded):
    comparison: Comparison

    def products(self) -> dict[str, Product]:
        matrix, tendencies = self.comparison.matrix, self.comparison.tendencies
        return {
            **{kind: TableFile(f"{kind}.tsv", partial(self._blocks, kind)) for kind in tables.TABLES},
            "conclusion": self._conclusion_file(),
            "completed": OtherFile(None, lambda to: write_completed(matrix.positions, tendencies(), to)),
            "completed_deeptools": OtherFile(None, lambda to: write_boundaries(matrix, tendencies(), to), "gz"),
            "compare": FigureFile("compare", self._draw),
        }

    @property
    def shape(self) -> "pd.DataFrame":
        """The change along each flank, and the jump at the boundary itself."""
        return self.table("shape")

    @property
    def sides(self) -> "pd.DataFrame":
        """M, R and C, and counts, for each side."""
        return self.table("sides")

    @property
    def cross_validation(self) -> "pd.DataFrame":
        """How well hidden levels were inferred."""
        return self.table("cross_validation")

    @property
    def regions(self) -> "pd.DataFrame":
        """Each region's two means."""
        return self.table("regions")

    @property
    def completed(self) -> "pd.DataFrame":
        """Every cell's methylation tendency, by region and position."""
        return levels_frame(self.comparison.matrix, np.vstack([block for _, block in self.comparison.tendencies()]))

    def _blocks(self, kind: str) -> list[Columns]:
        return [tables.TABLES[kind](self.comparison, self.names)]

    def _draw(self) -> "Drawing":
        from cpgkit.plots.boundary import comparison_figure

        return comparison_figure(self.comparison, self.names)


@dataclass(frozen=True)
class ContrastResult(_Concluded):
    found: Contrast
    groups: tuple[str, str]

    def products(self) -> dict[str, Product]:
        parts = self.found, self.names, self.groups
        return {
            "contrast": TableFile("contrast.tsv", lambda: [tables.differences(*parts)]),
            "summary": TableFile("summary.tsv", partial(tables.summaries, *parts)),
            "profile": TableFile("profile.tsv", partial(tables.profiles, *parts)),
            "conclusion": self._conclusion_file(),
            "compare": FigureFile("compare", self._draw),
        }

    @property
    def contrast(self) -> "pd.DataFrame":
        """Each method's step in both groups, and the test of their difference."""
        return self.table("contrast")

    def _draw(self) -> "Drawing":
        from cpgkit.plots.contrast import contrast_figure

        return contrast_figure(self.found, self.names, self.groups)


@overload
def compare(
    matrix: Data, options: CompareOptions | None = None, *, name: str | None = None, threads: int | None = None
) -> CompareResult: ...


@overload
def compare(
    *,
    control: Samples,
    treatment: Samples,
    options: CompareOptions | None = None,
    names: Sequence[str] | None = None,
    threads: int | None = None,
) -> ContrastResult: ...


@tool
def compare(
    matrix: "Data | None" = None,
    options: CompareOptions | None = None,
    *,
    name: str | None = None,
    control: "Samples | None" = None,
    treatment: "Samples | None" = None,
    names: Sequence[str] | None = None,
    threads: int | None = None,
) -> CompareResult | ContrastResult:
    """The step in methylation across a boundary, with and without correction for unevenly missing sites.

    matrix: ours or deepTools', or a frame of regions by positions with NaN for missing.
    options: see ``CompareOptions``.
    name: the sample's; by default the one that the matrix carries, or else its file's.
    control, treatment: in place of ``matrix``, one for each sample of two groups, to test whether their steps differ.
    names: of those samples, the controls first; by default a mapping's keys, or as for ``name``.
    threads: the cores to use; by default those at hand, up to four.
    """
    options = options or CompareOptions()
    if matrix is not None and not is_given(control) and not is_given(treatment):
        return _compare_one(matrix, options, name, threads)
    if matrix is None and is_given(control) and is_given(treatment):
        return _compare_groups((control, treatment), options, names, threads)
    raise UsageError(
        "compare takes either one matrix, or two groups of them. Give the groups as --control and --treatment."
    )


def _compare_one(data: Data, options: CompareOptions, name: str | None, threads: int | None) -> CompareResult:
    matrix = _read(data, "the matrix", options, threads)
    sample = one_line(name) or matrix.labels.sample or name_of(data)
    matrix = replace(matrix, labels=matrix.labels._replace(sample=sample))
    with blaming(describe(cast(str, data)) if is_path(data) else None):
        comparison = compare_sides(matrix, options, threads)
    note_counts(comparison)
    names = Names.of(matrix.labels, options)
    return CompareResult(conclude(comparison, names), names, comparison)


def _compare_groups(
    groups: Sequence[Any], options: CompareOptions, given: Sequence[str] | None, threads: int | None
) -> ContrastResult:
    control, treatment = (_members(group, stem) for group, stem in zip(groups, GROUPS, strict=True))
    members = [*control, *treatment]
    if given and len(given) != len(members):
        raise UsageError(f"there are {len(given)} sample name(s) for {len(members)} matrices. Give one for each.")
    matrices = [_read(member.data, member.key or member.number, options, threads) for member in members]
    samples = list(zip(distinct_names(given or _sample_names(members, matrices)), matrices, strict=True))
    found = contrast_groups(dict(samples[: len(control)]), dict(samples[len(control) :]), options, threads)
    names, labels = Names.of(found.labels, options), group_names(found.groups, options)
    return ContrastResult(conclude_contrast(found, names, labels), names, found, labels)


class _Member(NamedTuple):
    data: Data
    key: str | None  # in a mapping
    number: str  # as in control2


def _members(group: Any, stem: str) -> list[_Member]:
    group = group.tables if isinstance(group, Result) else group  # a matrix for each sample
    keys = list(map(str, group)) if isinstance(group, Mapping) else None
    return [_Member(data, keys[at] if keys else None, f"{stem}{at + 1}") for at, data in enumerate(listed(group))]


def _sample_names(members: Sequence[_Member], matrices: Sequence[Matrix]) -> list[str]:
    """The names that the matrices carry, or else their files', or else numbers: the first that tell them apart."""
    of_files = [member.key or name_of(member.data) or member.number for member in members]
    carried = [
        member.key or matrix.labels.sample or name
        for member, matrix, name in zip(members, matrices, of_files, strict=True)
    ]
    numbers = [member.number for member in members]
    return next(names for names in (carried, of_files, numbers) if len(set(names)) == len(names))


def _read(data: Data, label: str, options: CompareOptions, threads: int | None) -> Matrix:
    """``label`` is what messages call data that has no path."""
    reading = MatrixReading(options.boundary, options.percent, options.sample, options.group, options.zeros_are_levels)
    if hasattr(data, "set_index"):  # a pandas frame, whose columns are numbers
        return matrix_from_frame(cast("pd.DataFrame", data), reading)
    return read_matrix(as_source(data, label), reading, threads)
