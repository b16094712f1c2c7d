"""Colours for samples, groups or classes that are drawn over one another."""

from matplotlib.ticker import FuncFormatter

from cpgkit.plots.style import BLUE, GREEN, ORANGE, PURPLE, RED, SKY

#: Okabe and Ito's colours, then three of Paul Tol's.
SERIES_COLOURS = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, "#000000", "#882255", "#999933", "#888888")
MOST_SERIES = len(SERIES_COLOURS)


def percent_ticks() -> FuncFormatter:
    """For an axis of fractions whose label says (%)."""
    return FuncFormatter(lambda value, _: f"{100 * value:.4g}")
