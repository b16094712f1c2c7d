"""Every region's levels: a panel for each sample or group and context, all with their rows in one order."""

from typing import NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes

from cpgkit.core.arrays import Floats, Ints
from cpgkit.plots.drawing import PaperFigure, new_figure
from cpgkit.plots.lettering import legible_names
from cpgkit.plots.profile import bin_edges, counted, mark_parts
from cpgkit.plots.series import MOST_SERIES, percent_ticks
from cpgkit.plots.style import GREY, LIGHT_GREY, PAGE_WIDTH
from cpgkit.survey.arithmetic import ratio, run_means
from cpgkit.survey.contexts import context_label
from cpgkit.survey.profiles import ALL_REGIONS, Profiles

MOST_ROWS = 300  # beyond this, neighbouring regions share a row
_WIDEST_PANEL, _GAP, _RIGHT, _BOTTOM = 2.4, 0.08, 0.75, 0.3  # inches


class _Rows(NamedTuple):
    order: Ints  # the regions, from top to bottom
    starts: Ints  # where in that order each row of the image begins
    classes: dict[str, slice]  # each one's rows of the image


def heatmap_figure(profiles: Profiles, noun: str) -> PaperFigure:
    series = profiles.series
    if len(series) > MOST_SERIES:
        series = {f"Mean of {len(profiles.samples)} samples": profiles.samples}
    rows, layout = _ordered_rows(profiles), profiles.layout
    left = 0.45 if ALL_REGIONS in profiles.classes else 1.15
    width = min((PAGE_WIDTH - left - _RIGHT) / len(series), _WIDEST_PANEL)
    left += (PAGE_WIDTH - left - _RIGHT - width * len(series)) / 2
    titles = legible_names(list(series), 24)
    slanted = max(map(len, titles)) * 0.065 > width - _GAP
    top, pitch = (
        0.15 + (0.04 * max(map(len, titles)) + 0.1 if slanted else 0.15),
        4.2 if len(profiles.contexts) == 1 else 2.6,
    )
    height = top + pitch * len(profiles.contexts) + _BOTTOM
    edges = bin_edges(layout)
    colours = matplotlib.colormaps["YlOrRd"].with_extremes(bad=LIGHT_GREY)
    with new_figure(height, [*series, *profiles.classes, noun], {"xtick.labelsize": 6.5}) as figure:
        for level, context in enumerate(profiles.contexts):
            bottom, tall = (height - top - (level + 1) * pitch + 0.25) / height, (pitch - 0.25) / height
            images = [_image(profiles.mean_matrix(samples, context), rows, layout.bins) for samples in series.values()]
            highest = _highest(np.array(images))
            for place, (title, image) in enumerate(zip(titles, images, strict=True)):
                axes = figure.add_axes(((left + place * width) / PAGE_WIDTH, bottom, (width - _GAP) / PAGE_WIDTH, tall))
                shown = axes.pcolorfast(edges, np.arange(len(image) + 1), image, cmap=colours, vmin=0, vmax=highest)
                axes.set_ylim(len(image), 0)
                mark_parts(axes, layout, brief=width < 1.9)
                _mark_classes(axes, profiles, rows, noun, named=not place)
                if not level and slanted:
                    axes.text(0.3, 1.01, title, rotation=35, fontsize=6.5, transform=axes.transAxes)
                elif not level:
                    axes.set_title(title, loc="center", fontsize=8, pad=4, y=1)
            scale = figure.add_axes(
                ((left + len(series) * width + 0.04) / PAGE_WIDTH, bottom, 0.012, min(tall, 1.6 / height))
            )
            figure.colorbar(shown, scale, format=percent_ticks(), extend="max" if highest < 1 else "neither")
            scale.set_ylabel(f"{context_label(context)} methylation (%)", fontsize=7)
            scale.tick_params(labelsize=6.5, length=2)
        note = f"Sorted by mean {context_label(profiles.contexts[0])} level in the body. Flanks: {layout.flank:,} bp."
        if len(rows.starts) < len(rows.order):
            note += f" A row is the mean of about {len(rows.order) / len(rows.starts):.0f} {noun}."
        figure.text(
            0.5, 0.1 / height, f"{note} Grey: no site, or a flank's end.", ha="center", fontsize=6.5, color=GREY
        )
    return figure


def _ordered_rows(profiles: Profiles) -> _Rows:
    """Regions without a site in any sample are not shown."""
    matrix = profiles.mean_matrix(profiles.samples, profiles.contexts[0])
    assert matrix is not None
    body = matrix[:, profiles.layout.parts["body"]]
    means = ratio(np.nansum(body, axis=1), np.count_nonzero(~np.isnan(body), axis=1))
    joined = -(-np.count_nonzero(profiles.has_sites) // MOST_ROWS)
    order, starts, classes = np.empty(0, np.intp), np.empty(0, np.intp), {}
    for name, members in profiles.classes.items():
        shown = members.start + np.flatnonzero(profiles.has_sites[members])
        firsts = len(order) + np.arange(0, len(shown), joined)
        classes[name] = slice(len(starts), len(starts) + len(firsts))
        order, starts = np.append(order, shown[np.argsort(-means[shown], stable=True)]), np.append(starts, firsts)
    return _Rows(order, starts, classes)


def _image(matrix: Floats | None, rows: _Rows, bins: int) -> Floats:
    return np.full((len(rows.starts), bins), np.nan) if matrix is None else run_means(matrix[rows.order], rows.starts)


def _highest(levels: Floats) -> float:
    """The top of the colour scale, which is lower for a context with little methylation."""
    known = levels[~np.isnan(levels)]
    usual = np.quantile(known, 0.995) if len(known) else 1
    return next((top for top in (0.1, 0.2, 0.5) if usual <= top), 1)


def _mark_classes(axes: Axes, profiles: Profiles, rows: _Rows, noun: str, *, named: bool) -> None:
    axes.spines[:].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.set_yticks([])
    for members in list(rows.classes.values())[1:]:
        axes.axhline(members.start, color="black", linewidth=0.5)
    if named and ALL_REGIONS in rows.classes:
        axes.set_ylabel(counted(profiles, ALL_REGIONS, noun))
    elif named:
        roomy = {name: span for name, span in rows.classes.items() if span.stop - span.start > len(rows.starts) / 40}
        names = legible_names(list(map(profiles.class_label, roomy)), 14)
        labels = [f"{name} ({count:,})" for name, count in zip(names, map(profiles.measured, roomy), strict=True)]
        axes.set_yticks([(span.start + span.stop) / 2 for span in roomy.values()], labels, fontsize=6.5)
