"""The modes of one or many samples of ratios, and each sample's methylation type."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Literal, get_args

from cpgkit.api.figures import Drawable
from cpgkit.api.samples import Samples, Values, as_numbers, by_name, report_failures
from cpgkit.core.arrays import Columns
from cpgkit.core.errors import DataError, require_choice
from cpgkit.core.parallel import Progress, ordered_map, silently
from cpgkit.io.stored.ratios import read_samples
from cpgkit.io.text.names import distinct_names
from cpgkit.io.text.writer import to_pandas
from cpgkit.oe.call import MIN_RELIABLE_VALUES
from cpgkit.oe.kde import Analysis, Failure, Sample, analyse
from cpgkit.oe.options import KdeOptions
from cpgkit.oe.tables import TABLES, sequence_classes

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

FigureName = Literal["density", "cleaning", "overview"]


@dataclass(frozen=True)
class KdeResult(Drawable):
    samples: list[Analysis | Failure]
    options: KdeOptions

    @property
    def analyses(self) -> list[Analysis]:
        return [sample for sample in self.samples if isinstance(sample, Analysis)]

    @property
    def methylation(self) -> "pd.DataFrame":
        return self.table("methylation")

    @property
    def modes(self) -> "pd.DataFrame":
        return self.table("modes")

    def table(self, name: str) -> "pd.DataFrame":
        """Any of the command's tables: ``classes``, or a name in ``cpgkit.oe.tables.TABLES``."""
        import pandas as pd

        require_choice("the table", name, [*TABLES, "classes"])
        return pd.concat(map(to_pandas, self.table_blocks(name)), ignore_index=True)

    def table_blocks(self, name: str) -> Iterable[Columns]:
        if name == "classes":
            return map(sequence_classes, self.analyses)
        return [TABLES[name].build(self.samples, self.options)]

    def figure(self, name: FigureName, progress: Progress = silently) -> "KdeFigure":
        require_choice("the figure", name, get_args(FigureName))
        return KdeFigure(self, name, progress)

    def draw(self, stream: IO[bytes], figure_format: str) -> None:
        self.figure("density").draw(stream, figure_format)


@dataclass(frozen=True)
class KdeFigure(Drawable):
    result: KdeResult
    name: FigureName
    progress: Progress

    def draw(self, stream: IO[bytes], figure_format: str) -> None:
        from cpgkit.plots import cleaning, density, overview, style

        analyses, options = self.result.analyses, self.result.options
        with style.figure_style([analysis.name + analysis.sample.axis for analysis in analyses]):
            if self.name == "density":
                density.save(analyses, options, stream, figure_format, self.progress)
            elif self.name == "cleaning":
                cleaning.save(analyses, stream, figure_format, self.progress)
            else:
                overview.save(analyses, options, stream, figure_format)


def kde(
    samples: Samples,
    options: KdeOptions | None = None,
    *,
    names: Sequence[str] | None = None,
    threads: int | None = None,
    progress: Progress = silently,
) -> KdeResult:
    """Analyse each sample: a table's path or an array of ratios, a list of those, or a mapping from names to them.

    A sample that cannot be analysed is listed with its reason. The call fails only if all of them do.
    """
    options = options or KdeOptions()
    named = by_name(samples, names)
    groups = ordered_map(
        lambda name: _analyse_input(name, named[name], options), named, threads if len(named) > 1 else 1
    )
    result = KdeResult([sample for group in progress(groups, len(named)) for sample in group], options)
    distinct_names([sample.name for sample in result.samples])
    failures = {sample.name: sample.error for sample in result.samples if isinstance(sample, Failure)}
    report_failures(failures, len(result.samples))
    for analysis in result.analyses:
        _log(analysis, options)
    return result


def _analyse_input(name: str, given: Values, options: KdeOptions) -> list[Analysis | Failure]:
    """One file may hold several contexts, each of which is a sample."""

    def attempt(sample: Sample) -> Analysis | Failure:
        try:
            return analyse(sample, options)
        except DataError as error:
            return Failure(sample.name, error)

    try:
        if isinstance(given, str | os.PathLike):
            return list(map(attempt, read_samples(given, name, options.column, with_sequences=options.classes)))
        return [attempt(Sample(name, as_numbers(given)))]
    except DataError as error:
        return [Failure(name, error)]


def _log(analysis: Analysis, options: KdeOptions) -> None:
    cleaning = analysis.cleaning
    raw, nonzero, used = len(cleaning.raw), len(cleaning.nonzero), len(cleaning.clean)
    dropped = f"{cleaning.missing:,} missing, {raw - nonzero:,} zero, {nonzero - used:,} outlying"
    log.info("%s: used %s values; left out %s.", analysis.name, f"{used:,}", dropped)
    if used < MIN_RELIABLE_VALUES and not options.no_warning_few_seqs:
        log.warning("%s: the modes of fewer than %d values are unreliable.", analysis.name, MIN_RELIABLE_VALUES)
