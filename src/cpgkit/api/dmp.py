"""Find each sample's differentially methylated positions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from cpgkit.api.inputs import Data, Samples, as_source, is_given, listed, named_data, named_sources
from cpgkit.api.result import FigureFile, OtherFile, Product, Result, TableFile, tool
from cpgkit.core.errors import UsageError, blaming
from cpgkit.core.parallel import Progress, silently
from cpgkit.core.roc import Roc
from cpgkit.io.annotation import read_annotation
from cpgkit.io.sequence.matching import require_shared
from cpgkit.io.stored.bed import write_dmp_bed
from cpgkit.io.stored.divergences import read_sites
from cpgkit.io.stored.models import read_models
from cpgkit.io.text.streams import Source, describe
from cpgkit.io.text.writer import to_pandas, write_blocks
from cpgkit.signal.chosen_models import ChosenModel, chosen_models
from cpgkit.signal.cutpoint import cutpoint_table
from cpgkit.signal.experiment import Findings, Member, find_dmps, sites_by_sequence
from cpgkit.signal.options import CUT_POINT_RULE, DmpOptions
from cpgkit.signal.positions import CONTROL, TREATMENT, UNGROUPED, count_in_genes
from cpgkit.signal.screening import screen

if TYPE_CHECKING:
    import pandas as pd

    from cpgkit.plots.drawing import Drawing


@dataclass(frozen=True)
class DmpResult(Result):
    command = "dmp"
    findings: Findings
    gene_counts: pl.DataFrame | None

    def products(self) -> dict[str, Product]:
        found, roc, genes = self.findings, self.findings.roc, self.gene_counts
        # Methyl-IT's lists keep every digit, so that they can be held against a cut-point.
        exactly = partial(write_blocks, exact=True)
        write_dmps = partial(write_blocks, exact=found.options.rule == CUT_POINT_RULE)
        products: dict[str, Product] = {
            "dmps": TableFile("dmps.tsv", lambda: [found.dmps], write_dmps),
            "potential_dmps": TableFile("potential_dmps.tsv", lambda: [found.potential], exactly),
            "summary": TableFile("summary.tsv", lambda: [found.summary()]),
            "bed": OtherFile("dmps.bed", partial(write_dmp_bed, found.dmps)),
        }
        if roc:
            cutpoint = cutpoint_table(roc, found.potential, found.divergence)
            products["cutpoint"] = TableFile("cutpoint.tsv", lambda: [cutpoint], exactly)
            products["roc"] = FigureFile("roc", partial(self._draw_cutpoint, roc))
        if genes is not None:
            products["genes"] = TableFile("genes.tsv", lambda: [genes])
        return products | {"changes": FigureFile("dmps", self._draw_changes)}

    @property
    def answer(self) -> str:
        return "\n".join(self.findings.sentences())

    @property
    def dmps(self) -> "pd.DataFrame":
        """dmps.tsv: a row for each DMP of each sample."""
        return to_pandas(self.findings.dmps)

    @property
    def potential_dmps(self) -> "pd.DataFrame":
        """potential_dmps.tsv: the sites in the tail of their sample's model."""
        return to_pandas(self.findings.potential)

    @property
    def summary(self) -> "pd.DataFrame":
        """summary.tsv: a row for each sample."""
        return self.table("summary")

    @property
    def cutpoint(self) -> "pd.DataFrame | None":
        """cutpoint.tsv, with groups and the rule "cut-point"."""
        return self.tables.get("cutpoint")

    @property
    def genes(self) -> "pd.DataFrame | None":
        """genes.tsv, with an annotation."""
        return self.tables.get("genes")

    def _draw_changes(self) -> "Drawing":
        from cpgkit.plots.dmp import changes_figure

        return changes_figure(self.findings)

    def _draw_cutpoint(self, roc: Roc) -> "Drawing":
        from cpgkit.plots.dmp import cutpoint_figure

        return cutpoint_figure(roc, self.findings)


@tool
def dmp(
    samples: Samples = (),
    options: DmpOptions | None = None,
    *,
    models: Data,
    controls: Samples = (),
    treatments: Samples = (),
    annotation: "Data | None" = None,
    names: Sequence[str] | None = None,
    threads: int | None = None,
    progress: Progress = silently,
) -> DmpResult:
    """Find the sites at which each sample differs from the reference, at a set false discovery rate.

    The controls show how much individuals differ anyway. Without groups, that is judged from each sample itself.

    samples, controls, treatments: each a divergence table, a list of them, or a mapping from names to them.
    options: see ``DmpOptions``.
    models: gof's result for the same samples, or its table of models.
    annotation: genes, in which the DMPs are counted.
    names: for the controls, the treatments, then the other samples.
    threads: the cores to use; by default those at hand, up to four.
    progress: wraps the samples as they finish, and is told their number.
    """
    options = options or DmpOptions()
    named, groups = _grouped({CONTROL: controls, TREATMENT: treatments, UNGROUPED: samples}, names)
    models = as_source(models, "the models")
    with blaming(describe(models)):
        chosen = chosen_models(read_models(models, list(named)), list(named), options)
    annotation = None if annotation is None else as_source(annotation, "the annotation")
    genes = None if annotation is None else read_annotation(annotation, threads).genes

    work = (
        _screened(source, group, model, options, threads)
        for source, group, model in zip(named.values(), groups, chosen, strict=True)
    )
    members = list(progress(work, len(named)))
    findings = find_dmps(members, options)
    if genes is None or annotation is None:
        return DmpResult(findings, None)
    spellings = require_shared(
        sites_by_sequence(members), "the divergence tables", genes["chrom"], describe(annotation)
    )
    return DmpResult(findings, count_in_genes(findings.dmps, genes, list(named), spellings))


def _grouped(given: dict[str, Samples], names: Sequence[str] | None) -> tuple[dict[str, Source], list[str]]:
    """Each sample's table by its name, and its group."""
    members: list[Data] = []
    groups: list[str] = []
    labels: list[str] = []
    for group, samples in given.items():
        members += listed(samples)
        groups += [group] * len(listed(samples))
        if is_given(samples) and not names:
            labels += named_data(samples, stem=group)
    if not members:
        raise UsageError("no divergence table is given. Give samples, or --control and --treatment.")
    if (CONTROL in groups) != (TREATMENT in groups):
        raise UsageError(
            "a comparison needs both --control and --treatment. Give both, or plain samples without either."
        )
    return named_sources(members, names or labels), groups


def _screened(source: Source, group: str, model: ChosenModel, options: DmpOptions, threads: int | None) -> Member:
    with blaming(describe(source)):
        blocks, context = read_sites(source, model.column, threads)
        return Member(model.sample, group, context, model, screen(blocks, model, options, threads))
