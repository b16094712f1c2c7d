"""The comparison across a boundary, after Fig. 3 of Singer and Pachter (2015)."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.ticker import MaxNLocator

from cpgkit.boundary.comparison import Comparison
from cpgkit.boundary.names import Names
from cpgkit.core.arrays import Floats, Ints
from cpgkit.core.labels import capitalised
from cpgkit.plots.drawing import PaperFigure, new_figure
from cpgkit.plots.flanks import SETTINGS, SIDE_LETTERS, draw_levels, head, level_limits, mark_flanks, name_sides
from cpgkit.plots.lettering import legible
from cpgkit.plots.style import BLUE, GREY, RED

_COLOURS = (BLUE, RED)
_TITLES = {"permuted": "a  Permuted rows", "naive": "b  Naive", "compare": "c  Corrected (COMPARE)"}
_BINS = 25
_AXIS_TOPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 1.0)
_SHOWN_SHARE = 0.98
# Below this correlation a line through the cloud says nothing.
_LEAST_R = 0.3


def comparison_figure(comparison: Comparison, names: Names) -> PaperFigure:
    sides, sample = [legible(name, SIDE_LETTERS) for name in names.sides], names.labels.sample
    subject = legible(names.subject)
    with new_figure(5.4, [*names.sides, names.subject, sample or ""], SETTINGS) as figure:
        figure.text(0.095, 0.965, f"{legible(sample, 40)}: {subject}" if sample else capitalised(subject), fontsize=10)
        # Placed by hand, since automatic layout would draw everything twice.
        top = [figure.add_axes((0.095 + 0.212 * index, 0.505, 0.192, 0.31)) for index in range(3)]
        compared = np.concatenate([side.compared for side in comparison.sides])
        limits = level_limits(profile[compared] for profile in comparison.steps.profiles.values())
        for axes, method in zip(top, _TITLES, strict=True):
            axes.set(ylim=limits)
            _draw_profile(axes, comparison, method, sides)
            axes.tick_params(labelleft=axes is top[0])
        top[0].set_ylabel("Mean methylation (fraction)")
        _draw_pairs(figure.add_axes((0.795, 0.505, 0.19, 0.31)), comparison, sides)
        _draw_counts(figure.add_axes((0.095, 0.08, 0.5, 0.26)), comparison, sides)
        _draw_validation(figure.add_axes((0.705, 0.08, 0.195, 0.26)), comparison)
    return figure


def _edges_by_side(comparison: Comparison) -> tuple[Ints, Ints]:
    edges, boundary = comparison.matrix.edges, comparison.matrix.upstream_width
    return edges[: boundary + 1], edges[boundary:]


def _axis_top(levels: Floats) -> float:
    """A round level that nearly all of these lie below."""
    highest = np.quantile(levels, _SHOWN_SHARE) if len(levels) else 1
    return next(top for top in _AXIS_TOPS if top >= min(highest, 1))


def _draw_profile(axes: Axes, comparison: Comparison, method: str, sides: list[str]) -> None:
    matrix, steps = comparison.matrix, comparison.steps
    estimate, profiles = steps.estimates[method], np.split(steps.profiles[method], [matrix.upstream_width])
    means = estimate.upstream.value, estimate.downstream.value
    for edges, levels, mean, colour in zip(_edges_by_side(comparison), profiles, means, _COLOURS, strict=True):
        draw_levels(axes, edges, levels, colour, matrix.shape[1])
        axes.plot(edges[[0, -1]], [mean, mean], color="black", linewidth=1)
    mark_flanks(axes, matrix.edges, sides, comparison.options)
    head(axes, _TITLES[method], "step ", steps.findings[method], comparison.options)
    axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))


def _draw_pairs(axes: Axes, comparison: Comparison, sides: list[str]) -> None:
    """Histograms back to back, since regions' means pile up at both ends and a box plot would hide that."""
    estimate = comparison.steps.estimates["paired"]
    pairs = [side.row_means[estimate.rows] for side in comparison.sides]
    top = _axis_top(np.concatenate(pairs))
    histograms = [np.histogram(np.minimum(means, top), _BINS, (0, top)) for means in pairs]
    reach = 1.05 * max(1, *(counts.max() for counts, _ in histograms))
    means = estimate.upstream.value, estimate.downstream.value
    for (counts, edges), mean, sign, colour in zip(histograms, means, (-1, 1), _COLOURS, strict=True):
        axes.stairs(sign * counts, edges, orientation="horizontal", fill=True, color=colour, alpha=0.8, linewidth=0)
        axes.plot([0, sign * reach], [mean, mean], color="black", linewidth=1)
    name_sides(axes, (-reach / 2, reach / 2), sides)
    axes.set(xlim=(-reach, reach), ylim=(0, top), ylabel="A region's mean (fraction)")
    axes.set_xlabel(f"Regions (of {estimate.rows.sum():,})")
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, symmetric=True))
    axes.xaxis.set_major_formatter(lambda count, _: f"{abs(count):,.0f}")
    head(axes, "d  Paired regions", "step ", comparison.steps.findings["paired"], comparison.options)


def _draw_counts(axes: Axes, comparison: Comparison, sides: list[str]) -> None:
    for side, edges, colour in zip(comparison.sides, _edges_by_side(comparison), _COLOURS, strict=True):
        axes.stairs(side.column_counts, edges, fill=True, color=colour, alpha=0.8, linewidth=0)
    mark_flanks(axes, comparison.matrix.edges, sides, comparison.options)
    axes.set_ylabel("Regions with a value")
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.set_title("e  Covered sites", y=1, pad=17)


def _draw_validation(axes: Axes, comparison: Comparison) -> None:
    found = comparison.agreements[-1]
    inferred = np.concatenate(comparison.held_out)
    known = ~np.isnan(inferred)
    observed, inferred = np.concatenate([side.levels for side in comparison.sides])[known], inferred[known]
    top = _axis_top(observed)
    row, column = (np.minimum(_BINS * levels / top, _BINS - 1).astype(int) for levels in (inferred, observed))
    counts = np.bincount(row * _BINS + column, minlength=_BINS**2).reshape(_BINS, _BINS)
    shades = LinearSegmentedColormap.from_list("", ["#F0F0F0", "#1A1A1A"])
    edges = np.linspace(0, top, _BINS + 1)
    axes.pcolormesh(edges, edges, np.ma.masked_equal(counts, 0), cmap=shades, norm=LogNorm(1, max(counts.max(), 10)))
    axes.plot([0, top], [0, top], color=BLUE, linewidth=0.8, linestyle="--")
    notes = ["too few\nvalues, or\nall alike" if math.isnan(found.r) else f"r = {found.r:.2f}", "dashed:\nequal"]
    if found.r >= _LEAST_R:
        axes.plot([0, top], [found.intercept, found.intercept + top * found.slope], color=RED, linewidth=1)
        notes.append(f"solid: fit,\nslope {found.slope:.2f}")
    notes.append("darker:\nmore sites")
    axes.text(1.05, 1, "\n\n".join(notes), transform=axes.transAxes, fontsize=6.5, color=GREY, va="top")
    axes.set(xlim=(0, top), ylim=(0, top), xticks=[0, top / 2, top], yticks=[0, top / 2, top])
    axes.set(xlabel="Observed (fraction)", ylabel="Inferred (fraction)")
    axes.set_title("f  Cross-validation", y=1, pad=17)
