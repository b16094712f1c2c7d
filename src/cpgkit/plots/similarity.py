"""Panels that show how alike samples are, for any figure that has axes to spare."""

from collections.abc import Collection, Sequence
from itertools import cycle, product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from cpgkit.core.arrays import Floats
from cpgkit.plots.lettering import legible_names
from cpgkit.plots.series import SERIES_COLOURS
from cpgkit.plots.style import GREY
from cpgkit.survey.similarity import Similarity

GROUP_COLOURS = SERIES_COLOURS
MOST_LABELS = 12
MOST_TICKS = 24
_MOST_VALUES = 6
MOST_LETTERS = 18
_LABEL_SIZE = 6


def draw_pca(
    axes: Axes,
    similarity: Similarity,
    groups: Sequence[str] | None = None,
    flagged: Collection[str] = (),
    colours: Sequence[str] | None = None,
) -> None:
    """Groups take ``GROUP_COLOURS`` in order of appearance; without groups, each sample may have its own ``colours``.

    ``flagged`` samples are ringed, and named even among many.
    """
    scores, shares = similarity.components
    placed = ~np.isnan(scores[:, 0])
    if not shares[0] > 0:
        say_instead(axes, "The samples do not differ" if placed.any() else "A PCA needs samples\nthat share sites")
        return
    points = scores[:, :2]
    x, y = points.T
    size = 22 if len(points) <= MOST_TICKS else 10
    members = np.array([""] * len(points) if groups is None else groups)
    fills = [colours] if colours and groups is None else GROUP_COLOURS
    styles = zip(cycle(fills), cycle("os^Dv"), strict=False)
    dots = {
        str(group): axes.scatter(x[members == group], y[members == group], s=size, c=colour, marker=shape, lw=0)
        for group, (colour, shape) in zip(dict.fromkeys(members), styles, strict=False)
    }
    ringed = np.array([name in flagged for name in similarity.names])
    axes.scatter(x[ringed], y[ringed], s=3.5 * size, facecolors="none", edgecolors="black", linewidths=0.6)

    # Both axes span the same range, so that a minor component looks minor.
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    centre, reach = (low + high) / 2, 0.68 * (high - low).max()
    axes.set(xlim=(centre[0] - reach, centre[0] + reach), ylim=(centre[1] - reach, centre[1] + reach))
    axes.set(xlabel=f"PC1 ({shares[0]:.0%})", ylabel=f"PC2 ({shares[1]:.0%})")
    axes.locator_params(nbins=4)
    if groups is not None:
        keys = legible_names(list(dots), 20)
        axes.legend(dots.values(), keys, fontsize=6.5, handletextpad=0, borderaxespad=0, ncols=1 + len(dots) // 5)
    named = np.flatnonzero(placed & (ringed | (len(points) <= MOST_LABELS)))[:MOST_LABELS]
    labels = legible_names(similarity.names, MOST_LETTERS)
    texts = {int(index): labels[index] for index in named}
    _label_points(axes, (points - centre) / (2 * reach) + 0.5, texts)


def draw_correlation(axes: Axes, similarity: Similarity) -> None:
    size = len(similarity.names)
    values = np.where(np.eye(size, dtype=bool), np.nan, similarity.correlation)
    if np.isnan(values).all():
        say_instead(axes, "A correlation needs samples\nthat share sites")
        return
    # A scale that hugged the values would make trivial differences look large.
    low = min(np.floor(np.nanmin(values) * 10) / 10, 0.8)
    image = axes.imshow(values, cmap="viridis", vmin=low, vmax=1, aspect="auto", interpolation="none")
    axes.set_facecolor("#EEEEEE")
    bar = axes.figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.04, 1)))
    bar.set_label("Pearson's r", fontsize=7)
    bar.ax.tick_params(labelsize=6.5, length=2)
    bar.ax.locator_params(nbins=5)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    if size <= MOST_TICKS:
        texts = legible_names(similarity.names, MOST_LETTERS)
        font = 6.5 if size <= MOST_LABELS else 4.5
        numbers = [str(number + 1) for number in range(size)]  # upright names would take half the panel
        step = 1 if size <= MOST_LABELS else 2
        axes.set_xticks(range(0, size, step), numbers[::step], fontsize=font)
        axes.set_yticks(
            range(size), [f"{text}  {number}" for text, number in zip(texts, numbers, strict=True)], fontsize=font
        )
    else:
        axes.set(xticks=[], yticks=[], xlabel=f"{size} samples, in the order given")
    if size <= _MOST_VALUES:
        for row, column in np.argwhere(~np.isnan(values)):
            colour = "black" if values[row, column] > (low + 1) / 2 else "white"
            axes.text(column, row, f"{values[row, column]:.2f}", ha="center", va="center", fontsize=6, color=colour)


def say_instead(axes: Axes, text: str) -> None:
    """For a panel that has nothing to show."""
    axes.text(0.5, 0.5, text, ha="center", va="center", color=GREY, transform=axes.transAxes)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(False)


def _label_points(axes: Axes, places: Floats, texts: dict[int, str]) -> None:
    """Give each label the nearest free spot around its point. ``places`` are fractions of the axes."""
    frame = Bbox.from_bounds(0, 0, *(np.array(axes.bbox.size) * 72 / axes.figure.dpi))
    points = places * frame.size
    taken = [Bbox.from_bounds(x - 2.5, y - 2.5, 5, 5) for x, y in points if not np.isnan(x)]
    angles = np.radians([0, 180, 90, 270, 45, 135, 315, 225, 68, 112, 292, 248])
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    for index, text in texts.items():
        half = np.array([0.32 * len(text), 0.6]) * _LABEL_SIZE
        spots = []
        for gap, direction in product((5, 11, 18, 26, 36), directions):
            offset = gap * direction + half * np.clip(2 * direction, -1, 1)
            box = Bbox([points[index] + offset - half, points[index] + offset + half])
            outside = not (frame.contains(*box.min) and frame.contains(*box.max))
            spots.append((box.count_overlaps(taken) + 2 * outside, gap, offset, box))
        _, gap, offset, box = min(spots, key=lambda spot: spot[:2])
        taken.append(box)
        leader = {"arrowstyle": "-", "linewidth": 0.3, "color": GREY, "shrinkA": 0, "shrinkB": 2} if gap > 5 else None
        label = axes.annotate(
            text,
            tuple(places[index]),
            tuple(offset),
            xycoords="axes fraction",
            textcoords="offset points",
            arrowprops=leader,
            fontsize=_LABEL_SIZE,
            ha="center",
            va="center",
            bbox={"pad": 0, "facecolor": "none", "linewidth": 0},
        )
        label.set_in_layout(False)
