"""One page on all samples: their levels and depths, by kind of region and along the genome, and how alike they are."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from cpgkit.core.arrays import Floats, Ints
from cpgkit.core.coordinates import sequence_of
from cpgkit.core.labels import capitalised
from cpgkit.methylome.sites import run_starts
from cpgkit.plots.drawing import PaperFigure, new_figure
from cpgkit.plots.lettering import legible, legible_names
from cpgkit.plots.series import MOST_SERIES, SERIES_COLOURS, percent_ticks
from cpgkit.plots.similarity import MOST_LETTERS, MOST_TICKS, draw_correlation, draw_pca, say_instead
from cpgkit.plots.style import BLUE, GREY, LIGHT_GREY, PAGE_WIDTH, RED
from cpgkit.survey.arithmetic import ratio, run_means
from cpgkit.survey.contexts import context_label
from cpgkit.survey.genome import MOST_SEQUENCES
from cpgkit.survey.levels import DISTRIBUTION_BINS
from cpgkit.survey.overview import Overview

MOST_NAMES = 24
MOST_FEATURES = 10
_TRACK_POINTS = 250
_SETTINGS = {
    "xtick.labelsize": 6.5,
    "ytick.labelsize": 6.5,
    "axes.labelsize": 7,
    "axes.titlesize": 7.5,
    "axes.titley": 1,
    "axes.titlepad": 3,
    "axes.labelpad": 2,
}
_LEFT, _RIGHT, _HEADING = 0.55, 0.12, 0.27  # inches


class _Look(NamedTuple):
    """How each sample is drawn, in every panel."""

    colours: list[str]
    lines: list[dict[str, Any]]
    flagged: set[str]
    key: dict[str, str]  # what the colours mean, unless each sample has its own


def levels_figure(overview: Overview) -> PaperFigure:
    count, contexts = len(overview.samples), len(overview.contexts)
    rows: list[tuple[str, float, Callable[[SubFigure, Overview, _Look], None]]] = [
        ("Samples", min(0.75 + 0.12 * count, 0.65 + 0.08 * MOST_NAMES) if count <= MOST_NAMES else 1.6, _draw_samples),
        ("Levels of single sites, on a square-root scale", 1.35, _draw_distributions),
    ]
    if overview.features:
        rows.append(
            ("Kinds of region: the mean of sites (M), of regions (R) and of positions (C)", 1.7, _draw_features)
        )
    rows.append(("Along the genome", 0.85 + 0.33 * contexts, _draw_tracks))
    if count > 2:
        rows.append((f"How alike the samples' {context_label(overview.contexts[0])} sites are", 2.4, _draw_likeness))
    elif count == 2:
        rows.append((f"One sample against the other, in windows of {overview.windows.size / 1000:g} kb", 2, _draw_pair))
    heights = [height for _, height, _ in rows]
    texts = [*overview.names, *(overview.groups or ()), *overview.features, *overview.sequences[:1000]]
    with new_figure(sum(heights), texts, _SETTINGS) as figure:
        panels = figure.subfigures(len(rows), 1, height_ratios=heights, squeeze=False).flat
        for letter, panel, (title, height, draw) in zip("ABCDE", panels, rows, strict=False):
            panel.suptitle(
                f"{letter}   {title}", x=0.008, y=1 - 0.06 / height, ha="left", fontsize=8.5, fontweight="bold"
            )
            draw(panel, overview, _look(overview))
    return figure


def _grid(
    panel: SubFigure, shape: tuple[int, int], left: float, bottom: float, top: float, gap: float, **shared: Any
) -> list[Axes]:
    """A row or column of axes, with margins in inches. Matplotlib's own layout would double the time to draw."""
    height, count = panel.bbox.height / panel.dpi, max(shape)
    room = PAGE_WIDTH - left - _RIGHT if shape[0] == 1 else height - bottom - top
    space = gap * count / (room - gap * (count - 1))
    margins = {
        "left": left / PAGE_WIDTH,
        "right": 1 - _RIGHT / PAGE_WIDTH,
        "bottom": bottom / height,
        "top": 1 - top / height,
    }
    grid = margins | {"wspace": space, "hspace": space}
    return list(panel.subplots(*shape, squeeze=False, gridspec_kw=grid, **shared).flat)


def _widest(texts: Iterable[str], size: float = 6.5) -> float:
    """In inches."""
    font = FontProperties(size=size)
    return max((text_to_path.get_text_width_height_descent(text, font, False)[0] for text in texts), default=0) / 72


def _look(overview: Overview) -> _Look:
    names, flagged = overview.names, {outlier.sample for outlier in overview.outliers}
    if overview.groups and len(set(overview.groups)) <= MOST_SERIES:
        key = dict(zip(dict.fromkeys(overview.groups), SERIES_COLOURS, strict=False))
        colours = [key[group] for group in overview.groups]
    elif len(names) <= MOST_SERIES:
        key, colours = {}, list(SERIES_COLOURS[: len(names)])
    else:
        key, colours = {"Outlier": RED} if flagged else {}, [RED if name in flagged else BLUE for name in names]
    usual = {"linewidth": 0.9} if len(names) <= MOST_SERIES else {"linewidth": 0.5, "alpha": max(4 / len(names), 0.2)}
    marked = {"linewidth": 0.9, "zorder": 3}
    lines = [{"color": c, **(marked if name in flagged else usual)} for name, c in zip(names, colours, strict=True)]
    return _Look(colours, lines, flagged, key)


def _draw_samples(panel: SubFigure, overview: Overview, look: _Look) -> None:
    measures = {f"{_title(context)} level (%)": 100 * overview.levels(context) for context in overview.contexts}
    if any(sample.has_counts for sample in overview.samples):
        measures["Reads per site"] = np.array([sample.depth for sample in overview.samples])
    if (rates := overview.non_conversion) is not None:
        measures["Non-conversion (%)"] = 100 * rates
    count = len(overview.samples)
    places = np.arange(1, count + 1)
    labels = [
        f"{label} *" if name in look.flagged else label
        for name, label in zip(overview.names, legible_names(overview.names, 24), strict=True)
    ]
    left = max(_widest(labels) + (0.15 if count <= MOST_NAMES else 0.3), _LEFT)
    row = _grid(panel, (1, len(measures)), left, 0.38, _HEADING, 0.2, sharey=True)
    for axes, (label, values) in zip(row, measures.items(), strict=True):
        bars = axes.barh(places, values, 0.75 if count <= MOST_NAMES else 1, color=look.colours, linewidth=0)
        if count <= MOST_SERIES:
            axes.bar_label(bars, [_brief(value) for value in values], padding=2, fontsize=6)
        axes.set(xlabel=label, xlim=(0, (1.3 if count <= MOST_SERIES else 1.05) * (np.nanmax(values) or 1)))
        axes.set_xticks([tick for tick in _few_ticks(axes) if tick <= 100 or "%" not in label])
        axes.tick_params(axis="y", length=0)
    if count <= MOST_NAMES:
        row[0].set_yticks(places, labels, fontsize=6.5 if count <= MOST_SERIES else 5.5)
    else:
        # Only outliers are named, and only those whose names would not collide.
        shown: list[int] = []
        for index, name in enumerate(overview.names):
            if name in look.flagged and (not shown or index - shown[-1] > count / 12):
                shown.append(index)
        row[0].set_yticks(places[shown], [labels[index] for index in shown], fontsize=6)
        row[0].set_ylabel(f"{count} samples")
    row[0].set_ylim(count + 0.6, 0.4)
    key = dict(zip(legible_names(list(look.key), 16), look.key.values(), strict=True))
    handles = [Line2D([], [], color=colour, linewidth=4) for colour in key.values()]
    if look.flagged and "Outlier" not in key:
        handles, key = [*handles, Line2D([], [], linewidth=0)], key | {"* outlier": ""}
    if key:
        placing: dict[str, Any] = {"loc": "upper right", "ncols": len(key), "borderaxespad": 0.1, "columnspacing": 1}
        panel.legend(handles, list(key), fontsize=6.5, handlelength=0.8, **placing)


def _few_ticks(axes: Axes) -> list[float]:
    axes.locator_params(axis="x", nbins=4)
    return [tick for tick in axes.get_xticks() if tick <= axes.get_xlim()[1]]


def _brief(value: float) -> str:
    return "" if np.isnan(value) else f"{value:.{2 if value < 1 else 1}f}"


def _title(context: str) -> str:
    return capitalised(context_label(context))


def _by_context(panel: SubFigure, overview: Overview, label: str, bottom: float = 0.38) -> dict[str, Axes]:
    row = _grid(panel, (1, len(overview.contexts)), _LEFT, bottom, _HEADING + 0.13, 0.4)
    for axes, context in zip(row, overview.contexts, strict=True):
        axes.set_title(_title(context))
        axes.yaxis.set_major_formatter(percent_ticks())
        axes.locator_params(axis="y", nbins=4)
    row[0].set_ylabel(label)
    return dict(zip(overview.contexts, row, strict=True))


def _draw_distributions(panel: SubFigure, overview: Overview, look: _Look) -> None:
    edges = np.linspace(0, 100, DISTRIBUTION_BINS + 1)
    count = len(overview.samples)
    for context, axes in _by_context(panel, overview, "Sites (%)").items():
        for place, (sample, line) in enumerate(zip(overview.samples, look.lines, strict=True)):
            if levels := sample.contexts.get(context):
                shares = ratio(levels.distribution, levels.distribution.sum())
                if count <= 4:
                    width = 8 / count
                    axes.bar(edges[:-1] + 1 + place * width, shares, width, align="edge", color=line["color"])
                else:
                    axes.plot(edges[:-1] + 5, shares, **line)
        # On a linear scale, the unmethylated sites would flatten all the others.
        axes.set_yscale("function", functions=(lambda share: np.sqrt(np.abs(share)), np.square))
        axes.set_yticks([0, 0.05, 0.25, 0.5, 1], ["0", "5", "25", "50", "100"])
        axes.set(xlim=(0, 100), ylim=(0, 1), xlabel="Level (%)")


def _draw_features(panel: SubFigure, overview: Overview, look: _Look) -> None:
    features = overview.features[:MOST_FEATURES]
    # The fourth place is a gap, which parts one kind's line from the next.
    places = np.arange(len(features))[:, None] + [-0.27, 0, 0.27, np.nan]
    labels = legible_names([feature.replace("_", " ") for feature in features], 14)
    room = (PAGE_WIDTH / len(overview.contexts) - 0.4) / len(features)
    widest = _widest(labels)
    slanted = widest > 0.95 * room
    bottom = 0.3 + (widest / 2 if slanted else 0.05)
    size = 2.5 if len(overview.samples) <= MOST_SERIES else 1
    for context, axes in _by_context(panel, overview, "Level (%)", bottom).items():
        for sample, line in zip(overview.samples, look.lines, strict=True):
            if levels := sample.contexts.get(context):
                values = [(one.M, one.R, one.C, np.nan) for one in map(levels.features.__getitem__, features)]
                axes.plot(places.ravel(), np.ravel(values), marker="o", markersize=size, **line)
        for between in range(1, len(features)):
            axes.axvline(between - 0.5, color=LIGHT_GREY, linewidth=0.4, zorder=0)
        axes.set_xticks(places[:, :3].ravel(), [*"MRC"] * len(features), minor=True)
        slant: dict[str, Any] = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
        axes.set_xticks(range(len(features)), labels, **slant)
        axes.xaxis.remove_overlapping_locs = False
        axes.tick_params(axis="x", length=0, pad=10)
        axes.tick_params(axis="x", which="minor", length=0, pad=2, labelsize=5 if room < 0.4 else 6)
        axes.set(xlim=(-0.5, len(features) - 0.5), ylim=(0, 1.05 * axes.get_ylim()[1]))


def _draw_tracks(panel: SubFigure, overview: Overview, look: _Look) -> None:
    size = overview.windows.size
    sequences, total = _longest_sequences(overview)
    shown = sum(map(len, sequences.values()))
    joined = -(-shown // _TRACK_POINTS)  # windows to a point
    column = _grid(panel, (len(overview.contexts), 1), _LEFT, 0.38, _HEADING, 0.1, sharex=True)
    origins = np.cumsum([0, *map(len, sequences.values())]) * size / 1e6
    starts = [np.arange(0, len(windows), joined) for windows in sequences.values()]
    centres = [
        (each + np.append(each[1:], len(windows))) / 2 for each, windows in zip(starts, sequences.values(), strict=True)
    ]
    places = _with_gaps([origin + each * size / 1e6 for origin, each in zip(origins, centres, strict=False)])
    for axes, context in zip(column, overview.contexts, strict=True):
        for sample, line in zip(overview.samples, look.lines, strict=True):
            if levels := sample.contexts.get(context):
                means = map(run_means, (levels.windows[windows] for windows in sequences.values()), starts)
                thin: dict[str, Any] = line | {"linewidth": min(line["linewidth"], 0.6)}
                track = _with_gaps(list(means))
                alone = np.isnan(np.roll(track, 1)) & np.isnan(np.roll(track, -1))  # a line would not show these
                axes.plot(places, track, marker=".", markevery=alone, markersize=1.5, **thin)
        for origin in origins[1:-1]:
            axes.axvline(origin, color=LIGHT_GREY, linewidth=0.4, zorder=0)
        axes.set(ylabel=f"{_title(context)}\n(%)", ylim=(0, None), xlim=(0, origins[-1]))
        axes.set_ylim(bottom=-0.05 * axes.get_ylim()[1])  # so that the axis hides no line near 0
        axes.yaxis.set_major_formatter(percent_ticks())
        axes.locator_params(axis="y", nbins=2)
    step = f"means of {joined * size / 1000:,g} kb"
    if len(sequences) == 1:
        column[-1].set_xlabel(f"Position on {legible(next(iter(sequences)))} (Mb), {step}")
        return
    middles, widths = (origins[1:] + origins[:-1]) / 2, np.diff(origins) / origins[-1] * (PAGE_WIDTH - 0.6)
    labels = _fitting_names(list(sequences), widths)
    column[-1].set_xticks(middles[list(labels)], list(labels.values()), fontsize=5.5)
    which = f"The {len(sequences)} longest of {total:,} sequences" if total > len(sequences) else "All sequences"
    column[-1].set_xlabel(f"{which} ({origins[-1]:,.3g} Mb), {step}" if origins[-1] < 1000 else f"{which}, {step}")
    for axes in column:
        axes.tick_params(axis="x", length=0)


def _fitting_names(names: list[str], widths: Floats) -> dict[int, str]:
    """By place, the names that fit their sequences' widths in inches; if need be, without their shared prefix."""
    letters = widths / 0.048
    if any(len(name) > room for name, room in zip(names, letters, strict=True)):
        prefix = re.split(r"\d", names[0])[0]
        if all(name.startswith(prefix) for name in names):
            names = [name.removeprefix(prefix) for name in names]
    fitting = {place: legible(name) for place, name in enumerate(names) if len(name) <= letters[place]}
    return fitting if widths[list(fitting)].sum() > widths.sum() / 2 else {}


def _longest_sequences(overview: Overview) -> tuple[dict[str, Ints], int]:
    """Their windows, with chr2 before chr10; and how many sequences there are in all."""
    numbers = sequence_of(overview.windows.starts)
    firsts = run_starts(numbers)
    counts = np.diff(firsts, append=len(numbers))
    longest = np.argsort(-counts, stable=True)[:MOST_SEQUENCES]
    windows = {overview.sequences[numbers[firsts[i]]]: firsts[i] + np.arange(counts[i]) for i in longest}
    order = sorted(windows, key=lambda name: re.sub(r"\d+", lambda number: number[0].zfill(12), name))
    return {name: windows[name] for name in order}, len(firsts)


def _with_gaps(pieces: Sequence[Floats]) -> Floats:
    return np.concatenate([np.append(piece, np.nan) for piece in pieces])


def _draw_likeness(panel: SubFigure, overview: Overview, look: _Look) -> None:
    assert overview.similarity
    side = 1.7 / PAGE_WIDTH
    names = legible_names(overview.names, MOST_LETTERS) if len(overview.names) <= MOST_TICKS else []
    left = panel.add_axes((max(_widest(names) + 0.35, _LEFT) / PAGE_WIDTH, 0.17, side, 0.7))
    right = panel.add_axes((0.6, 0.17, 0.4 - _RIGHT / PAGE_WIDTH, 0.7))
    draw_correlation(left, overview.similarity)
    draw_pca(right, overview.similarity, overview.groups, look.flagged, look.colours)


def _draw_pair(panel: SubFigure, overview: Overview, _: _Look) -> None:
    """Two samples' PCA is always the same picture, so their windows stand in."""
    assert overview.similarity
    names = legible_names(overview.names, 22)
    for context, axes in _by_context(panel, overview, f"{names[1]} (%)").items():
        if not all(context in sample.contexts for sample in overview.samples):
            say_instead(axes, "In one sample only")
            continue
        first, second = (sample.contexts[context].windows for sample in overview.samples)
        axes.plot(first, second, ".", markersize=3, markeredgewidth=0, alpha=0.5, color=GREY, rasterized=True)
        reach = (0, max(axes.get_xlim()[1], axes.get_ylim()[1]))
        axes.plot(reach, reach, color=LIGHT_GREY, linewidth=0.6, zorder=0)
        axes.set(xlabel=f"{names[0]} (%)", xlim=reach, ylim=reach, box_aspect=1)
        axes.xaxis.set_major_formatter(percent_ticks())
        axes.locator_params(axis="x", nbins=4)
        if context == overview.contexts[0] and not np.isnan(correlation := overview.similarity.correlation[0, 1]):
            axes.set_title(f"{_title(context)}; at single sites, r = {correlation:.2f}")
