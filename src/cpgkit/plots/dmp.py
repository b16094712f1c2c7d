"""The cut-point between controls and treatments: their potential DMPs, and the ROC curve."""

import numpy as np
from matplotlib.ticker import MaxNLocator

from cpgkit.core.arrays import Floats
from cpgkit.core.roc import Roc
from cpgkit.plots.drawing import PaperFigure, new_figure
from cpgkit.plots.lettering import legible
from cpgkit.plots.roc import draw_roc
from cpgkit.plots.style import GREY, ORANGE, RED

BINS = 60


def cutpoint_figure(roc: Roc, controls: Floats, treatments: Floats, divergence: str) -> PaperFigure:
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
        spread.set(title="Potential DMPs", xlabel=label, ylabel="Share of the group", xlim=(0, top))
        spread.margins(y=0.3)
        spread.xaxis.set_major_locator(MaxNLocator(6))
        spread.legend(loc="upper right", frameon=True, edgecolor="none")
        draw_roc(curve, roc, f"{label} > {roc.cutpoint:.4g}")
        curve.set_title("Treatments against controls")
    return figure
