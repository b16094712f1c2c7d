"""Ratios against measured levels, the ratios of each class of gene, and the ROC curve."""

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.ticker import MaxNLocator

from cpgkit.oe.calibration import Calibration
from cpgkit.oe.options import PAPER_CUTOFF
from cpgkit.plots.drawing import PaperFigure, new_figure
from cpgkit.plots.lettering import legible
from cpgkit.plots.roc import draw_roc
from cpgkit.plots.style import BLUE, GREY, LIGHT_GREY, RED


def calibration_figure(found: Calibration, name: str) -> PaperFigure:
    with new_figure(3.15, [name]) as figure:
        figure.text(0.075, 0.94, f"{legible(name)}: ratios against measured methylation", fontsize=10)
        cloud, classes, roc = (figure.add_axes((0.075 + 0.325 * place, 0.25, 0.25, 0.571)) for place in range(3))
        reach = 1.1 * max(float(np.quantile(found.ratios, 0.998)), PAPER_CUTOFF)
        top = 1.02 * found.levels.max()
        bins = int(np.clip(np.sqrt(len(found.ratios)), 20, 50))

        counts = np.histogram2d(found.levels, found.ratios, bins, [(0, top), (0, reach)])[0]
        greys = LinearSegmentedColormap.from_list("genes", [LIGHT_GREY, "black"])
        shading = LogNorm(1, max(counts.max(), 2))
        cloud.imshow(
            counts, greys, shading, origin="lower", extent=(0, reach, 0, top), aspect="auto", interpolation="none"
        )
        cloud.axhline(found.threshold, color=RED, linewidth=0.8)
        cloud.set(title=f"a  Spearman's \u03c1 = {found.spearman:.2f}", ylabel="Measured level")

        groups = (
            (found.methylated, RED, f"Methylated (level \u2265 {found.threshold:g})"),
            (~found.methylated, BLUE, "Unmethylated"),
        )
        for members, colour, label in groups:
            heights, edges = np.histogram(found.ratios[members], bins, (0, reach))
            classes.stairs(heights, edges, fill=True, color=colour, alpha=0.45, label=f"{label}: {members.sum():,}")
        classes.set(title="b  Genes by class", ylabel="Genes")
        classes.yaxis.set_major_locator(MaxNLocator(5, integer=True))

        useful = not np.isnan(found.best_cutoff)
        for axes in (cloud, classes):
            axes.axvline(
                PAPER_CUTOFF, color=GREY, linestyle=":", linewidth=0.9, label=f"Usual cut-off ({PAPER_CUTOFF})"
            )
            if useful:
                axes.axvline(found.best_cutoff, color="black", lw=0.9, label=f"Best cut-off ({found.best_cutoff:.3g})")
            axes.set(xlim=(0, reach), xlabel="Observed/expected ratio")
        figure.legend(*classes.get_legend_handles_labels(), loc="lower center", ncols=4, fontsize=7, columnspacing=1.2)
        draw_roc(roc, found.roc, f"Ratio < {found.best_cutoff:.3g}" if useful else "No useful cut-off")
        roc.legend(loc="lower right", fontsize=7)
        roc.set_title("c  Prediction from the ratio")
    return figure
