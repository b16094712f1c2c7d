"""Check ratios against measured methylation, and find the cut-off that suits a species."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cpgkit.api.calls import read_sites_within
from cpgkit.api.inputs import Data, Samples, as_source, name_of, sources
from cpgkit.api.result import FigureFile, Product, Result, TableFile, tool
from cpgkit.core import ledger
from cpgkit.core.arrays import Columns
from cpgkit.core.coordinates import SequenceIndex
from cpgkit.core.errors import UsageError, blaming
from cpgkit.core.intervals import Cover
from cpgkit.io.annotation import read_annotation
from cpgkit.io.calls.options import CallsOptions
from cpgkit.io.stored.genes import (
    LevelsWanted,
    name_for_joining,
    read_levels,
    read_ratios,
    read_whole_table,
    under_all_ids,
)
from cpgkit.io.stored.ids import join_levels, once_each, with_transcripts
from cpgkit.io.text.streams import Source, describe
from cpgkit.oe.calibration import Calibration, calibrate_ratios, gene_levels
from cpgkit.oe.options import CalibrateOptions

if TYPE_CHECKING:
    import pandas as pd

    from cpgkit.plots.drawing import Drawing


@dataclass(frozen=True)
class CalibrateResult(Result):
    command = "calibrate"
    calibration: Calibration
    gene_table: pl.DataFrame
    unjoined: int
    incomplete: int
    name: str

    def products(self) -> dict[str, Product]:
        return {
            "genes": TableFile("genes.tsv", lambda: [self.gene_table]),
            "summary": TableFile("calibration.tsv", lambda: [self._summary_table()]),
            "calibration": FigureFile("calibration", self._draw),
        }

    @property
    def answer(self) -> str:
        found = self.calibration
        advice = f"genes below {found.best_cutoff:.3g} are likely methylated"
        use = f" Give 'cpgkit kde' --cutoff {found.best_cutoff:.3g} for the genes' classes."
        if np.isnan(found.best_cutoff):
            advice, use = "low ratios do not mark methylated genes, so there is no cut-off", ""
        agreement = f"area under the ROC curve {found.roc.area:.3f}, Spearman's rho {found.spearman:.3f}"
        return f"{self.name}: {advice} ({agreement}, {len(found.ratios):,} genes).{use}"

    def _summary_table(self) -> Columns:
        row = self.calibration.summary() | {"n_unjoined": self.unjoined, "n_incomplete": self.incomplete}
        return {name: [value] for name, value in row.items()}

    @property
    def summary(self) -> "pd.DataFrame":
        return self.table("summary")

    @property
    def genes(self) -> "pd.DataFrame":
        return self.table("genes")

    def _draw(self) -> "Drawing":
        from cpgkit.plots.calibration import calibration_figure

        return calibration_figure(self.calibration, self.name)


@tool
def calibrate(
    table: Data,
    options: CalibrateOptions | None = None,
    *,
    levels: "Data | None" = None,
    calls: "Samples | None" = None,
    annotation: "Data | None" = None,
    reading: CallsOptions | None = None,
    name: str | None = None,
    threads: int | None = None,
) -> CalibrateResult:
    """How well ratios predict measured levels, and the cut-off that does so best.

    table: each gene's ratio, and its level unless that comes from one of the next.
    options: see ``CalibrateOptions``.
    levels: a second table, joined by id. Of the one that ``levels`` makes, the samples' mean is used.
    calls: per-cytosine calls, from which the levels are measured.
    annotation: the genes of those calls. With ``levels``, it gives each transcript the level of its gene.
    reading: the context, and how the calls are read; see ``CallsOptions``. Its ``level_unit`` holds for tables too.
    name: the sample's, in place of the table's.
    threads: the cores to use; by default those at hand, up to four.
    """
    options, reading = options or CalibrateOptions(), reading or CallsOptions()
    name = name or name_of(table) or "sample"
    table = as_source(table, "the table")
    source, files = describe(table), sources(calls, "calls")
    wanted = LevelsWanted(options.level_column, reading.level_unit, reading.context or "CG")
    if files and (annotation is None or levels is not None):
        raise UsageError("give --calls together with --annotation, or else a table of levels.")
    if annotation is not None and not files and levels is None:
        raise UsageError("--annotation needs --calls or --levels. Give one, or leave it out.")
    if files:
        given = read_ratios(table, options.ratio_column, options.id_column)
        annotation = as_source(annotation, "the annotation")
        measured = _measure(files, annotation, options, reading, threads)
        ratios, _ = name_for_joining(given, measured.select("name"))
        rows = join_levels(ratios, measured, source, describe(annotation))
    elif levels is not None:
        given = read_ratios(table, options.ratio_column, options.id_column)
        other = read_levels(as_source(levels, "the levels"), wanted, options.levels_id_column)
        ratios, partner = name_for_joining(given, other.ids)
        measured = once_each(other.named_by(partner), "level", other.source, "--levels-id-column")
        measured = measured.drop("line")
        if annotation is not None:
            transcripts = read_annotation(as_source(annotation, "the annotation"), threads).transcripts
            measured = with_transcripts(measured, transcripts)
        rows = join_levels(ratios, measured, source, other.source)
    elif options.level_column:
        rows = ratios = read_whole_table(table, options.ratio_column, wanted, options.id_column)
    else:
        raise UsageError("measured levels are needed. Give --level-column, --levels, or --calls with --annotation.")

    complete = rows.drop_nulls(["ratio", "level"])
    ledger.read(source, complete.height, "genes with a ratio and a level")
    ledger.left_out(source, rows.height - complete.height, "genes that lack one")
    with blaming(source):
        calibration = calibrate_ratios(complete["ratio"].to_numpy(), complete["level"].to_numpy(), options.threshold)
    shown = ["name", "ratio", "level", "sites"] if files else ["name", "ratio", "level"]
    genes = rows.select(*shown, methylated=pl.col("level") >= options.threshold)
    return CalibrateResult(calibration, genes, ratios.height - rows.height, rows.height - complete.height, name)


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
    return under_all_ids(genes.with_columns(**gene_levels(sites, starts, ends, options.min_sites)), model.transcripts)
