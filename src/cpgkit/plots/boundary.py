"""The comparison across a boundary, after Fig. 3 of Singer and Pachter (2015)."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.ticker import MaxNLocator

from cpgkit.boundary.comparison import Comparison
from cpgkit.boundary.conclusion import p_text, signed
from cpgkit.boundary.steps import Step, paired_means
from cpgkit.core.arrays import Floats, Ints
from cpgkit.plots.drawing import PaperFigure, new_figure
from cpgkit.plots.lettering import legible
from cpgkit.plots.style import BLUE, GREY, LIGHT_GREY, RED

_COLOURS = (BLUE, RED)
_TITLES = {"permuted": "a  Permuted rows", "naive": "b  Naive", "compare": "c  Corrected (COMPARE)"}
_BINS = 25
_NAME_LETTERS = 14


def comparison_figure(comparison: Comparison, title: str | None) -> PaperFigure:
    names = [legible(name, _NAME_LETTERS) for name in comparison.options.side_names]
    # A letter beyond ASCII would make a PDF embed its font a second time.
    shown = [*comparison.options.side_names, title or ""]
    with new_figure(5.25 if title else 5, shown, {"axes.unicode_minus": False}) as page:
        figure = page.subfigures(2, 1, height_ratios=(0.25, 5), hspace=0, squeeze=False)[1, 0] if title else page
        if title:
            page.text(0.08, 0.965, legible(title), fontsize=10)
        # Placed by hand, since automatic layout would draw everything twice.
        top = [figure.add_axes((0.08 + 0.217 * index, 0.53, 0.195, 0.35)) for index in range(3)]
        limits = _limits(np.concatenate(list(comparison.profiles.values())))
        for axes, method in zip(top, _TITLES, strict=True):
            _draw_profile(axes, comparison, method)
            axes.set(ylim=limits)
            axes.tick_params(labelleft=axes is top[0])
        top[0].set_ylabel("Mean methylation level")
        _draw_pairs(figure.add_axes((0.785, 0.53, 0.2, 0.35)), comparison, names)
        _draw_counts(figure.add_axes((0.08, 0.09, 0.53, 0.28)), comparison, names)
        _draw_validation(figure.add_axes((0.705, 0.09, 0.195, 0.28)), comparison)
    return page


def _limits(levels: Floats) -> tuple[float, float]:
    low, high = float(np.nanmin(levels)), float(np.nanmax(levels))
    margin = max(0.05 * (high - low), 0.005)
    return low - margin, high + margin


def _by_side(comparison: Comparison, values: Floats | Ints) -> list[Floats]:
    return np.split(np.asarray(values, float), [comparison.sides[0].shape[1]])


def _edges(comparison: Comparison) -> tuple[Ints, Ints]:
    """Of the columns on each side."""
    positions, boundary = comparison.matrix.positions, comparison.sides[0].shape[1]
    edges = np.append(positions, 2 * positions[-1] - positions[-2])
    return edges[: boundary + 1], edges[boundary:]


def _head(axes: Axes, title: str, step: Step, conf_level: float) -> None:
    axes.set_title(title, y=1.2)
    if not math.isnan(step.p_value):
        interval = f"{100 * conf_level:g}% CI {signed(step.ci_low)} to {signed(step.ci_high)}"
        text = f"step {signed(step.difference)}, {p_text(step.p_value)}\n{interval}"
    else:
        text = "too few values\n"
    axes.text(0, 1.04, text, transform=axes.transAxes, fontsize=6.8, color=GREY, va="bottom")


def _mark_positions(axes: Axes, comparison: Comparison, height: float = 1) -> None:
    before, after = _edges(comparison)
    axes.axvline(0, ymax=height, color=LIGHT_GREY, linewidth=0.8, zorder=0)
    axes.set(xlim=(before[0], after[-1]))


def _draw_profile(axes: Axes, comparison: Comparison, method: str) -> None:
    step, levels = comparison.steps[method], _by_side(comparison, comparison.profiles[method])
    size = float(np.clip(25 / math.sqrt(comparison.matrix.shape[1]), 1, 4))
    for edges, values, mean, colour in zip(
        _edges(comparison), levels, (step.upstream, step.downstream), _COLOURS, strict=True
    ):
        axes.plot(
            (edges[:-1] + edges[1:]) / 2, values, "o", color=colour, markersize=size, markeredgewidth=0, alpha=0.8
        )
        axes.plot(edges[[0, -1]], [mean, mean], color="black", linewidth=1)
    _mark_positions(axes, comparison)
    _head(axes, _TITLES[method], step, comparison.options.conf_level)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10], integer=True, prune="both"))
    axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    axes.set_xlabel("Position")


def _draw_pairs(axes: Axes, comparison: Comparison, names: list[str]) -> None:
    """Histograms back to back, since regions' means pile up at both ends and a box plot would hide that."""
    step, pairs = comparison.steps["paired"], paired_means(*comparison.sides)
    highest = max(math.ceil(10 * np.max(pairs, initial=0)) / 10, 0.1)
    histograms = [np.histogram(means, _BINS, (0, highest)) for means in pairs]
    reach = 1.05 * max(1, *(counts.max() for counts, _ in histograms))
    means = (step.upstream, step.downstream)
    for (counts, edges), mean, sign, colour in zip(histograms, means, (-1, 1), _COLOURS, strict=True):
        axes.stairs(sign * counts, edges, orientation="horizontal", fill=True, color=colour, alpha=0.8, linewidth=0)
        axes.plot([0, sign * reach], [mean, mean], color="black", linewidth=1)
    axes.set(xlim=(-reach, reach), ylim=(0, highest), ylabel="A region's mean level", xlabel=f"{step.n:,} regions")
    axes.set_xticks([-reach / 2, reach / 2], names, fontsize=8 if max(map(len, names)) <= 10 else 6)
    axes.tick_params(axis="x", length=0, pad=7)
    _head(axes, "d  Paired regions", step, comparison.options.conf_level)


def _draw_counts(axes: Axes, comparison: Comparison, names: list[str]) -> None:
    shapes = [
        axes.stairs(side.column_counts, edges, fill=True, color=colour, alpha=0.8, linewidth=0)
        for side, edges, colour in zip(comparison.sides, _edges(comparison), _COLOURS, strict=True)
    ]
    least = comparison.options.min_values
    line = axes.axhline(least, color="black", linewidth=0.7, linestyle=":")
    _mark_positions(axes, comparison, 0.8)
    axes.set(xlabel="Position from the boundary (5' to 3')", ylabel="Regions with a value")
    axes.set_ylim(0, 1.25 * max(least, *(side.column_counts.max() for side in comparison.sides)))
    axes.set_title("e  Covered sites", y=1.02)
    labels = [*names, f"{least} needed"]
    axes.legend([*shapes, line], labels, loc="upper left", ncols=3, fontsize=7, borderaxespad=0.2, handlelength=1.2)


def _draw_validation(axes: Axes, comparison: Comparison) -> None:
    found = comparison.agreement
    axes.set(xlabel="Observed level", ylabel="Inferred level", xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    axes.set_title("f  Cross-validation", y=1.02)
    counts = np.zeros(_BINS**2, int)
    for side, inferred in zip(comparison.sides, comparison.held_out, strict=True):
        known = ~np.isnan(inferred)
        row, column = (np.minimum(_BINS * values[known], _BINS - 1).astype(int) for values in (inferred, side.levels))
        counts += np.bincount(row * _BINS + column, minlength=_BINS**2)
    shades = LinearSegmentedColormap.from_list("", ["#F0F0F0", "#1A1A1A"])
    edges = np.linspace(0, 1, _BINS + 1)
    cells = np.ma.masked_equal(counts.reshape(_BINS, _BINS), 0)
    axes.pcolormesh(edges, edges, cells, cmap=shades, norm=LogNorm(1, max(counts.max(), 10)))
    text = "too few\nvalues, or\nall alike"
    if not math.isnan(found.r):
        axes.plot([0, 1], [found.intercept, found.intercept + found.slope], color=RED)
        text = (
            f"r = {found.r:.2f}\n\nslope {found.slope:.2f}\n\n{found.variance_explained:.0%} of\nvariance\non the line"
            "\n\ndarker:\nmore sites"
        )
    axes.text(1.05, 1, text, transform=axes.transAxes, fontsize=6.8, color=GREY, va="top")
    axes.set(xlim=(0, 1), ylim=(0, 1))
