"""Find differentially methylated positions under each sample's noise model."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, TypeAlias

import polars as pl

from cpgkit.api.figures import Drawable
from cpgkit.core.errors import DataError, UsageError, blaming, examples
from cpgkit.core.parallel import Progress, silently
from cpgkit.core.roc import Roc, roc_curve
from cpgkit.io.annotation import read_annotation
from cpgkit.io.sequence.matching import require_shared
from cpgkit.io.stored.divergences import read_sites
from cpgkit.io.stored.models import read_models
from cpgkit.io.text.names import sample_names
from cpgkit.io.text.streams import Source, describe, source_list
from cpgkit.io.text.writer import to_pandas
from cpgkit.signal.groups import (
    CONTROL,
    TREATMENT,
    UNGROUPED,
    Member,
    cutpoint_table,
    divergences_of,
    potential_table,
    summary_table,
)
from cpgkit.signal.options import DmpOptions
from cpgkit.signal.positions import NoiseModel, Screening, count_in_genes, screen

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

Sources: TypeAlias = Source | Sequence[Source]

WEAK_AREA = 0.6


@dataclass(frozen=True)
class DmpResult(Drawable):
    tables: dict[str, pl.DataFrame]  # by the name of the file, less its extension
    roc: Roc | None
    divergence: str  # the name of what the cut-point applies to

    @property
    def dmps(self) -> "pd.DataFrame":
        return to_pandas(self.tables["dmps"])

    @property
    def potential_dmps(self) -> "pd.DataFrame":
        return to_pandas(self.tables["potential_dmps"])

    @property
    def summary(self) -> "pd.DataFrame":
        return to_pandas(self.tables["summary"])

    @property
    def cutpoint(self) -> "pd.DataFrame | None":
        return to_pandas(self.tables["cutpoint"]) if self.roc else None

    @property
    def genes(self) -> "pd.DataFrame | None":
        return to_pandas(self.tables["genes"]) if "genes" in self.tables else None

    def draw(self, stream: IO[bytes], figure_format: str) -> None:
        from cpgkit.plots.dmp import save_cutpoint

        if not self.roc:
            raise UsageError("there is no cut-point to draw. Give controls and treatments.")
        controls, treatments = (divergences_of(self.tables["potential_dmps"], group) for group in (CONTROL, TREATMENT))
        save_cutpoint(self.roc, controls, treatments, self.divergence, stream, figure_format)


def dmp(
    samples: Sources = (),
    options: DmpOptions | None = None,
    *,
    models: Source,
    controls: Sources = (),
    treatments: Sources = (),
    annotation: Source | None = None,
    names: Sequence[str] | None = None,
    threads: int | None = None,
    progress: Progress = silently,
) -> DmpResult:
    """Screen divergence tables with the models that gof wrote for them.

    With controls and treatments, the DMPs of every sample are its potential DMPs above the cut-point between those
    groups. Without them, every potential DMP is a DMP. ``names`` runs over controls, treatments, then samples.
    """
    options = options or DmpOptions()
    sources, groups = _grouped({CONTROL: controls, TREATMENT: treatments, UNGROUPED: samples})
    names = sample_names(sources, names)
    noise = read_models(models, names, options)
    divergence = _shared_divergence(noise, models)
    genes = None if annotation is None else read_annotation(annotation, threads).genes

    work = (_screen(source, model, options, threads) for source, model in zip(sources, noise, strict=True))
    screenings = list(progress(work, len(names)))
    members = list(map(Member, names, groups, noise, screenings))
    if genes is not None:
        sequences = sorted(set[str]().union(*(screening.sequences for screening in screenings)))
        require_shared(sequences, "the divergence tables", genes["chrom"].unique(maintain_order=True), str(annotation))
    for member in members:
        _log_screening(member)

    potential = potential_table(members)
    tables = {"potential_dmps": potential, "dmps": potential}
    roc = _find_cutpoint(potential, divergence) if CONTROL in groups else None
    if roc:
        tables["dmps"] = potential.filter(pl.col("divergence") > roc.cutpoint)
        tables["cutpoint"] = cutpoint_table(roc, potential, divergence)
    tables["summary"] = summary_table(members, tables["dmps"])
    if genes is not None:
        tables["genes"] = count_in_genes(tables["dmps"], genes, names)
    return DmpResult(tables, roc, divergence)


def _grouped(given: dict[str, Sources]) -> tuple[list[Source], list[str]]:
    sources: list[Source] = []
    groups: list[str] = []
    for group, members in given.items():
        members = source_list(members) if members else []
        sources += members
        groups += [group] * len(members)
    if not sources:
        raise UsageError("no divergence table is given. Give samples, or --control and --treatment.")
    if (CONTROL in groups) != (TREATMENT in groups):
        raise UsageError(
            "a cut-point needs both --control and --treatment. Give both, or plain samples without either."
        )
    return sources, groups


def _shared_divergence(noise: Sequence[NoiseModel], models: Source) -> str:
    labels = sorted({f"|{model.column}|" if model.absolute else model.column for model in noise})
    if len(labels) > 1:
        raise DataError(
            f"the models were fitted to different divergences ({examples(labels)}). Fit the same one for every sample.",
            describe(models),
        )
    return labels[0]


def _screen(source: Source, model: NoiseModel, options: DmpOptions, threads: int | None) -> Screening:
    with blaming(describe(source)):
        return screen(read_sites(source, model.column, threads), model, options)


def _log_screening(member: Member) -> None:
    name, _, model, found = member
    log.info(
        "%s: %s potential DMPs among %s sites, under %s; left out %s without a value and %s within the TV cut.",
        name,
        f"{found.potential.height:,}",
        f"{found.sites:,}",
        model.name,
        f"{found.missing:,}",
        f"{found.below_tv_cut:,}",
    )
    if model.n is not None and model.n != found.positive:
        counts = f"its model was fitted to {model.n:,} positive values, but its table has {found.positive:,}"
        log.warning("%s: %s. Check that the names match the files, and that the file is whole.", name, counts)


def _find_cutpoint(potential: pl.DataFrame, divergence: str) -> Roc:
    scores = {group: divergences_of(potential, group) for group in (TREATMENT, CONTROL)}
    for group, values in scores.items():
        if not values.size:
            raise DataError(
                f"the {group}s have no potential DMPs, so there is no cut-point. "
                "Lower --tv-cut, raise --significance, or give the tables as plain samples."
            )
    roc = roc_curve(scores[TREATMENT], scores[CONTROL])
    figures = f"sensitivity {roc.sensitivity:.3f}, specificity {roc.specificity:.3f}, area {roc.area:.3f}"
    log.info("DMPs are the potential DMPs with %s above %.6g (%s).", divergence, roc.cutpoint, figures)
    if roc.area < WEAK_AREA:
        log.warning("The treatments hardly diverge more than the controls, so these DMPs may well be noise.")
    return roc
