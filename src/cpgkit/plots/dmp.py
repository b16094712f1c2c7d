"""dmp's figures: each sample's DMPs and changes of level, and the cut-point of Methyl-IT's rule."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from cpgkit.core.roc import Roc
from cpgkit.plots.drawing import PaperFigure, new_figure
from cpgkit.plots.lettering import legible, legible_names
from cpgkit.plots.roc import draw_roc
from cpgkit.plots.style import BLUE, GREEN, GREY, ORANGE, RED
from cpgkit.signal.cutpoint import divergences_of
from cpgkit.signal.experiment import Findings
from cpgkit.signal.positions import CONTROL, HYPER, HYPO, TREATMENT, UNGROUPED
from cpgkit.signal.screening import CHANGE_EDGES

BINS = 60
_GROUPS = {CONTROL: ("Controls", GREY), TREATMENT: ("Treated", ORANGE), UNGROUPED: ("Samples", GREEN)}


def changes_figure(findings: Findings) -> PaperFigure:
    names = [member.name for member in findings.members]
    with new_figure(max(2.9, 1.1 + 0.16 * len(names)), names, layout="constrained") as figure:
        counts, changes = figure.subplots(1, 2)
        _draw_counts(counts, findings)
        _draw_changes(changes, findings)
        figure.suptitle(f"{_in_context('DMPs', findings)} {findings.standard}", x=0.01, ha="left", fontsize=10)
    return figure


def _draw_counts(axes: Axes, findings: Findings) -> None:
    summary = findings.summary()
    rows = np.arange(summary.height)
    reach = 1.45 * max(1, *summary[HYPO], *summary[HYPER])
    for direction, side, colour, anchor in ((HYPO, -1, BLUE, "right"), (HYPER, 1, RED, "left")):
        counts = summary[direction].to_numpy().astype(int)
        axes.barh(rows, side * counts, height=0.6, color=colour)
        for row, count in enumerate(counts):
            axes.text(side * (count + reach / 40), row, f"{count:,}", ha=anchor, va="center_baseline", fontsize=7)
    axes.axvline(0, color="black", linewidth=0.6)
    axes.set_yticks(rows, legible_names(list(summary["sample"]), 28))
    margin = max(0.6, (4 - summary.height) / 2)
    axes.set(xlim=(-reach, reach), ylim=(summary.height - 1 + margin, -margin), title="DMPs of each sample")
    axes.set_xlabel("Sites that lost (left) or gained (right) methylation")
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, symmetric=True))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda count, _: f"{abs(count):,.0f}"))


def _draw_changes(axes: Axes, findings: Findings) -> None:
    """The axis holds logarithms under plain labels, since a log scale's labels need the slow mathematics parser."""
    middles, lines = (CHANGE_EDGES[1:] + CHANGE_EDGES[:-1]) / 2, {}
    for member in findings.members:
        label, colour = _GROUPS[member.group]
        shares = np.maximum(member.screening.changes / member.screening.sites, 1e-9)
        (lines[label],) = axes.plot(middles, np.log10(shares), color=colour, linewidth=1, alpha=0.8)
    decades = int(np.clip(np.log10(max(member.screening.sites for member in findings.members)), 2, 5))
    axes.set_yticks(range(-decades, 1), [f"{100 * 10.0**power:g}%" for power in range(-decades, 1)])
    axes.set(xlim=(-1, 1), ylim=(-decades, 0), xticks=np.linspace(-1, 1, 5), title="All sites, a line for each sample")
    axes.set(xlabel="Level in the sample minus level in the reference", ylabel="Share of the sites")
    if len(lines) > 1:
        axes.legend(lines.values(), lines.keys(), loc="upper right")


def _in_context(sites: str, findings: Findings) -> str:
    return sites if findings.context in (None, "all") else f"{findings.context} {sites}"


def cutpoint_figure(roc: Roc, findings: Findings) -> PaperFigure:
    controls, treatments = (divergences_of(findings.potential, group) for group in (CONTROL, TREATMENT))
    divergence = findings.divergence
    label = legible(divergence, 24)
    with new_figure(3.3, [divergence]) as figure:
        margins = {"left": 0.09, "right": 0.98, "bottom": 0.14, "top": 0.9, "wspace": 0.22, "width_ratios": (1.35, 1)}
        spread, curve = figure.subplots(1, 2, gridspec_kw=margins)
        top = np.max([np.quantile(controls, 0.99), np.quantile(treatments, 0.99), roc.cutpoint]) * 1.05
        edges = np.linspace(0, top, BINS + 1)
        for name, values, colour in (("Controls", controls, GREY), ("Treatments", treatments, ORANGE)):
            shares = np.histogram(values, edges)[0] / values.size
            spread.stairs(shares, edges, fill=True, color=colour, alpha=0.6, label=f"{name} ({values.size:,})")
        spread.axvline(roc.cutpoint, color=RED, linewidth=1, label=f"Cut-point {roc.cutpoint:.4g}")
        spread.set(
            title=f"Potential {_in_context('DMPs', findings)}", xlabel=label, ylabel="Share of the group", xlim=(0, top)
        )
        spread.margins(y=0.3)
        spread.xaxis.set_major_locator(MaxNLocator(6))
        spread.legend(loc="upper right", frameon=True, edgecolor="none")
        draw_roc(curve, roc, f"{label} > {roc.cutpoint:.4g}")
        curve.set_title("Treatments against controls")
    return figure
