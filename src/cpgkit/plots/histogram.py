"""Histograms of sorted values, drawn as one outline so that many pages stay quick."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from cpgkit.core.arrays import Floats
from cpgkit.plots.style import LIGHT_GREY


def draw_histogram(axes: Axes, ordered: Floats, *, as_density: bool) -> float:
    """Returns the tallest bar's height."""
    edges = np.linspace(ordered[0], ordered[-1], int(np.clip(np.sqrt(len(ordered)), 10, 70)) + 1)
    counts = np.diff(np.append(np.searchsorted(ordered, edges[:-1]), len(ordered)))
    heights = counts / (len(ordered) * (edges[1] - edges[0])) if as_density else counts
    outline = np.column_stack((np.repeat(edges, 2), np.pad(np.repeat(heights, 2), 1)))
    axes.add_artist(Polygon(outline, facecolor=LIGHT_GREY, edgecolor="#9A9A9A", linewidth=0.4))
    return float(heights.max())
