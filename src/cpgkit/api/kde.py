"""The modes of one or many samples of ratios, and each sample's methylation type."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

from cpgkit.arrays import Columns
from cpgkit.errors import DataError, UsageError, blaming, require_choice
from cpgkit.io.names import distinct_names, sample_names
from cpgkit.io.outputs import Destination, Outputs, figure_format_of
from cpgkit.io.ratios import read_samples
from cpgkit.io.text import Source, source_list
from cpgkit.io.writer import to_pandas
from cpgkit.oe.call import MIN_RELIABLE_VALUES
from cpgkit.oe.kde import Analysis, Failure, Sample, analyse
from cpgkit.oe.options import KdeOptions
from cpgkit.oe.tables import TABLES, sequence_classes
from cpgkit.parallel import ordered_map

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

FigureName = Literal["density", "cleaning", "overview"]


@dataclass(frozen=True)
class KdeResult:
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

    def save_figure(self, path: Destination, name: FigureName = "density") -> None:
        """As PNG if the path ends in .png, and otherwise as PDF."""
        with Outputs([path]) as outputs:
            self.draw(name, outputs[path], figure_format_of(path))

    def draw(self, name: str, stream: IO[bytes], figure_format: str) -> None:
        from cpgkit.plots import cleaning, density, overview, style

        save = {"density": density.save, "cleaning": cleaning.save, "overview": overview.save}[name]
        with style.figure_style([result.name + result.sample.axis for result in self.analyses]):
            save(self.analyses, self.options, stream, figure_format)


def kde(
    samples: Source | Sequence[Source] | Mapping[str, Source | ArrayLike],
    options: KdeOptions | None = None,
    *,
    threads: int | None = None,
) -> KdeResult:
    """Analyse a file, several files, or a mapping from names to files or arrays of ratios.

    A sample that cannot be analysed is listed with its reason. The call fails only if all of them do.
    """
    options = options or KdeOptions()
    if isinstance(samples, Mapping):
        named = dict(zip(distinct_names(list(samples)), samples.values(), strict=True))
    else:
        paths = source_list(samples)
        named = dict(zip(sample_names(paths), paths, strict=True))
    return collect(analyse_each(named, options, threads), options)


def analyse_each(
    named: Mapping[str, Source | ArrayLike], options: KdeOptions, threads: int | None
) -> Iterator[list[Analysis | Failure]]:
    """For each input, the results of the samples in it."""

    def attempt(sample: Sample) -> Analysis | Failure:
        try:
            return analyse(sample, options)
        except DataError as error:
            return Failure(sample.name, error)

    def work(name: str) -> list[Analysis | Failure]:
        try:
            return [attempt(sample) for sample in _samples(name, named[name], options)]
        except DataError as error:
            return [Failure(name, error)]

    return ordered_map(work, named, threads if len(named) > 1 else 1)


def collect(groups: Iterable[list[Analysis | Failure]], options: KdeOptions) -> KdeResult:
    result = KdeResult([sample for group in groups for sample in group], options)
    if not result.samples:
        raise UsageError("there is no sample. Give at least one.")
    distinct_names([sample.name for sample in result.samples])
    problems = [f"sample {sample.name!r}: {sample.error}" for sample in result.samples if isinstance(sample, Failure)]
    if not result.analyses:
        raise DataError(problems[0] if len(problems) == 1 else "\n  ".join(["every sample failed:", *problems]))
    for problem in problems:
        log.warning("Left out %s", problem)
    for analysis in result.analyses:
        cleaning = analysis.cleaning
        dropped = (
            cleaning.missing,
            len(cleaning.raw) - len(cleaning.nonzero),
            len(cleaning.nonzero) - len(cleaning.clean),
        )
        log.info(
            "%s: used %d values; left out %d missing, %d zero, %d outlying.",
            analysis.name,
            len(cleaning.clean),
            *dropped,
        )
        if len(cleaning.clean) < MIN_RELIABLE_VALUES and not options.no_warning_few_seqs:
            log.warning("%s: the modes of fewer than %d values are unreliable.", analysis.name, MIN_RELIABLE_VALUES)
    return result


def _samples(name: str, given: Source | ArrayLike, options: KdeOptions) -> list[Sample]:
    if isinstance(given, str | os.PathLike):
        with blaming(given):
            return read_samples(given, name, options.column, with_sequences=options.classes)
    try:
        return [Sample(name, np.asarray(given, float).reshape(len(given)))]  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise DataError("the values are not one list of numbers. Give a single column of ratios.") from None
