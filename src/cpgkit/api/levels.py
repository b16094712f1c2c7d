"""How methylated each sample is, overall and by kind of region, and whether the samples agree."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import IO, TYPE_CHECKING, Any

import polars as pl

from cpgkit.api.calls import open_methylome
from cpgkit.api.controls import control_numbers
from cpgkit.api.groups import Groups, groups_by_sample
from cpgkit.api.inputs import Data, Samples, as_source, is_given, named_sources
from cpgkit.api.result import FigureFile, OtherFile, Product, Result, TableFile, tool
from cpgkit.api.samples import report_failures
from cpgkit.core import ledger
from cpgkit.core.arrays import Floats
from cpgkit.core.coordinates import SequenceIndex
from cpgkit.core.errors import DataError, UsageError, examples
from cpgkit.io.annotation import Annotation, read_annotation
from cpgkit.io.annotation.regions import select_regions
from cpgkit.io.calls.options import CallsOptions
from cpgkit.io.sequence.matching import require_shared
from cpgkit.io.stored.tracks import file_stems, write_bedgraph
from cpgkit.io.text.streams import describe
from cpgkit.io.text.writer import Table, from_rows
from cpgkit.methylome.regions import placed
from cpgkit.survey.contexts import UNKNOWN
from cpgkit.survey.options import LEVELS_CONTEXT, LevelsOptions
from cpgkit.survey.overview import GENE_PARTS, INTERGENIC, Overview, survey_methylome
from cpgkit.survey.sentences import levels_sentences

if TYPE_CHECKING:
    import pandas as pd

    from cpgkit.plots.drawing import Drawing

#: More than this share of a control's cytosines reading as methylated is a poor conversion.
POOR_CONVERSION = 0.02


@dataclass(frozen=True)
class LevelsResult(Result):
    command = "levels"
    overview: Overview
    gene_names: list[str] | None

    def products(self) -> dict[str, Product]:
        overview = self.overview
        products: dict[str, Product] = {}
        if (genes := self.gene_names) is not None:
            products["genes"] = TableFile(
                "gene_levels.tsv", lambda: [{"gene": genes, **overview.level_columns("genes")}]
            )
        products["samples"] = TableFile("samples.tsv", lambda: [_table(overview.sample_rows())])
        products["distribution"] = TableFile("distribution.tsv", lambda: [_table(overview.distribution_rows())])
        if overview.features:
            products["features"] = TableFile("features.tsv", lambda: [_table(overview.feature_rows())])
        if similarity := overview.similarity:
            products["correlation"] = TableFile("correlation.tsv", lambda: [similarity.pairs_table()])
            products["pca"] = TableFile("pca.tsv", lambda: [similarity.components_table()])
        products["windows"] = TableFile("windows.tsv", lambda: [self._windows_table()])
        products["levels"] = FigureFile("levels", self._draw)
        stems = file_stems(overview.names)
        for sample, context, levels in overview.parts():
            name = f"tracks/{stems[sample.name]}_{context}"
            products[name] = OtherFile(f"{name}.bedgraph", partial(self._write_track, levels.windows))
        return products

    @property
    def answer(self) -> str:
        return "\n".join(levels_sentences(self.overview))

    @property
    def samples(self) -> "pd.DataFrame":
        """samples.tsv: a row for each sample and context."""
        return self.table("samples")

    @property
    def features(self) -> "pd.DataFrame":
        """features.tsv: the averages M, R and C of each kind of region."""
        return self.table("features")

    @property
    def genes(self) -> "pd.DataFrame":
        """gene_levels.tsv: a row for each gene, and a column for each sample and context."""
        return self.table("genes")

    def _windows_table(self) -> Table:
        places = self.overview.window_places().with_columns(pl.col("start") + 1)
        levels = pl.DataFrame(dict(self.overview.level_columns("windows"))).cast(pl.Float64)
        return places.hstack(levels).filter(levels.select(pl.any_horizontal(pl.all().is_not_nan())).to_series())

    def _write_track(self, levels: Floats, stream: IO[bytes]) -> None:
        write_bedgraph(self.overview.window_places(), levels, stream)

    def _draw(self) -> "Drawing":
        from cpgkit.plots.levels import levels_figure

        return levels_figure(self.overview)


@tool
def levels(
    calls: Samples,
    annotation: "Data | None" = None,
    options: LevelsOptions | None = None,
    *,
    regions: "Samples | None" = None,
    names: Sequence[str] | None = None,
    groups: Groups | None = None,
    reading: CallsOptions | None = None,
    threads: int | None = None,
) -> LevelsResult:
    """Each sample's levels in every context, by kind of region, gene and window; and how alike the samples are.

    A sample that cannot be read is left out with a warning. If none can, ``DataError`` is raised.

    calls: per-cytosine calls of one sample, a list of samples, or a mapping from their names to them.
    annotation: genes, for the averages of their parts and the table of genes.
    options: see ``LevelsOptions``.
    regions: further sets of regions to average over: one, a list, or a mapping from their names to them.
    names: one for each sample, in place of the files' names.
    groups: a label for each sample. Outliers are then sought within groups, and swapped labels between them.
    reading: how the calls are read; see ``CallsOptions``. By default all contexts are; in your own, set
        ``context="all"`` for that.
    threads: the cores to use; by default those at hand, up to four.
    """
    options, reading = options or LevelsOptions(), reading or CallsOptions(context=LEVELS_CONTEXT)
    files = named_sources(calls, names)
    labels = groups_by_sample(groups, list(files))
    if options.feature and annotation is None:
        raise UsageError("--feature chooses from an annotation, and none is given. Add --annotation.")
    model = None if annotation is None else read_annotation(as_source(annotation, "the annotation"), threads)
    parts = _gene_parts(model, options) if model else {}
    kinds = {kind: select_regions(model, kind) for kind in options.feature if model and kind not in parts}
    given = named_sources(regions, stem="regions") if is_given(regions) else {}
    if clashing := [name for name in given if name in (*parts, *kinds, *([INTERGENIC] if parts else []))]:
        raise UsageError(f"the annotation already gives {examples(clashing)}. Use --regions-name for another name.")
    extra = {name: select_regions(read_annotation(source, threads)) for name, source in given.items()}

    index = SequenceIndex()
    gene_parts, others = ({name: placed(rows, index) for name, rows in sets.items()} for sets in (parts, kinds))
    failures: dict[str, DataError] = {}
    partner = model.source if model else None
    with open_methylome(
        files, reading, threads, index=index, annotation=partner, mixed=True, failures=failures
    ) as methylome:
        if not methylome.samples:
            report_failures(failures, len(files))
        for name, rows in extra.items():
            require_shared(rows["chrom"], describe(given[name]), methylome.sequences(), "the calls")
            others[name] = placed(rows, index)
        controls = control_numbers(methylome, options.control_sequence)
        overview, empty = survey_methylome(methylome, gene_parts, others, controls, labels, options, threads)
    report_failures(failures | empty, len(files))
    _warn(overview, has_control=len(controls) > 0)
    return LevelsResult(overview, parts["gene"]["name"].to_list() if parts else None)


def _gene_parts(model: Annotation, options: LevelsOptions) -> dict[str, pl.DataFrame]:
    """The rows of a plain BED file are taken as genes. Without any intron, exons say no more than genes do."""
    if not model.has_gene_models and options.feature:
        return {}
    spliced = model.exons.height > model.transcripts.height
    parts = [part for part in GENE_PARTS if spliced or part in ("promoter", "gene")]
    with ledger.recording(ledger.Ledger(logs=False)) as held:
        selected = {part: select_regions(model, part, options.promoter_length) for part in parts}
    ledger.current().extend(dict.fromkeys(held.notes))  # each part says again which isoforms it left out
    return selected


def _warn(overview: Overview, has_control: bool) -> None:
    for outlier in overview.outliers:
        outlier.warn()
    named = {outlier.sample for outlier in overview.outliers if outlier.kind == "conversion"}
    for sample in overview.samples:
        if UNKNOWN in sample.contexts:
            ledger.warn(sample.name, "its contexts are unknown, and are reported as one. Give --genome to split them")
        if has_control and not sample.control:
            ledger.warn(sample.name, "it has no reads on the control sequence, so its conversion is unknown")
        elif (rate := sample.non_conversion()) > POOR_CONVERSION and sample.name not in named:
            ledger.warn(sample.name, f"{rate:.1%} of its control is unconverted, so its levels read too high")


def _table(rows: Iterable[Mapping[str, Any]]) -> Table:
    rows = list(rows)
    return from_rows(rows, rows[0])
