"""The look that all figures share."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from cpgkit.plots.lettering import font_families

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, RED, ORANGE, GREEN, PURPLE, SKY = "#0072B2", "#D55E00", "#E69F00", "#009E73", "#CC79A7", "#56B4E9"
GREY, LIGHT_GREY = "#666666", "#D4D4D4"

PAGE_WIDTH = 7.2  # inches: two journal columns
PNG_DPI = 200
MAX_STACKED_SAMPLES = 12

_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "lines.linewidth": 1.2,
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in a sample's name is text
    "text.usetex": False,
    "pdf.fonttype": 42,  # journals ask for TrueType
    "svg.hashsalt": "cpgkit",  # the same input gives the same bytes
}


def settings_for(names: Sequence[str]) -> dict[Any, Any]:
    """Matplotlib's settings for a figure that shows these names."""
    return {**_STYLE, "font.family": font_families(names)}


def reusable_axes(figure: FigureBase, boxes: Sequence[tuple[float, float, float, float]]) -> list[Axes]:
    """Empty axes in these boxes. Making axes is half of a page's cost, so the last page's are wiped and used again."""
    for text in list(figure.texts):
        text.remove()
    panels = [child for child in figure.get_children() if isinstance(child, Axes)]
    for axes in panels:
        for artist in (*axes.lines, *axes.patches, *axes.texts):
            artist.remove()
    if not panels:
        for box in boxes:
            panels.append(axes := figure.add_axes(box, autoscale_on=False))
            axes.locator_params(nbins=round(4 + 6 * box[2]), steps=[1, 2, 5, 10])
            axes.xaxis.set_label_coords(0.5, -0.085 / box[3] * (1.15 if len(boxes) > 1 else 1))
    return panels
