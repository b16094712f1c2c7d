"""Each sample's density, modes and call, after Fig. 3 of Bulla et al. (2018)."""

import textwrap
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from cpgkit.core.labels import capitalised
from cpgkit.core.parallel import Progress
from cpgkit.oe.call import METHYLATED_FROM, MINOR_MASS, UNMETHYLATED_UP_TO
from cpgkit.oe.kde import Analysis
from cpgkit.oe.options import KdeOptions
from cpgkit.oe.spread import Spread
from cpgkit.plots.drawing import Panels
from cpgkit.plots.histogram import draw_histogram
from cpgkit.plots.lettering import legible
from cpgkit.plots.scales import use_quick_scales
from cpgkit.plots.style import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, reusable_axes

_MOST_LABELLED_PEAKS = 6
_THINNING = 4  # of the grid, which is finer than a page can show


def density_panels(
    results: Sequence[Analysis], options: KdeOptions, progress: Progress, threads: int | None
) -> Panels[Analysis]:
    shown = [result.name + result.sample.axis for result in results]
    return Panels(results, partial(_draw, options=options), 3.4, shown, reuse=True, progress=progress, threads=threads)


def _draw(figure: FigureBase, result: Analysis, options: KdeOptions) -> None:
    axes, gauge = reusable_axes(figure, [(0.085, 0.13, 0.66, 0.64), (0.78, 0.13, 0.19, 0.13)])
    use_quick_scales(axes)
    use_quick_scales(gauge, vertical=False)
    curve, control = result.curve, result.control
    top = 1.12 * max(draw_histogram(axes, result.cleaning.clean, as_density=True), curve.density.max())
    low, high = curve.grid[0], curve.grid[-1]
    key: dict[str, Line2D | Patch] = {}
    (key["Density"],) = axes.plot(curve.grid[::_THINNING], curve.density[::_THINNING], color=RED, linewidth=1.4)
    if control:
        # A tall control may run off the top rather than flatten the data.
        top = float(np.clip(1.05 * control.density.max(), top, 2.5 * top))
        low, high = min(low, control.grid[0]), max(high, control.grid[-1])
        (key["Shuffled control"],) = axes.fill(control.grid, control.density, color=GREEN, alpha=0.25, lw=0, zorder=0)
    cutoff, rule = options.mode_cutoff, result.classes
    if result.call.paper_call and low < cutoff < high:
        (key[f"Cut-off for modes ({cutoff:g})"],) = axes.plot([cutoff] * 2, [0, top], ":", color=GREY, lw=0.9)
    if options.classes and rule and rule.cutoff:
        (key[f"Cut-off for genes ({rule.cutoff:.2f})"],) = axes.plot([rule.cutoff] * 2, [0, top], "-.", color=PURPLE)
    _draw_modes(axes, result, options, top, key)
    axes.set(xlim=(max(low, 0), high), ylim=(0, top), xlabel=legible(result.sample.axis), ylabel="Density")
    axes.legend(key.values(), key, loc="upper left", bbox_to_anchor=(1.03, 1.03), fontsize=7)
    _draw_spread(gauge, result.codons.spread if result.codons else None)

    call, count = result.call, len(result.cleaning.clean)
    basis = f"from {call.basis}, " if call.basis else ""
    figure.text(0.085, 0.94, f"{legible(result.name, 48)}: {call.call or 'no call'} ({basis}n = {count:,})", size=10)
    reason = textwrap.fill(f"{capitalised(call.reason)}.", 118)
    figure.text(0.085, 0.915, reason, color=GREY, fontsize=7.5, va="top")


def _draw_spread(axes: Axes, spread: Spread | None) -> None:
    """The codon spread and its interval, against the two limits."""
    axes.set_visible(spread is not None)
    if spread is None:
        return
    reach = max(0.6, 1.08 * spread.high)
    zones = ((0, UNMETHYLATED_UP_TO, BLUE, "right"), (METHYLATED_FROM, reach, RED, "left"))
    for left, right, colour, side in zones:
        axes.add_artist(Rectangle((left, 0), right - left, 1, color=colour, alpha=0.18, linewidth=0))
        limit, meaning = (right, "No") if side == "right" else (left, "Yes")
        axes.text(limit, 1.05, f"{limit:.2f}", color=colour, ha=side, va="bottom", size=7)
        axes.text((left + right) / 2, 0.92, meaning, color=colour, ha="center", va="top", size=7)
    axes.text(0, 1.5, "Are genes methylated?", size=8)
    axes.plot([spread.low, spread.high], [0.35, 0.35], "|-", color="black", markersize=6)
    axes.plot([spread.value], [0.35], "o", color="black", markersize=3, clip_on=False)
    axes.set(xlim=(0, reach), ylim=(0, 1), xlabel="Codon spread (95% interval)")
    axes.spines["left"].set_visible(False)


def _draw_modes(axes: Axes, result: Analysis, options: KdeOptions, top: float, key: dict[str, Line2D | Patch]) -> None:
    peaks = result.peaks
    gaps = np.pad(peaks.too_close(options.min_dist), 1)
    for peak, (position, mass) in enumerate(zip(peaks.positions, peaks.masses, strict=True)):
        close, minor = gaps[peak] or gaps[peak + 1], mass < MINOR_MASS
        colour = ORANGE if close else BLUE
        name = ("Close mode" if close else "Mode") + (f" (under {MINOR_MASS:.0%})" if minor else "")
        (key[name],) = axes.plot([position] * 2, [0, top], "--" if minor else "-", color=colour)
        if len(peaks.positions) <= _MOST_LABELLED_PEAKS and peak in result.peak_of_mode:
            share = result.modes.masses[np.searchsorted(result.peak_of_mode, peak)]
            axes.text(
                position, 1.01 * top, f"{position:.3g} ({share:.0%})", color=colour, ha="center", va="bottom", size=7
            )
        if result.bootstrap and not result.bootstrap.warning:
            left, right = result.bootstrap.intervals[peak]
            band = Rectangle((left, 0), right - left, top, color=colour, alpha=0.25, linewidth=0)
            key.setdefault(f"{100 * options.conf_level:g}% interval", band)
            axes.add_artist(band)
    for valley in peaks.valleys[:-1]:
        (key["Valley"],) = axes.plot([valley] * 2, [0, top], color="black", linewidth=0.5)
