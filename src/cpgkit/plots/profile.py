"""Mean curves along regions: a row for each context, with the naive curves beside the corrected ones."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.lines import Line2D

from cpgkit.core.arrays import Floats
from cpgkit.plots.drawing import Panels
from cpgkit.plots.lettering import legible, legible_names
from cpgkit.plots.series import MOST_SERIES, SERIES_COLOURS, percent_ticks
from cpgkit.plots.style import BLUE, GREY, LIGHT_GREY
from cpgkit.survey.arithmetic import mean_of_known
from cpgkit.survey.contexts import context_label
from cpgkit.survey.correction import MIN_FOR_INTERVAL
from cpgkit.survey.layout import BinLayout
from cpgkit.survey.profiles import ALL_REGIONS, Band, Line, Profiles

_MOST_ROWS = 4  # on a page
_MOST_BANDS = 6
_KEY_COLUMNS = 5
_ROW, _ROW_GAP, _KEY_LINE, _BOTTOM = 1.55, 0.5, 0.16, 0.2  # inches


class _Row(NamedTuple):
    title: str
    context: str
    curves: dict[str, tuple[Band, Band]]  # by sample, group or class: the naive and the corrected


def profile_pages(profiles: Profiles, noun: str) -> Panels[list[_Row]]:
    """One sample's classes are drawn over one another. Of several samples, each class has its own rows."""
    overlaid = len(profiles.series) == 1 and 1 < len(profiles.classes) <= MOST_SERIES
    rows = _rows_of_classes(profiles, noun) if overlaid else _rows_of_series(profiles, noun)
    keys = list(dict.fromkeys(key for row in rows for key in row.curves))
    contexts = len(profiles.contexts)
    size = min(max(_MOST_ROWS // contexts, 1) * contexts, len(rows))
    pages = [rows[start : start + size] for start in range(0, len(rows), size)]
    height = _top_margin(keys) + size * (_ROW + _ROW_GAP) + _BOTTOM - 0.25
    # A context has one scale on all pages. It follows the curves, since a sparse bin's interval can be very wide.
    tops = {context: _top([row for row in rows if row.context == context]) for context in profiles.contexts}
    draw = partial(_draw_page, profiles=profiles, keys=keys, tops=tops, height=height)
    return Panels(pages, draw, height, [*keys, *(row.title for row in rows)])


def bin_edges(layout: BinLayout) -> Floats:
    """Along an x axis on which the body runs from 0 to 1, and each flank is half as wide."""
    flank = np.linspace(0, 0.5, layout.flank_bins + 1)[1:]
    return np.concatenate([-flank[::-1], np.linspace(0, 1, layout.body_bins + 1), 1 + flank])


def mark_parts(axes: Axes, layout: BinLayout, *, brief: bool = False) -> None:
    axes.set_xlim(*bin_edges(layout)[[0, -1]])
    if brief or not layout.flank:
        axes.set_xticks([0, 1], ["5\u2032", "3\u2032"])
        return
    flank = f"{layout.flank / 1000:g} kb" if layout.flank >= 1000 else f"{layout.flank} bp"
    axes.set_xticks([-0.5, 0, 1, 1.5], [f"\u2212{flank}", "Start", "End", f"+{flank}"])
    first, *_, last = axes.get_xticklabels()
    first.set_horizontalalignment("left")
    last.set_horizontalalignment("right")


def counted(profiles: Profiles, region_class: str, noun: str) -> str:
    count = f"{profiles.measured(region_class):,} {noun}"
    return count if region_class == ALL_REGIONS else f"{legible(profiles.class_label(region_class), 24)}: {count}"


def _rows_of_series(profiles: Profiles, noun: str) -> list[_Row]:
    sizes = {name: f" (n = {len(samples)})" if profiles.groups else "" for name, samples in profiles.series.items()}
    labels = dict(zip(sizes, legible_names(list(sizes), 30 if len(sizes) <= 3 else 18), strict=True))
    return [
        _Row(
            f"{context_label(context)}, {counted(profiles, region_class, noun)}",
            context,
            {
                labels[line.name] + sizes[line.name]: _drawn(line)
                for line in profiles.lines
                if (line.context, line.region_class) == (context, region_class)
            },
        )
        for region_class in profiles.classes
        for context in profiles.contexts
    ]


def _rows_of_classes(profiles: Profiles, noun: str) -> list[_Row]:
    labels = dict(
        zip(profiles.classes, legible_names(list(map(profiles.class_label, profiles.classes)), 16), strict=True)
    )
    return [
        _Row(
            f"{context_label(context)}, {noun} of {legible(next(iter(profiles.series)), 20)}",
            context,
            {
                f"{labels[line.region_class]} ({profiles.measured(line.region_class):,})": _drawn(line)
                for line in profiles.lines
                if line.context == context
            },
        )
        for context in profiles.contexts
    ]


def _drawn(line: Line) -> tuple[Band, Band]:
    """A bin with too few regions for an interval would draw a spike that means nothing, unless all are like that."""
    enough = line.n >= (MIN_FOR_INTERVAL if np.median(line.n) >= MIN_FOR_INTERVAL else 1)
    return Band(*np.where(enough, line.naive, np.nan)), Band(*np.where(enough, line.corrected, np.nan))


def _top(rows: Sequence[_Row]) -> float:
    bands = [band for row in rows for pair in row.curves.values() for band in pair]
    means, highs = np.nan_to_num([band.mean for band in bands]), np.nan_to_num([band.high for band in bands])
    return float(np.clip(1.05 * np.clip(highs.max(), means.max(), 1.6 * means.max()), 0.01, 1.02))


def _top_margin(keys: Sequence[str]) -> float:
    return 0.35 + _KEY_LINE * (-(-len(keys) // _KEY_COLUMNS) if len(keys) <= MOST_SERIES else 1)


def _draw_page(
    page: FigureBase, rows: list[_Row], profiles: Profiles, keys: list[str], tops: dict[str, float], height: float
) -> None:
    colours = dict(zip(keys, SERIES_COLOURS, strict=False)) if len(keys) <= MOST_SERIES else {}
    edges = bin_edges(profiles.layout)
    for place, row in enumerate(rows):
        bottom = (height - _top_margin(keys) - place * (_ROW + _ROW_GAP) - _ROW) / height
        for side, (left, method) in enumerate(((0.075, "naive"), (0.555, "corrected"))):
            axes = page.add_axes((left, bottom, 0.41, _ROW / height))
            _draw_curves(
                axes, (edges[1:] + edges[:-1]) / 2, {key: pair[side] for key, pair in row.curves.items()}, colours
            )
            for edge in (0, 1):
                axes.axvline(edge, color=LIGHT_GREY, linewidth=0.6, zorder=0)
            mark_parts(axes, profiles.layout)
            axes.set_ylim(0, tops[row.context])
            axes.yaxis.set_major_formatter(percent_ticks())
            axes.locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
            axes.set_title(f"{row.title} \u2013 {method}", fontsize=8, pad=4, y=1)
            if not side:
                axes.set_ylabel("Methylation (%)")
    if colours:
        handles, labels = [Line2D([], [], color=colour) for colour in colours.values()], keys
    else:
        handles = [Line2D([], [], color=BLUE, linewidth=0.5), Line2D([], [], color="black")]
        labels = [f"Each of {len(keys)} {'groups' if profiles.groups else 'samples'}", "Their mean"]
    page.legend(handles, labels, loc="upper center", ncols=_KEY_COLUMNS, fontsize=7, columnspacing=1, handlelength=1.2)
    if len(keys) <= _MOST_BANDS:
        note = "Bands span the 95% intervals of a group's samples." if profiles.groups else "Bands are 95% intervals."
        page.text(0.965, 0.04 / height, note, ha="right", fontsize=6.5, color=GREY)


def _draw_curves(axes: Axes, places: Floats, bands: dict[str, Band], colours: dict[str, str]) -> None:
    if not bands:
        return
    if not colours:
        means = [band.mean for band in bands.values()]
        axes.plot(places, np.transpose(means), color=BLUE, linewidth=0.5, alpha=0.4)
        axes.plot(places, mean_of_known(means), color="black")
        return
    for key, band in bands.items():
        if len(colours) <= _MOST_BANDS:
            axes.fill_between(places, band.low, band.high, color=colours[key], alpha=0.18, linewidth=0)
        axes.plot(places, band.mean, color=colours[key], linewidth=1.1 if len(colours) <= _MOST_BANDS else 0.8)
