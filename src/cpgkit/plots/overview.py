"""All samples on one page: a row of curves for a few, a map of shaded rows for many."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from cpgkit.core.arrays import Floats
from cpgkit.oe.call import INCONCLUSIVE, METHYLATED, MOSAIC, UNMETHYLATED
from cpgkit.oe.cleaning import quantiles
from cpgkit.oe.kde import Analysis
from cpgkit.oe.options import KdeOptions
from cpgkit.plots.drawing import PaperFigure, new_figure
from cpgkit.plots.lettering import legible, legible_names
from cpgkit.plots.style import BLUE, GREEN, GREY, PURPLE, RED, SKY

MOST_CURVES = 20
MOST_NAMES = 80
# Light enough for the black modes to stand out.
_SHADES = LinearSegmentedColormap.from_list("density", ["white", SKY])
_COLOURS = {METHYLATED: RED, MOSAIC: PURPLE, INCONCLUSIVE: GREY, UNMETHYLATED: BLUE, None: "black"}


def overview_figure(results: Sequence[Analysis], options: KdeOptions) -> PaperFigure:
    few = len(results) <= MOST_CURVES
    if not few:
        order = list(_COLOURS)
        results = sorted(results, key=lambda result: (order.index(result.call.call), result.modes.positions[0]))
    height = min(0.9 + 0.5 * len(results), 8) if few else min(1.3 + 0.11 * len(results), 9.5)
    with new_figure(height, [result.name + result.sample.axis for result in results], layout="constrained") as figure:
        _draw(figure.subplots(), results, options, few=few)
    return figure


def _draw(axes: Axes, results: Sequence[Analysis], options: KdeOptions, *, few: bool) -> None:
    # One sample with a long tail must not squeeze the others.
    reach = float(np.quantile([quantiles(result.cleaning.clean, [0.998]) for result in results], 1 if few else 0.95))
    grid = np.linspace(0, 1.1 * reach, 400)
    shapes = np.array([np.interp(grid, r.curve.grid, r.curve.density / r.curve.density.max(), 0, 0) for r in results])
    (_draw_curves if few else _draw_map)(axes, results, grid, shapes)

    rows = np.concatenate([[row] * len(result.modes.positions) for row, result in enumerate(results)])
    positions = np.concatenate([result.modes.positions for result in results])
    size = 3.5 if len(results) <= MOST_NAMES else 1.2
    axes.plot(
        positions, rows + (0.4 if few else 0), "o", color="black", markersize=size, markeredgewidth=0, label="Mode"
    )
    if any(result.call.call for result in results):
        axes.axvline(
            options.mode_cutoff, color="black", linestyle=":", linewidth=0.9, label=f"Cut-off ({options.mode_cutoff:g})"
        )
    named = results if len(results) <= MOST_NAMES else []
    axes.set_yticks(range(len(named)), legible_names([result.name for result in named], 36), fontsize=8 if few else 6.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    labels = {result.sample.axis for result in results}
    axes.set_xlabel(legible(labels.pop()) if len(labels) == 1 else "Observed/expected ratio")
    axes.set(xlim=(0, grid[-1]), ylim=(len(results) - 0.5, -0.5))
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, fontsize=7, borderaxespad=0.2)


def _draw_curves(axes: Axes, results: Sequence[Analysis], grid: Floats, shapes: Floats) -> None:
    label: str | None = "Shuffled control"
    for row, (result, shape) in enumerate(zip(results, shapes, strict=True)):
        base, colour = row + 0.4, _COLOURS[result.call.call]
        if control := result.control:
            outline = base - 0.8 * control.density / control.density.max()
            axes.fill_between(control.grid, base, outline, color=GREEN, alpha=0.2, linewidth=0, label=label)
            label = None
        axes.fill_between(grid, base, base - 0.8 * shape, color=colour, alpha=0.35, linewidth=0)
        axes.plot(grid, base - 0.8 * shape, color=colour, linewidth=1)
        basis = f"from {result.call.basis}, " if result.call.basis else ""
        text = f"{result.call.call or 'no call'}\n{basis}n = {len(result.cleaning.clean):,}"
        axes.text(1.01, row, text, color=colour, va="center", fontsize=7, transform=axes.get_yaxis_transform())


def _draw_map(axes: Axes, results: Sequence[Analysis], grid: Floats, shapes: Floats) -> None:
    extent = (0, grid[-1], len(results) - 0.5, -0.5)
    image = axes.imshow(shapes, cmap=_SHADES, vmin=0, vmax=1, extent=extent, aspect="auto", interpolation="nearest")
    axes.figure.colorbar(
        image, location="bottom", shrink=0.35, aspect=25, pad=0.01, label="Density, relative to its peak"
    )
    if len(results) > MOST_NAMES:
        axes.set_ylabel(f"{len(results)} samples, by call and lowest mode")
    first, label_row = 0, -np.inf
    for call, count in Counter(result.call.call for result in results).items():
        style = {"color": _COLOURS[call], "transform": axes.get_yaxis_transform(), "clip_on": False}
        axes.fill_betweenx([first - 0.5, first + count - 0.5], 1.005, 1.02, linewidth=0, **style)  # type: ignore[arg-type]
        label_row = max(first + (count - 1) / 2, label_row + len(results) / 60)  # small groups' labels stay apart
        axes.text(1.03, label_row, f"{call or 'no call'} ({count})", va="center", fontsize=7, **style)  # type: ignore[arg-type]
        if first:
            axes.axhline(first - 0.5, color="black", linewidth=0.4)
        first += count
