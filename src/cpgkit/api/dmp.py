"""Find differentially methylated positions under each sample's noise model."""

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
from cpgkit.io.text.writer import to_pandas
from cpgkit.signal.chosen_models import ChosenModel, chosen_models
from cpgkit.signal.groups import (
    CONTROL,
    TREATMENT,
    UNGROUPED,
    Member,
    divergences_of,
    dmp_tables,
)
from cpgkit.signal.options import DmpOptions
from cpgkit.signal.positions import Screening, count_in_genes, screen

if TYPE_CHECKING:
    import pandas as pd

    from cpgkit.plots.drawing import Drawing


@dataclass(frozen=True)
class DmpResult(Result):
    command = "dmp"
    frames: dict[str, pl.DataFrame]  # by the name of the file, less its extension
    roc: Roc | None
    divergence: str  # the name of what the cut-point applies to

    def products(self) -> dict[str, Product]:
        products: dict[str, Product] = {
            name: TableFile(f"{name}.tsv", partial(self._blocks, name)) for name in self.frames
        }
        products["bed"] = OtherFile("dmps.bed", partial(write_dmp_bed, self.frames["dmps"]))
        if self.roc:
            products["roc"] = FigureFile("roc", partial(self._draw, self.roc))
        return products

    @property
    def answer(self) -> str:
        counts = self.frames["summary"].select("sample", "dmps", "sites").rows()
        return "\n".join(f"{sample}: {dmps:,} DMPs among {sites:,} sites." for sample, dmps, sites in counts)

    @property
    def dmps(self) -> "pd.DataFrame":
        return to_pandas(self.frames["dmps"])

    @property
    def potential_dmps(self) -> "pd.DataFrame":
        return to_pandas(self.frames["potential_dmps"])

    @property
    def summary(self) -> "pd.DataFrame":
        return to_pandas(self.frames["summary"])

    @property
    def cutpoint(self) -> "pd.DataFrame | None":
        return to_pandas(self.frames["cutpoint"]) if self.roc else None

    @property
    def genes(self) -> "pd.DataFrame | None":
        return to_pandas(self.frames["genes"]) if "genes" in self.frames else None

    def _blocks(self, name: str) -> list[pl.DataFrame]:
        return [self.frames[name]]

    def _draw(self, roc: Roc) -> "Drawing":
        from cpgkit.plots.dmp import cutpoint_figure

        controls, treatments = (divergences_of(self.frames["potential_dmps"], group) for group in (CONTROL, TREATMENT))
        return cutpoint_figure(roc, controls, treatments, self.divergence)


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
    """Screen divergence tables with the models that gof wrote for them.

    With controls and treatments, the DMPs of every sample are its potential DMPs above the cut-point between those
    groups. Without them, every potential DMP is a DMP.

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
    names, sources = list(named), named.values()
    models = as_source(models, "the models")
    annotation = None if annotation is None else as_source(annotation, "the annotation")
    with blaming(describe(models)):
        noise = chosen_models(read_models(models), names, options)
    divergence = noise[0].divergence
    genes = None if annotation is None else read_annotation(annotation, threads).genes

    work = (_screen(source, model, options, threads) for source, model in zip(sources, noise, strict=True))
    screenings = list(progress(work, len(names)))
    members = list(map(Member, names, groups, noise, screenings))
    if genes is not None and annotation:
        sequences = sorted(set[str]().union(*(screening.sequences for screening in screenings)))
        require_shared(
            sequences, "the divergence tables", genes["chrom"].unique(maintain_order=True), describe(annotation)
        )

    tables, roc = dmp_tables(members, divergence)
    if genes is not None:
        tables["genes"] = count_in_genes(tables["dmps"], genes, names)
    return DmpResult(tables, roc, divergence)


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
            "a cut-point needs both --control and --treatment. Give both, or plain samples without either."
        )
    return named_sources(members, names or labels), groups


def _screen(source: Source, model: ChosenModel, options: DmpOptions, threads: int | None) -> Screening:
    with blaming(describe(source)):
        return screen(read_sites(source, model.column, threads), model, options)
