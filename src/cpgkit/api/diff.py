"""Find the sites, regions and genes that differ between groups of samples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cpgkit.api.calls import open_methylome
from cpgkit.api.design import from_groups, from_sheet
from cpgkit.api.exclusion import exclusion_from
from cpgkit.api.gene_map import read_gene_map
from cpgkit.api.inputs import Data, Samples, as_source, is_given, listed, sources
from cpgkit.api.result import FigureFile, OtherFile, Product, Result, TableFile, tool
from cpgkit.core import ledger
from cpgkit.core.arrays import Columns, Ints
from cpgkit.core.coordinates import SequenceIndex
from cpgkit.core.errors import DataError, UsageError
from cpgkit.differential.closeups import CloseUp, close_ups
from cpgkit.differential.comparison import Differences, compare_groups
from cpgkit.differential.finding import NO_REPLICATES, finding, suspect_samples
from cpgkit.differential.options import DiffOptions
from cpgkit.differential.pieces import TrainingSample
from cpgkit.differential.screening import SampleTotals
from cpgkit.differential.tables import Tables
from cpgkit.io.calls.options import CallsOptions
from cpgkit.io.exclusions import read_positions
from cpgkit.io.stored.region_track import write_region_bed
from cpgkit.io.text.streams import describe
from cpgkit.methylome.counts import Counts
from cpgkit.methylome.design import Design
from cpgkit.methylome.exclusion import Exclusion
from cpgkit.methylome.store import Methylome
from cpgkit.plots.deferred import DeferredDrawing
from cpgkit.survey.outliers import Outlier
from cpgkit.survey.similarity import Similarity, SimilaritySums

if TYPE_CHECKING:
    import pandas as pd

    from cpgkit.plots.drawing import Drawing


@dataclass(frozen=True)
class DiffResult(Result):
    command = "diff"
    found: Tables
    options: DiffOptions
    context: str
    similarity: Similarity
    covered_sites: Ints  # by sample
    outliers: list[Outlier]
    close_ups: list[CloseUp]

    def products(self) -> dict[str, Product]:
        products: dict[str, Product] = {
            "regions": TableFile("regions.tsv", lambda: [self.found.regions()]),
            "sites": TableFile("sites.tsv", lambda: self.found.sites(self.options.fdr)),
        }
        if self.found.gene_map:
            products["genes"] = TableFile("genes.tsv", lambda: [self.found.genes()])
        if self.options.all_sites:
            products["all_sites"] = TableFile("all_sites.tsv.gz", lambda: self.found.sites(1))
        return products | {
            "samples": TableFile("samples.tsv", lambda: [self._samples_table()]),
            "track": OtherFile("regions.bed", lambda stream: write_region_bed(self.found.regions(), stream)),
            "diff": FigureFile("diff", self._draw),
        }

    @property
    def answer(self) -> str:
        return "\n".join([self._finding, *(outlier.sentence for outlier in self.outliers)])

    @property
    def regions(self) -> "pd.DataFrame":
        """regions.tsv: those that pass, the best first."""
        return self.table("regions")

    @property
    def sites(self) -> "pd.DataFrame":
        """sites.tsv: those that pass, in the genome's order."""
        return self.table("sites")

    @property
    def genes(self) -> "pd.DataFrame":
        """genes.tsv: every gene of the annotation, the best first."""
        return self.table("genes")

    @property
    def _finding(self) -> str:
        noun = self.found.gene_map.noun if self.found.gene_map else ""
        return finding(self.found.comparison, self.found.design, self.options, self.context, noun)

    def _samples_table(self) -> Columns:
        design, scores = self.found.design, self.similarity.components[0]
        return {
            "sample": design.names,
            "group": [design.levels[group] for group in design.groups],
            "sites": self.covered_sites,
            "depth": self.similarity.reads / self.covered_sites,
            "level": self.similarity.levels,
            "PC1": scores[:, 0],
            "PC2": scores[:, 1],
            "remark": [
                " ".join(found.sentence for found in self.outliers if found.sample == name) for name in design.names
            ],
        }

    def _draw(self) -> "Drawing":
        found = replace(self.found, comparison=replace(self.found.comparison, sites=[]))  # they may be many to pickle
        flagged, title = {outlier.sample for outlier in self.outliers}, self._finding.partition("\n")[0]
        return DeferredDrawing("diff", "diff_figure", found, self.similarity, flagged, self.close_ups, title)


@tool
def diff(
    control: "Samples | None" = None,
    treatment: "Samples | None" = None,
    options: DiffOptions | None = None,
    *,
    paired: bool = False,
    samples: "Data | None" = None,
    test: str | None = None,
    adjust: str | Sequence[str] = (),
    control_level: str | None = None,
    calls: "Samples | None" = None,
    names: Sequence[str] | None = None,
    annotation: "Data | None" = None,
    exclude_sequences: str | Sequence[str] = (),
    exclude_positions: "Samples | None" = None,
    reading: CallsOptions | None = None,
    threads: int | None = None,
) -> DiffResult:
    """Find the sites, regions and genes whose methylation differs between groups, at a false discovery rate.

    Give either ``control`` and ``treatment``, or ``samples`` and ``test``.

    control, treatment: each group's calls: a file or frame, a list of those, or a mapping from names to them.
    options: see ``DiffOptions``.
    paired: the groups list partners in the same order, or under the same names.
    samples: a sample sheet, with a row for each sample.
    test: its column that holds the groups, of which there may be two or more.
    adjust: its columns that hold covariates, such as the batch, the individual or the age.
    control_level: the group that the others are set against; by default one named like "control", or else the first.
    calls: the samples' calls, matched to the sheet's rows by name. Without them, the sheet's column ``file`` is used.
    names: one for each control and then each treatment, or for each of ``calls``, in place of the files' names.
    annotation: genes as GFF3, GTF or BED12, or any regions as BED.
    exclude_sequences: names of sequences to leave out, such as spike-ins and organelles.
    exclude_positions: BED or VCF files of positions to leave out.
    reading: see ``CallsOptions``.
    threads: the cores to use; by default those at hand, up to four.
    """
    options, reading = options or DiffOptions(), reading or CallsOptions()
    if samples is None:
        if test or adjust or control_level or is_given(calls):
            raise UsageError("no sheet is given. --test, --adjust, --control-level and --calls need --samples.")
        design, named = from_groups(control, treatment, paired, names)
    elif is_given(control) or is_given(treatment) or paired:
        raise UsageError("a sheet replaces --control, --treatment and --paired. For pairs, give a column to --adjust.")
    else:
        design, named = from_sheet(samples, test, listed(adjust), control_level, calls, names)
    if options.feature and annotation is None:
        raise UsageError("no annotation is given, so there is no --feature to test. Give --annotation too.")
    index = SequenceIndex()
    genes_source = None if annotation is None else as_source(annotation, "the annotation")
    gene_map = read_gene_map(genes_source, options, index, threads) if genes_source else None
    positions = {describe(source): read_positions(source) for source in sources(exclude_positions, "positions")}

    genes_name = describe(genes_source) if genes_source else None
    with open_methylome(named, reading, threads, index=index, annotation=genes_name) as methylome:
        if not design.residual_df and not methylome.samples[0].has_counts:
            raise DataError(
                "levels without read counts cannot be tested with one sample a side. Give counts or replicates."
            )
        exclusion = exclusion_from(methylome, listed(exclude_sequences), positions, reading.context)
        training, totals, similarity = _first_pass(methylome, exclusion, design)
        genes = (gene_map.starts, gene_map.ends) if gene_map else None
        tables = (kept for kept, _ in _less_excluded(methylome, exclusion))
        comparison = compare_groups(tables, training, design, options, genes, threads)
        best = close_ups(comparison.regions.found, methylome, exclusion)

    context = "cytosine" if reading.context == "all" else reading.context
    outliers = suspect_samples(comparison, design, similarity, context)
    _note(comparison, design, training.sites - comparison.landscape.sites, outliers)
    found = Tables(comparison, design, pl.Series(index.names, dtype=pl.String), gene_map)
    return DiffResult(found, options, context, similarity, totals.sites, outliers, best)


def _note(comparison: Differences, design: Design, untestable: int, outliers: list[Outlier]) -> None:
    ledger.left_out(None, untestable, "sites whose samples with reads cannot tell the groups from the covariates")
    if design.residual_df:
        ledger.assumed(None, f"the false discovery rate rests on {comparison.decoys} other labelling(s) of the samples")
    else:
        ledger.warn(None, NO_REPLICATES)
    for outlier in outliers:
        outlier.warn()


def _less_excluded(methylome: Methylome, exclusion: Exclusion) -> Iterator[tuple[Counts, int]]:
    for counts in methylome.counts():
        excluded = exclusion.holds(counts.keys)
        yield counts.take(np.flatnonzero(~excluded)) if excluded.any() else counts, int(excluded.sum())


def _first_pass(
    methylome: Methylome, exclusion: Exclusion, design: Design
) -> tuple[TrainingSample, SampleTotals, Similarity]:
    training, totals = TrainingSample(design), SampleTotals(len(design.names))
    similarity = SimilaritySums(design.names, [sample.has_counts for sample in methylome.samples])
    kept = excluded = 0
    for counts, left_out in _less_excluded(methylome, exclusion):
        for gatherer in (training, totals, similarity):
            gatherer.add(counts)
        kept, excluded = kept + len(counts.keys), excluded + left_out
    totals.require_distinct(design, [sample.source for sample in methylome.samples])
    ledger.left_out(None, excluded, "sites on excluded sequences or at excluded positions")
    ledger.left_out(None, kept - training.sites, "sites at which a whole group has no reads")
    return training, totals, similarity.result()
