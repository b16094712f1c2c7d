"""What the figures of compare share: profiles along the two flanks of a boundary."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.lib.stride_tricks import sliding_window_view

from cpgkit.boundary.names import p_text, signed
from cpgkit.boundary.options import CompareOptions
from cpgkit.boundary.steps import Finding
from cpgkit.core.arrays import Floats, Ints
from cpgkit.plots.style import GREY, LIGHT_GREY

SIDE_LETTERS = 14
#: A letter beyond ASCII would make a PDF embed its font a second time.
SETTINGS = {"axes.unicode_minus": False}


def level_limits(profiles: Iterable[Floats]) -> tuple[float, float]:
    """A range for the profiles. A running median of three keeps a stray column from stretching it."""
    known = [profile[~np.isnan(profile)] for profile in profiles]
    smooth = [np.median(sliding_window_view(each, 3), axis=1) if len(each) > 6 else each for each in known]
    every, usual = np.concatenate(known), np.concatenate(smooth)
    if not len(every):
        return 0, 1
    reach = np.ptp(usual) / 2
    low, high = max(every.min(), usual.min() - reach), min(every.max(), usual.max() + reach)
    margin = 0.05 * (high - low) or 0.005
    return float(low - margin), float(high + margin)


def draw_levels(axes: Axes, edges: Ints, levels: Floats, colour: str, columns: int) -> None:
    """A dot for each column, sized for ``columns`` in all. A level beyond the axis is a triangle at its edge."""
    low, high = axes.get_ylim()
    centres, size = (edges[:-1] + edges[1:]) / 2, float(np.clip(30 / math.sqrt(columns), 1, 4))
    axes.plot(centres, levels, "o", color=colour, markersize=size, markeredgewidth=0, alpha=0.8)
    for beyond, edge, marker in ((levels < low, low, "v"), (levels > high, high, "^")):
        if beyond.any():
            heights = np.full(beyond.sum(), edge)
            axes.plot(centres[beyond], heights, marker, color=colour, markersize=3, markeredgewidth=0, clip_on=False)


def mark_flanks(axes: Axes, edges: Ints, sides: Sequence[str], options: CompareOptions) -> None:
    """The axis of positions. Where an option had to place the boundary, their unit is unknown."""
    axes.axvline(0, color=LIGHT_GREY, linewidth=0.8, zorder=0)
    axes.set(xlim=(edges[0], edges[-1]), xlabel="Position (bp)" if options.boundary is None else "Position")
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10], integer=True, prune="both"))
    name_sides(axes, (edges[0] / 2, edges[-1] / 2), sides)


def name_sides(axes: Axes, centres: Sequence[float], sides: Sequence[str]) -> None:
    size = 7 if max(map(len, sides)) <= 10 else 5.5
    for name, centre in zip(sides, centres, strict=True):
        axes.text(centre, 1.02, name, transform=axes.get_xaxis_transform(), ha="center", va="bottom", fontsize=size)


def head(axes: Axes, title: str, what: str, found: Finding, options: CompareOptions) -> None:
    """The panel's title, and below it the test of ``what``."""
    axes.set_title(title, y=1, pad=37)
    text = "too few values\n"
    if not math.isnan(found.p_value):
        interval = f"{100 * options.conf_level:g}% CI {signed(found.ci_low)} to {signed(found.ci_high)}"
        text = f"{what}{signed(found.difference)}, {p_text(found.p_value)}\n{interval}"
    axes.annotate(text, (0, 1), (0, 16), "axes fraction", "offset points", fontsize=6.5, color=GREY, va="bottom")
