"""The screened samples of an experiment, and the DMPs that a rule finds in them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from cpgkit.core import ledger
from cpgkit.core.errors import examples
from cpgkit.core.roc import Roc
from cpgkit.signal.chosen_models import ChosenModel
from cpgkit.signal.cutpoint import find_cutpoint
from cpgkit.signal.options import FDR_RULE, DmpOptions
from cpgkit.signal.positions import CONTROL, HYPER, HYPO, TREATMENT
from cpgkit.signal.provenance import refuse_their_centre, require_one_reference
from cpgkit.signal.screening import Screening
from cpgkit.signal.significance import significant
from cpgkit.signal.variation import variation_of_controls, variation_within


class Member(NamedTuple):
    name: str
    group: str
    context: str | None
    model: ChosenModel
    screening: Screening


@dataclass(frozen=True)
class Findings:
    members: Sequence[Member]
    options: DmpOptions
    potential: pl.DataFrame
    dmps: pl.DataFrame
    roc: Roc | None  # of the cut-point

    @property
    def context(self) -> str | None:
        named = {member.context for member in self.members}
        return named.pop() if len(named) == 1 else None

    @property
    def divergence(self) -> str:
        return self.members[0].model.divergence

    @property
    def standard(self) -> str:
        """What the DMPs have met."""
        if self.options.rule == FDR_RULE:
            return f"at a false discovery rate of {100 * self.options.fdr:g}%"
        return "by Methyl-IT's rule, with no false discovery rate"

    def summary(self) -> pl.DataFrame:
        samples = pl.DataFrame(
            {
                "sample": member.name,
                "group": member.group,
                "sites": member.screening.sites,
                "potential_dmps": member.screening.potential.height,
                "model": member.model.name,
                "critical_value": member.model.distribution.critical_value(self.options.significance),
            }
            for member in self.members
        )
        by_direction = {direction: (pl.col("direction") == direction).sum() for direction in (HYPER, HYPO)}
        counts = self.dmps.group_by("sample").agg(dmps=pl.len(), **by_direction)
        table = samples.join(counts, on="sample", how="left", maintain_order="left").fill_null(0)
        first = ("sample", "group", "dmps", HYPER, HYPO)
        return table.select(*first, pl.exclude(first))

    def sentences(self) -> list[str]:
        summary = self.summary()
        lines = [
            f"{sample}: {dmps:,} DMPs among {sites:,} sites ({hyper:,} gained and {hypo:,} lost methylation)"
            for sample, dmps, sites, hyper, hypo in summary.select("sample", "dmps", "sites", HYPER, HYPO).rows()
        ]
        counts = {group: summary.filter(group=group)["dmps"] for group in (TREATMENT, CONTROL)}
        if len(counts[CONTROL]):
            treated, control = map(_span, counts.values())
            opening = f"{treated} DMPs in each treated sample and {control} in each control, {self.standard}"
        else:
            opening = f"{_span(summary['dmps'])} DMPs in {examples(summary['sample'])}, {self.standard}"
            lines.append("Without controls, DMPs show that a sample differs from the reference, not what caused that")
        if self.dmps.is_empty():
            lines.append("'cpgkit diff' pools replicates and neighbouring sites, and so finds smaller changes")
        return [f"{line}." for line in (opening, *lines)]


def find_dmps(members: Sequence[Member], options: DmpOptions) -> Findings:
    controls = [member for member in members if member.group == CONTROL]
    require_one_reference({member.name: member.screening.sketch for member in members}, must_overlap=bool(controls))
    for pool in (controls, members):
        refuse_their_centre({member.name: member.screening.sketch for member in pool})
    for member in members:
        _note_screening(member)

    potential = _joined(members, [member.screening.potential for member in members])
    if options.rule == FDR_RULE:
        return Findings(members, options, potential, _joined(members, _significant(members, options.fdr)), None)
    ledger.warn(None, "--rule cut-point finds DMPs even where nothing changed, and takes depth for treatment")
    if not controls:
        return Findings(members, options, potential, potential, None)
    roc = find_cutpoint(potential, members[0].model.divergence)
    return Findings(members, options, potential, potential.filter(pl.col("divergence") > roc.cutpoint), roc)


def sites_by_sequence(members: Sequence[Member]) -> Counter[str]:
    sites = Counter[str]()
    for member in members:
        sites.update(member.screening.sequences)
    return sites


def _significant(members: Sequence[Member], fdr: float) -> list[pl.DataFrame]:
    tested = [(member.group, member.screening.evidence) for member in members if member.screening.evidence]
    if controls := [evidence.bins for group, evidence in tested if group == CONTROL]:
        ledger.assumed(None, "the controls show how much individuals differ from the reference without a treatment")
        variation = variation_of_controls(controls)
        return [significant(evidence, variation.scaled_to(evidence.bins), fdr) for _, evidence in tested]
    ledger.assumed(None, "without controls, each sample's unchanged sites show how much individuals differ")
    return [significant(evidence, variation_within(evidence.bins), fdr) for _, evidence in tested]


def _joined(members: Sequence[Member], tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(
        table.select(pl.lit(member.name).alias("sample"), pl.lit(member.group).alias("group"), pl.all())
        for member, table in zip(members, tables, strict=True)
    )


def _note_screening(member: Member) -> None:
    name, found = member.name, member.screening
    potential = f"{found.potential.height:,} are potential DMPs under {member.model.name}"
    ledger.read(name, found.sites, f"sites, of which {potential}")
    ledger.left_out(name, found.missing, "sites without a value, from the potential DMPs")
    ledger.left_out(name, found.within_tv_cut, "sites within the TV cut, from the potential DMPs")


def _span(counts: pl.Series) -> str:
    fewest, most = min(counts), max(counts)
    return f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
