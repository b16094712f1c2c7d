"""Check ratios against measured methylation, and find the cut-off that suits a species."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING

import numpy as np
import polars as pl

from cpgkit.api.calls import read_sites_within
from cpgkit.api.figures import Drawable
from cpgkit.core.arrays import Columns
from cpgkit.core.coordinates import SequenceIndex
from cpgkit.core.errors import UsageError, blaming
from cpgkit.core.intervals import Cover
from cpgkit.io.annotation import read_annotation
from cpgkit.io.calls.options import CallsOptions
from cpgkit.io.stored.genes import join_levels, once_each, read_gene_values
from cpgkit.io.text.streams import Source, describe, source_list
from cpgkit.io.text.writer import to_pandas
from cpgkit.oe.calibration import Calibration, calibrate_ratios, region_levels
from cpgkit.oe.options import CalibrateOptions

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CalibrateResult(Drawable):
    calibration: Calibration
    gene_table: pl.DataFrame
    unjoined: int
    incomplete: int

    @property
    def summary_table(self) -> Columns:
        row = self.calibration.summary() | {"n_unjoined": self.unjoined, "n_incomplete": self.incomplete}
        return {name: [value] for name, value in row.items()}

    @property
    def summary(self) -> "pd.DataFrame":
        return to_pandas(self.summary_table)

    @property
    def genes(self) -> "pd.DataFrame":
        return to_pandas(self.gene_table)

    def draw(self, stream: IO[bytes], figure_format: str) -> None:
        from cpgkit.plots.calibration import save

        save(self.calibration, stream, figure_format)


def calibrate(
    table: Source,
    options: CalibrateOptions | None = None,
    *,
    levels: Source | None = None,
    calls: Source | Sequence[Source] | None = None,
    annotation: Source | None = None,
    reading: CallsOptions | None = None,
    threads: int | None = None,
) -> CalibrateResult:
    """The levels are a column of ``table``, a second table joined by id, or measured from calls and an annotation."""
    options = options or CalibrateOptions()
    source = describe(table)
    if bool(calls) != bool(annotation) or (calls and levels):
        raise UsageError("give --calls together with --annotation, or else a table of levels.")
    if not (calls or levels or options.level_column):
        raise UsageError("measured levels are needed. Give --level-column, --levels, or --calls with --annotation.")
    if calls or levels:
        ratios = once_each(read_gene_values(table, {"ratio": options.ratio_column}), "ratio", source)
    else:
        rows = ratios = read_gene_values(table, {"ratio": options.ratio_column, "level": options.level_column})
    if calls and annotation:
        measured = _measure(source_list(calls), annotation, options, reading or CallsOptions(), threads)
        rows = join_levels(ratios, measured, source, describe(annotation))
    elif levels:
        measured = once_each(read_gene_values(levels, {"level": options.level_column}), "level", describe(levels))
        rows = join_levels(ratios, measured.drop("line"), source, describe(levels))

    complete = rows.drop_nulls(["ratio", "level"])
    log.info(
        "%s: %d genes have a ratio and a level, and %d lack one.",
        source,
        complete.height,
        rows.height - complete.height,
    )
    with blaming(source):
        calibration = calibrate_ratios(complete["ratio"].to_numpy(), complete["level"].to_numpy(), options.threshold)
    genes = rows.select(
        "name", "ratio", "level", *["sites"] * bool(calls), methylated=pl.col("level") >= options.threshold
    )
    return CalibrateResult(calibration, genes, ratios.height - rows.height, rows.height - complete.height)


def _measure(
    calls: Sequence[Source], annotation: Source, options: CalibrateOptions, reading: CallsOptions, threads: int | None
) -> pl.DataFrame:
    """Each gene's ``level`` and ``sites``, under its own ``name`` and those of its transcripts."""
    model = read_annotation(annotation, threads)
    genes, index = model.genes, SequenceIndex()
    starts, ends = (index.keys(genes["chrom"], genes[edge].to_numpy()) for edge in ("start", "end"))
    sites, _ = read_sites_within(
        calls, reading, Cover(starts, ends), index, model.source, options.min_coverage, threads
    )
    levels, counts = region_levels(sites, starts, ends)
    genes = genes.with_columns(
        level=pl.Series(np.where(counts < options.min_sites, np.nan, levels)).fill_nan(None), sites=counts
    )
    transcripts = model.transcripts.join(genes, on=["gene", "chrom", "strand"]).filter(
        pl.col("start").is_between("start_right", "end_right")
    )
    return pl.concat([genes.select("level", "sites", name="gene"), transcripts.select("level", "sites", "name")])
