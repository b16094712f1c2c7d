"""A ROC curve with its best cut-point."""

import numpy as np
from matplotlib.axes import Axes

from cpgkit.core.roc import Roc
from cpgkit.plots.style import BLUE, LIGHT_GREY, RED

MOST_POINTS = 1000


def draw_roc(axes: Axes, roc: Roc, cut_label: str) -> None:
    """``cut_label`` names the marked point, such as "hdiv > 4.2"."""
    x, y = roc.false_positive_rates, roc.true_positive_rates
    # Both ends of each step along the curve are kept, so that corners stay sharp.
    steps = np.flatnonzero(np.diff(np.floor((x + y) * MOST_POINTS / 2)))
    shown = np.unique(np.concatenate([[0, x.size - 1], steps, steps + 1]))
    axes.plot([0, 1], [0, 1], color=LIGHT_GREY, linewidth=0.8)
    axes.plot(x[shown], y[shown], color=BLUE, clip_on=False, label=f"Area {roc.area:.3f}")
    label = f"{cut_label}\nSensitivity {roc.sensitivity:.3f}\nSpecificity {roc.specificity:.3f}"
    axes.plot(1 - roc.specificity, roc.sensitivity, "o", color=RED, markersize=5, clip_on=False, label=label)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="1 \u2212 specificity", ylabel="Sensitivity", aspect="equal")
    axes.legend(loc="lower right")
