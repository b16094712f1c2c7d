"""The modes of one or many samples of ratios, and each sample's methylation type."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from cpgkit.api.inputs import Data, Samples, as_source, named_data
from cpgkit.api.result import FigureFile, Product, Result, TableFile, tool
from cpgkit.api.samples import as_numbers, is_bare, report_failures
from cpgkit.core import ledger
from cpgkit.core.arrays import Columns
from cpgkit.core.errors import DataError
from cpgkit.core.parallel import Progress, ordered_map, silently
from cpgkit.core.ratio_sample import Sample
from cpgkit.io.stored.ratios import read_samples
from cpgkit.io.text.names import distinct_names
from cpgkit.oe.call import MIN_RELIABLE_VALUES
from cpgkit.oe.files import FIGURE_FILES, TABLE_FILES
from cpgkit.oe.kde import Analysis, Failure, analyse
from cpgkit.oe.options import KdeOptions
from cpgkit.oe.tables import TABLES, sequence_classes

if TYPE_CHECKING:
    import pandas as pd

    from cpgkit.plots.drawing import Drawing


@dataclass(frozen=True)
class KdeResult(Result):
    command = "kde"
    samples: list[Analysis | Failure]
    options: KdeOptions
    progress: Progress = field(default=silently, repr=False)  # while the pages are drawn

    @property
    def analyses(self) -> list[Analysis]:
        return [sample for sample in self.samples if isinstance(sample, Analysis)]

    @property
    def methylation(self) -> "pd.DataFrame":
        return self.table("methylation")

    @property
    def modes(self) -> "pd.DataFrame":
        return self.table("modes")

    @property
    def answer(self) -> str:
        return "\n".join(f"{each.name}: {each.call.call or 'no call'} ({each.call.reason})" for each in self.analyses)

    def products(self) -> dict[str, Product]:
        options = self.options
        asked_for = {
            "bootstrap": options.bootstrap,
            "classes": options.classes,
            "mode_counts": options.mode_counts,
            "mixtures": options.mode_counts,
            "overview": len(self.samples) > 1,
        }
        names = {key: name if asked_for.get(key, True) else None for key, name in (TABLE_FILES | FIGURE_FILES).items()}
        return {
            **{key: TableFile(names[key], partial(self._blocks, key)) for key in TABLE_FILES},
            **{key: FigureFile(names[key], partial(self._draw, key)) for key in FIGURE_FILES},
        }

    def _blocks(self, name: str) -> Iterable[Columns]:
        if name == "classes":
            return map(sequence_classes, self.analyses)
        return [TABLES[name].build(self.samples, self.options)]

    def _draw(self, name: str) -> "Drawing":
        from cpgkit.plots import cleaning, density, overview

        if name == "density":
            return density.density_panels(self.analyses, self.options, self.progress)
        if name == "cleaning":
            return cleaning.cleaning_panels(self.analyses, self.progress)
        return overview.overview_figure(self.analyses, self.options)


@tool
def kde(
    samples: Samples,
    options: KdeOptions | None = None,
    *,
    names: Sequence[str] | None = None,
    threads: int | None = None,
    progress: Progress = silently,
) -> KdeResult:
    """The modes of each sample's ratios, and its methylation type.

    A sample that cannot be analysed is listed with its reason. The call fails only if all of them do.

    samples: a table or an array of ratios, a list of those, or a mapping from names to them.
    options: see ``KdeOptions``.
    names: one for each sample, in place of the files' names.
    threads: the cores to use; by default those at hand, up to four.
    progress: wraps the samples as they finish, and is told their number.
    """
    options = options or KdeOptions()
    named = named_data(samples, names)
    groups = ordered_map(
        lambda name: _analyse_input(name, named[name], options), named, threads if len(named) > 1 else 1
    )
    result = KdeResult([sample for group in progress(groups, len(named)) for sample in group], options, progress)
    distinct_names([sample.name for sample in result.samples])
    failures = {sample.name: sample.error for sample in result.samples if isinstance(sample, Failure)}
    report_failures(failures, len(result.samples))
    for analysis in result.analyses:
        _log(analysis, options)
    return result


def _analyse_input(name: str, given: Data, options: KdeOptions) -> list[Analysis | Failure]:
    """One file may hold several contexts, each of which is a sample."""

    def attempt(sample: Sample) -> Analysis | Failure:
        try:
            return analyse(sample, options)
        except DataError as error:
            return Failure(sample.name, error)

    try:
        if is_bare(given):
            return [attempt(Sample(name, as_numbers(given)))]
        source = as_source(given, name)
        return list(map(attempt, read_samples(source, name, options.column, with_sequences=options.classes)))
    except DataError as error:
        return [Failure(name, error)]


def _log(analysis: Analysis, options: KdeOptions) -> None:
    cleaning = analysis.cleaning
    raw, nonzero, used = len(cleaning.raw), len(cleaning.nonzero), len(cleaning.clean)
    ledger.read(analysis.name, used, "values")
    for reason, count in (("missing", cleaning.missing), ("zero", raw - nonzero), ("outlying", nonzero - used)):
        ledger.left_out(analysis.name, count, f"{reason} values")
    if used < MIN_RELIABLE_VALUES and not options.no_warning_few_seqs:
        ledger.warn(analysis.name, f"the modes of fewer than {MIN_RELIABLE_VALUES} values are unreliable")
