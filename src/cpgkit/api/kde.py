"""The modes of one or many samples of ratios, and each sample's methylation type."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from cpgkit.api.inputs import Data, Samples, as_source, named_data
from cpgkit.api.result import FigureFile, Product, Result, TableFile, tool
from cpgkit.api.samples import as_numbers, is_bare, report_failures
from cpgkit.core.arrays import Columns
from cpgkit.core.errors import DataError
from cpgkit.core.parallel import Progress, ordered_map, process_map, silently
from cpgkit.core.ratio_sample import Sample
from cpgkit.io.sequence.fasta import starts_as_fasta
from cpgkit.io.stored.ratios import read_samples
from cpgkit.io.text.names import distinct_names
from cpgkit.io.text.streams import BLOCK_BYTES, InMemory, Source, describe, is_missing_file, raw_chunks, regular_file
from cpgkit.oe.files import FIGURE_FILES, TABLE_FILES
from cpgkit.oe.kde import Analysis, Failure, analyse
from cpgkit.oe.options import CpgoeOptions, KdeOptions
from cpgkit.oe.tables import FAILED, TABLES, sequence_classes
from cpgkit.plots.deferred import DeferredDrawing

if TYPE_CHECKING:
    import pandas as pd

    from cpgkit.plots.drawing import Drawing

_WORTH_FORKING = 8  # samples
_MOST_WITHOUT_TALLY = 3


@dataclass(frozen=True)
class KdeResult(Result):
    command = "kde"
    samples: list[Analysis | Failure]
    options: KdeOptions
    progress: Progress = field(default=silently, repr=False)  # while the pages are drawn
    threads: int | None = None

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
        lines = [f"{each.name}: {each.call.call or 'no call'} ({each.call.reason})" for each in self.analyses]
        if len(self.samples) > _MOST_WITHOUT_TALLY:
            calls = Counter(
                each.call.call or "no call" if isinstance(each, Analysis) else FAILED for each in self.samples
            )
            tally = ", ".join(f"{count} {call}" for call, count in calls.most_common())
            lines.insert(0, f"{len(self.samples)} samples: {tally}.")
        return "\n".join(lines)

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
        analyses, options, progress, threads = self.analyses, self.options, self.progress, self.threads
        drawing = {
            "density": DeferredDrawing("density", "density_panels", analyses, options, progress, threads),
            "cleaning": DeferredDrawing("cleaning", "cleaning_panels", analyses, progress, threads),
            "overview": DeferredDrawing("overview", "overview_figure", analyses, options),
        }[name]
        return drawing if len(self.samples) < _WORTH_FORKING else drawing.here()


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

    samples: a FASTA file, ``cpgoe``'s table, or any table or array of ratios; a list of those; or a mapping from names
        to them. Only the first two carry the codon evidence.
    options: see ``KdeOptions``.
    names: one for each sample, in place of the files' names.
    threads: the cores to use; by default those at hand, up to four.
    progress: wraps the samples as they finish, and is told their number.
    """
    options = options or KdeOptions()
    named = named_data(samples, names)
    # The cores share out one file's text, or else the files.
    within, between = (threads, 1) if len(named) == 1 else (1, threads)
    groups = ordered_map(lambda name: _read(name, named[name], options, within), named, between)
    read = [sample for group in progress(groups, len(named)) for sample in group]
    distinct_names([sample.name for sample in read])
    analysed = process_map(partial(_attempt, options=options), read, threads if len(read) >= _WORTH_FORKING else 1)
    result = KdeResult(list(progress(analysed, len(read))), options, progress, threads)
    report_failures({each.name: each.error for each in result.samples if isinstance(each, Failure)}, len(read))
    return result


def _read(name: str, given: Data, options: KdeOptions, threads: int | None) -> Sequence[Sample | Failure]:
    """One table may hold several contexts, each of which is a sample."""
    try:
        if is_bare(given):
            return [Sample(name, as_numbers(given))]
        source, column = _rereadable(as_source(given, name)), options.column
        if starts_as_fasta(source):
            from cpgkit.api.cpgoe import stream_ratios

            ratios = stream_ratios(source, CpgoeOptions(), None, threads, header=True)
            source, column = InMemory(describe(source), list(ratios.main_text()).copy), None
        return read_samples(source, name, column, with_sequences=options.classes, id_column=options.id_column)
    except DataError as error:
        if is_missing_file(given):
            raise
        return [Failure(name, error)]


def _rereadable(source: Source) -> Source:
    """A pipe is held in memory, so that its start can be looked at first."""
    if isinstance(source, InMemory) or regular_file(source):
        return source
    return InMemory(describe(source), list(raw_chunks(source, BLOCK_BYTES)).copy)


def _attempt(sample: Sample | Failure, options: KdeOptions) -> Analysis | Failure:
    try:
        return sample if isinstance(sample, Failure) else analyse(sample, options)
    except DataError as error:
        return Failure(sample.name, error)
