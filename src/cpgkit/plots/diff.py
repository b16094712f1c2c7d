"""The figure of a comparison between groups: the samples, the genome, and the best regions."""

import textwrap
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.ticker import MaxNLocator

from cpgkit.core.arrays import Floats, Ints
from cpgkit.core.coordinates import position_of, sequence_of
from cpgkit.differential.closeups import SHOWN, CloseUp
from cpgkit.differential.finding import group_names
from cpgkit.differential.landscape import TILE_SITES
from cpgkit.differential.linear import largest_change
from cpgkit.differential.tables import Tables
from cpgkit.plots.drawing import PaperFigure, new_figure
from cpgkit.plots.lettering import legible, legible_names
from cpgkit.plots.similarity import GROUP_COLOURS, draw_pca, say_instead
from cpgkit.plots.style import GREY, LIGHT_GREY, ORANGE, PURPLE
from cpgkit.survey.similarity import Similarity

_HEIGHT = 7.4
_GENOME_BINS = 300
_MOST_POINTS = 1500
_MOST_NAMED_SEQUENCES = 30
_STEPS_IN_CLOSE_UP = 24
_MARKER_SIZE = 4
_GAIN, _LOSS = ORANGE, PURPLE
_DENSITY = LinearSegmentedColormap.from_list("density", ["#DDDDDD", "#222222"])


def diff_figure(
    tables: Tables, similarity: Similarity, flagged: Collection[str], close_ups: Sequence[CloseUp], title: str
) -> PaperFigure:
    design, regions = tables.design, tables.regions()
    groups = legible_names(group_names(design), 24)
    members = [groups[group] for group in design.groups]
    colours = dict(zip(dict.fromkeys(members), cycle(GROUP_COLOURS)))
    best = regions.head(SHOWN).to_dicts()
    texts = [*design.names, *design.levels, *tables.sequences[:_MOST_NAMED_SEQUENCES], title, *map(_caption, best)]
    with new_figure(_HEIGHT, texts) as figure:
        figure.text(0.02, 0.988, textwrap.fill(legible(title, 240), 112), va="top", fontsize=8.5)
        samples, levels = (figure.add_axes((left, 0.645, 0.36, 0.26)) for left in (0.09, 0.59))
        samples.set_title("A  Samples")
        draw_pca(samples, similarity, members, flagged)
        if legend := samples.get_legend():
            legend.set_frame_on(True)  # or its markers would pass for samples
        _draw_levels(levels, tables, groups)
        _draw_genome(figure.add_axes((0.09, 0.365, 0.88, 0.175)), tables)
        figure.text(
            0.09, 0.283, "D  The best regions (shaded), with a line for each sample, coloured as in A", fontsize=9
        )
        if not best:
            say_instead(figure.add_axes((0.09, 0.06, 0.88, 0.17)), "No region passes")
        for place, (region, close_up) in enumerate(zip(best, close_ups, strict=True)):
            axes = figure.add_axes((0.09 + 0.305 * place, 0.06, 0.27, 0.17))
            _draw_close_up(axes, region, close_up, [colours[member] for member in members])
            if place:
                axes.tick_params(labelleft=False)
            else:
                axes.set_ylabel("Level")
    return figure


def _draw_levels(axes: Axes, tables: Tables, groups: Sequence[str]) -> None:
    levels, regions = tables.comparison.landscape.tiles[1], tables.comparison.regions.found
    best = regions.levels[:, np.argsort(-regions.scores)[:_MOST_POINTS]]
    # Of several groups, show the one that changed in most regions or, if there are none, over the genome.
    changed = largest_change(best if best.size else tables.comparison.landscape.levels[:, None])[0]
    shown = int(np.bincount(changed).argmax())
    top = min(max(1.1 * float(levels.max()), 1.1 * float(best.max(initial=0)), 0.05), 1)
    counts = np.histogram2d(levels[shown], levels[0], 50, [(0, top), (0, top)])[0]
    norm = LogNorm(1, max(counts.max(), 2))
    axes.imshow(counts, _DENSITY, norm, origin="lower", extent=(0, top, 0, top), aspect="auto", interpolation="none")
    axes.plot([0, top], [0, top], color=GREY, linewidth=0.5)
    _mark_regions(axes, best[0], best[shown], best[shown] - best[0])
    axes.set(xlabel=f"Level in {groups[0]}", ylabel=f"Level in {groups[shown]}", xlim=(0, top), ylim=(0, top))
    axes.set_title(f"B  Runs of {TILE_SITES} sites (grey), and regions")
    axes.locator_params(nbins=5)


@dataclass(frozen=True)
class _GenomeAxis:
    """The tested part of each sequence, end to end, in megabases. The first one keeps its own positions."""

    first_keys: Ints
    edges: Floats

    @classmethod
    def spanning(cls, first_keys: Ints, last_keys: Ints) -> "_GenomeAxis":
        return cls(first_keys, np.cumsum([position_of(first_keys[0]), *(last_keys - first_keys + 1)]) / 1e6)

    def place(self, keys: Ints) -> Floats:
        sequence = np.searchsorted(self.first_keys, keys, "right") - 1
        return self.edges[sequence] + (keys - self.first_keys[sequence]) / 1e6


def _draw_genome(axes: Axes, tables: Tables) -> None:
    landscape, regions = tables.comparison.landscape, tables.comparison.regions.found
    genome = _GenomeAxis.spanning(*landscape.extents)
    keys, levels = landscape.tiles
    places = genome.place(keys)
    bins = np.linspace(genome.edges[0], genome.edges[-1], min(_GENOME_BINS, len(keys) // 4 + 1) + 1)
    tiles = np.histogram(places, bins)[0]
    axes.axhline(0, color=LIGHT_GREY, linewidth=0.6, zorder=0)
    for changes in levels[1:] - levels[0]:
        means = np.histogram(places, bins, weights=changes)[0] / np.where(tiles, tiles, np.nan)
        axes.stairs(means, bins, baseline=None, color=GREY, linewidth=0.7)
    best = regions.take(np.argsort(-regions.scores)[:_MOST_POINTS])
    changes = largest_change(best.levels)[1]
    _mark_regions(axes, genome.place((best.first_keys + best.last_keys) // 2), changes, changes)
    if len(changes):
        tight = {"borderaxespad": 0, "borderpad": 0, "handletextpad": 0}
        legend = axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, **tight)
        for marker in legend.get_lines():
            marker.set_markersize(_MARKER_SIZE)

    reach = max(1.05 * np.abs(axes.get_ylim()).max(), 0.05)
    some = f"the best {_MOST_POINTS:,} " if len(regions.scores) > _MOST_POINTS else ""
    axes.set_title(f"C  Mean difference along the genome (grey), and {some}regions")
    axes.set(xlim=(bins[0], bins[-1]), ylim=(-reach, reach), ylabel="Difference in level")
    _label_sequences(axes, genome, tables)


def _label_sequences(axes: Axes, genome: _GenomeAxis, tables: Tables) -> None:
    sequences = sequence_of(genome.first_keys)
    names = legible_names(tables.sequences.gather(sequences[:_MOST_NAMED_SEQUENCES]).to_list(), 12)
    if len(sequences) == 1:
        axes.ticklabel_format(axis="x", useOffset=False)
        axes.set_xlabel(f"Position on {_sequence_name(names[0])} (Mb)")
    elif len(sequences) > _MOST_NAMED_SEQUENCES:
        axes.set_xlabel(f"{len(sequences):,} sequences, end to end (Mb)")
    else:
        for start, end in zip(genome.edges[1::2], genome.edges[2::2], strict=False):
            axes.axvspan(start, end, color="#F2F2F2", linewidth=0, zorder=-1)
        wide = np.flatnonzero(np.diff(genome.edges) > np.ptp(genome.edges) / 80)
        middles = (genome.edges[:-1] + genome.edges[1:]) / 2
        crowded = len(wide) * max(map(len, names)) > 70
        axes.set_xticks(middles[wide], [names[place] for place in wide], rotation=45 if crowded else 0)
        axes.tick_params("x", length=0, labelsize=6 if crowded else 8)


def _mark_regions(axes: Axes, x: Floats, y: Floats, changes: Floats) -> None:
    for label, which, colour, marker in (("gain", changes > 0, _GAIN, "^"), ("loss", changes <= 0, _LOSS, "v")):
        size = _MARKER_SIZE if len(x) < 200 else 2.5
        axes.plot(x[which], y[which], marker, color=colour, markersize=size, mew=0, label=label, clip_on=False)


def _draw_close_up(axes: Axes, region: dict[str, Any], close_up: CloseUp, colours: Sequence[str]) -> None:
    """Where the sites are many, a point pools the reads of a few neighbours. None pools across the region's edges."""
    places = np.unique(np.concatenate([position_of(sites.keys) for sites in close_up.samples])) + 1
    steps = np.union1d(places[:: len(places) // _STEPS_IN_CLOSE_UP + 1], [region["start"], region["end"] + 1])
    axes.axvspan(region["start"] / 1000, region["end"] / 1000, color="#EEEEEE", linewidth=0)
    for sites, colour in zip(close_up.samples, colours, strict=True):
        positions = position_of(sites.keys) + 1
        step = np.searchsorted(steps, positions, "right")
        reads, methylated, weighted = (
            np.bincount(step, values) for values in (sites.total, sites.methylated, sites.total * positions)
        )
        seen = reads > 0
        x, y = weighted[seen] / reads[seen] / 1000, methylated[seen] / reads[seen]
        axes.plot(x, y, ".-", color=colour, linewidth=0.6, markersize=2.2, alpha=0.8)
    axes.set_title(_caption(region), fontsize=7)
    axes.set(ylim=(-0.03, 1.03), yticks=[0, 0.5, 1], xlabel=f"{_sequence_name(legible(region['chrom'], 24))} (kb)")
    axes.xaxis.set_major_locator(MaxNLocator(3))
    axes.ticklabel_format(axis="x", style="plain", useOffset=False)
    axes.tick_params("x", labelsize=7)


def _sequence_name(name: str) -> str:
    """A bare number would read as a unit: "1 (kb)"."""
    return f"chromosome {name}" if name.isdecimal() else name


def _caption(region: dict[str, Any]) -> str:
    where = ""
    if region.get("gene"):
        where = f"{'Near ' if region['distance'] else ''}{legible(region['gene'], 28)}\n"
    difference = f"{region['difference']:+.2f}".replace("-", "\N{MINUS SIGN}")
    return f"{where}{region['sites']:,} sites, {difference}, q = {region['q_value']:.1g}"
