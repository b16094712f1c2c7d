"""Two conditions across a boundary, on shared axes, after Fig. 5 of Singer and Pachter (2015)."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from cpgkit.boundary.contrast import Contrast
from cpgkit.boundary.names import Names, p_text
from cpgkit.core.arrays import Floats
from cpgkit.core.labels import capitalised
from cpgkit.plots.drawing import PaperFigure, new_figure
from cpgkit.plots.flanks import SETTINGS, SIDE_LETTERS, draw_levels, head, level_limits, mark_flanks
from cpgkit.plots.lettering import legible, legible_names
from cpgkit.plots.style import BLUE, GREY, LIGHT_GREY, RED

_COLOURS = (BLUE, RED)
_PROFILES = {"naive": "a  Naive", "compare": "b  Corrected (COMPARE)"}
_STEPS = {"naive": "Naive", "paired": "Paired", "compare": "COMPARE"}
_GROUP_OFFSETS = (-0.17, 0.17)


def contrast_figure(contrast: Contrast, names: Names, groups: tuple[str, str]) -> PaperFigure:
    sides = [legible(name, SIDE_LETTERS) for name in names.sides]
    with new_figure(3.6, [*names.sides, names.subject, *groups], SETTINGS) as figure:
        figure.text(0.095, 0.945, capitalised(legible(names.subject, 80)), fontsize=10)
        labels = [
            f"{label} (n = {len(samples)})" if contrast.replicated else label
            for label, samples in zip(legible_names(groups, 40), contrast.groups, strict=True)
        ]
        keys = [Line2D([], [], color=colour, marker="o", markersize=4) for colour in _COLOURS]
        legend = figure.legend(keys, ["", ""], loc="upper left", bbox_to_anchor=(0.085, 0.935), ncols=2)
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(label)  # given directly, a label that starts with _ would be dropped

        profiles = {method: _group_profiles(contrast, method) for method in _PROFILES}
        limits = level_limits(profile[contrast.compared] for each in profiles.values() for profile in each)
        for index, method in enumerate(_PROFILES):
            axes = figure.add_axes((0.095 + 0.265 * index, 0.13, 0.245, 0.53), ylim=limits)
            _draw_profiles(axes, contrast, method, profiles[method], sides)
            axes.tick_params(labelleft=index == 0)
        figure.axes[0].set_ylabel("Mean methylation (fraction)")
        _draw_steps(figure.add_axes((0.715, 0.13, 0.275, 0.53)), contrast, sides)
    return figure


def _group_profiles(contrast: Contrast, method: str) -> list[Floats]:
    return [np.mean([steps.profiles[method] for steps in group.values()], axis=0) for group in contrast.groups]


def _draw_profiles(axes: Axes, contrast: Contrast, method: str, profiles: list[Floats], sides: list[str]) -> None:
    edges = contrast.edges
    for profile, (up, down), colour in zip(profiles, contrast.mean_levels(method), _COLOURS, strict=True):
        draw_levels(axes, edges, profile, colour, len(profile))
        axes.hlines([up, down], [edges[0], 0], [0, edges[-1]], color=colour, linewidth=1.4, zorder=3)
    mark_flanks(axes, edges, sides, contrast.options)
    head(axes, _PROFILES[method], "steps differ by ", contrast.differences[method].finding, contrast.options)


def _draw_steps(axes: Axes, contrast: Contrast, sides: list[str]) -> None:
    """A dot for each individual and a bar at its group's mean; a lone sample has its own interval instead."""
    axes.axhline(0, color=LIGHT_GREY, linewidth=0.8, zorder=0)
    for place, method in enumerate(_STEPS):
        for group, offset, colour in zip(contrast.groups, _GROUP_OFFSETS, _COLOURS, strict=True):
            findings, centre = [steps.findings[method] for steps in group.values()], place + offset
            heights = [finding.difference for finding in findings]
            if contrast.replicated:
                axes.plot([centre - 0.13, centre + 0.13], [np.mean(heights)] * 2, color=colour, linewidth=1.4)
            else:
                axes.plot([centre, centre], [findings[0].ci_low, findings[0].ci_high], color=colour, linewidth=1)
            spread = np.linspace(-0.08, 0.08, len(heights)) if len(heights) > 1 else 0
            axes.plot(centre + spread, heights, "o", color=colour, markersize=3.5, markeredgewidth=0, alpha=0.8)
        p_value = contrast.differences[method].finding.p_value
        text, above = "" if np.isnan(p_value) else p_text(p_value), axes.get_xaxis_transform()
        axes.text(place, 1.02, text, transform=above, ha="center", va="bottom", fontsize=6.5, color=GREY)
    axes.set(xlim=(-0.5, len(_STEPS) - 0.5), ylabel="Step, {1} minus {0} (fraction)".format(*sides))
    axes.set_xticks(range(len(_STEPS)), _STEPS.values())
    axes.set_title("c  Each sample's step", y=1, pad=37)
    if not contrast.replicated:
        axes.set_xlabel(f"Bars: {100 * contrast.options.conf_level:g}% intervals")
