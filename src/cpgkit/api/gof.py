"""Choose the noise model of each sample's divergences."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from cpgkit.api.inputs import Data, Samples, as_source, named_data
from cpgkit.api.result import FigureFile, Product, Result, TableFile, tool
from cpgkit.api.samples import as_numbers, is_bare, report_failures
from cpgkit.core.arrays import Columns, Floats
from cpgkit.core.defaults import DEFAULT_DIVERGENCE
from cpgkit.core.errors import blaming
from cpgkit.core.parallel import Progress, default_threads, ordered_map, silently
from cpgkit.io.stored.divergences import read_values
from cpgkit.io.text.outputs import Destination
from cpgkit.io.text.writer import from_rows, to_pandas
from cpgkit.signal.fitted_sample import FittedSample, fit_sample, note_outcome
from cpgkit.signal.gof_report import MODEL_COLUMNS, model_rows, report_rows, verdict
from cpgkit.signal.options import GofOptions

if TYPE_CHECKING:
    import pandas as pd

    from cpgkit.plots.drawing import Drawing


@dataclass(frozen=True)
class GofResult(Result):
    command = "gof"
    samples: list[FittedSample]
    options: GofOptions

    def products(self) -> dict[str, Product]:
        return {
            "models": TableFile("models.tsv", lambda: [self.models_table()]),
            "report": TableFile("gof.tsv", lambda: [self.report_table()]),
            "gof": FigureFile("gof", self._draw),
        }

    @property
    def answer(self) -> str:
        return "\n".join(map(verdict, self.samples))

    @property
    def report(self) -> "pd.DataFrame":
        """gof.tsv: a row for each sample."""
        return to_pandas(self.report_table())

    @property
    def models(self) -> "pd.DataFrame":
        """models.tsv: a row for each sample and model."""
        return to_pandas(self.models_table())

    def report_table(self) -> Columns:
        rows = report_rows(self.samples, self.options)
        return from_rows(rows, rows[0])

    def models_table(self) -> Columns:
        return from_rows((row for sample in self.samples for row in model_rows(sample, self.options)), MODEL_COLUMNS)

    def save_models(self, path: Destination) -> None:
        """Write the table that ``dmp`` reads."""
        self.save(None, paths={"models": path})

    def _draw(self) -> "Drawing":
        from cpgkit.plots.gof import Panel, fit_panels

        panels = [
            Panel(sample.name, self._axis_label(sample), sample.outline, sample.selection)
            for sample in self.samples
            if sample.outline
        ]
        return fit_panels(panels)

    def _axis_label(self, sample: FittedSample) -> str:
        label = sample.column if sample.column and not sample.column.isdecimal() else "Divergence"
        return f"|{label}|" if self.options.absolute else label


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

    A sample whose values cannot be fitted is listed with the reason, and the others finish. If none can be fitted,
    or a file cannot be read, ``DataError`` is raised.

    samples: a table or an array of divergences, a list of those, or a mapping from names to them.
    options: see ``GofOptions``.
    names: one for each sample, in place of the files' names.
    threads: the cores to use; by default those at hand, up to four.
    progress: wraps the samples as they finish, and is told their number.
    """
    options = options or GofOptions()
    named = named_data(samples, names)
    threads = threads or default_threads()
    workers = min(threads, len(named))
    results = ordered_map(lambda name: _fit(name, named[name], options, threads // workers), named, workers)
    fitted = list(progress(results, len(named)))
    report_failures({sample.name: sample.failure for sample in fitted if sample.failure}, len(fitted))
    for sample in fitted:
        note_outcome(sample, options)
    return GofResult(fitted, options)


def _load(name: str, values: Data, options: GofOptions, threads: int) -> tuple[Floats, str | None]:
    column = None if options.column is None else str(options.column)
    if (wanted := column or DEFAULT_DIVERGENCE) in getattr(values, "columns", ()):
        values = cast("pd.DataFrame", values)[wanted]  # spares the frame's other columns being read
    if not is_bare(values) and getattr(values, "ndim", None) != 1:
        return read_values(as_source(values, name), options.column, threads)
    label = getattr(values, "name", None)  # a series knows its column
    with blaming(f"sample {name!r}"):
        return as_numbers(values), column or (label if isinstance(label, str) else None)


def _fit(name: str, values: Data, options: GofOptions, threads: int) -> FittedSample:
    numbers, column = _load(name, values, options, threads)
    return fit_sample(name, numbers, column, options, threads)
