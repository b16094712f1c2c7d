"""Choose the noise model of each sample's divergences."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, cast

from cpgkit.api.inputs import Data, Samples, as_source, named_data
from cpgkit.api.result import FigureFile, Product, Result, TableFile, tool
from cpgkit.api.samples import as_numbers, is_bare, report_failures
from cpgkit.core.arrays import Columns
from cpgkit.core.defaults import DEFAULT_DIVERGENCE
from cpgkit.core.errors import DataError
from cpgkit.core.parallel import Progress, default_threads, ordered_map, silently
from cpgkit.io.stored.divergences import Values, read_values
from cpgkit.io.text.outputs import Destination
from cpgkit.io.text.streams import is_missing_file
from cpgkit.io.text.writer import from_rows, to_pandas, write_blocks
from cpgkit.signal.fitted_sample import Divergences, FittedSample, checked_sample, fit_samples
from cpgkit.signal.gof_report import MODEL_COLUMNS, model_rows, report_row, sentences
from cpgkit.signal.options import GofOptions

if TYPE_CHECKING:
    import pandas as pd

    from cpgkit.plots.drawing import Drawing


@dataclass(frozen=True)
class GofResult(Result):
    command = "gof"
    samples: list[FittedSample]
    options: GofOptions
    threads: int

    def products(self) -> dict[str, Product]:
        return {
            "models": TableFile("models.tsv", lambda: [self.models_table()], partial(write_blocks, exact=True)),
            "report": TableFile("gof.tsv", lambda: [self.report_table()]),
            "gof": FigureFile("gof", self._draw),
        }

    @property
    def answer(self) -> str:
        return "\n".join(sentences(self.samples))

    @property
    def report(self) -> "pd.DataFrame":
        """gof.tsv: a row for each sample."""
        return to_pandas(self.report_table())

    @property
    def models(self) -> "pd.DataFrame":
        """models.tsv: a row for each sample and model."""
        return to_pandas(self.models_table())

    def report_table(self) -> Columns:
        rows = [report_row(sample, self.options) for sample in self.samples]
        return from_rows(rows, rows[0])

    def models_table(self) -> Columns:
        return from_rows((row for sample in self.samples for row in model_rows(sample, self.options)), MODEL_COLUMNS)

    def save_models(self, path: Destination) -> None:
        """Write the table that ``dmp`` reads."""
        self.save(None, paths={"models": path})

    def _draw(self) -> "Drawing":
        from cpgkit.plots.gof import fit_panels

        return fit_panels(self.samples, self.options.absolute, self.threads)


@tool
def gof(
    samples: Samples,
    options: GofOptions | None = None,
    *,
    names: Sequence[str] | None = None,
    threads: int | None = None,
    progress: Progress = silently,
) -> GofResult:
    """Fit the models to each sample, and choose the best.

    A sample that cannot be read or fitted is listed with the reason, and the others finish. If none can be fitted, or
    a path does not exist, ``DataError`` is raised.

    samples: a table or an array of divergences, a list of those, or a mapping from names to them.
    options: see ``GofOptions``.
    names: one for each sample, in place of the files' names.
    threads: the cores to use; by default those at hand, up to four.
    progress: wraps the samples as they finish, and is told their number.
    """
    options = options or GofOptions()
    named = named_data(samples, names)
    threads = threads or default_threads()
    loaded = ordered_map(lambda name: _load(name, named[name], options, max(threads // len(named), 1)), named, threads)
    fitted = list(progress(fit_samples(loaded, options, threads), len(named)))
    report_failures({sample.name: sample.failure for sample in fitted if sample.failure}, len(fitted))
    return GofResult(fitted, options, threads)


def _load(name: str, data: Data, options: GofOptions, threads: int) -> Divergences:
    try:
        return checked_sample(name, *_values(name, data, options, threads), options.absolute)
    except DataError as error:
        if is_missing_file(data):
            raise
        return Divergences(name, failure=str(error))


def _values(name: str, data: Data, options: GofOptions, threads: int) -> Values:
    column = None if options.column is None else str(options.column)
    if (wanted := column or DEFAULT_DIVERGENCE) in getattr(data, "columns", ()):
        frame = cast("pd.DataFrame", data)
        data = frame[[wanted, "context"]] if "context" in frame.columns else frame[wanted]  # spares reading the others
    if not is_bare(data) and getattr(data, "ndim", None) != 1:
        return read_values(as_source(data, name), options.column, threads)
    label = getattr(data, "name", None)  # a series knows its column
    return Values(as_numbers(data), column or (label if isinstance(label, str) else None))
