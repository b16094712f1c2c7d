"""Ticks, their numbers and the axis label, drawn straight to the renderer.

Matplotlib makes five artists for each tick and lays each number out three times, which is half the cost of a page.
The axis still chooses the ticks and holds the label, so limits and labels are set as usual.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import IdentityTransform

_TICK, _GAP = 3.5, 3.0  # points
_DIGIT_HEIGHT, _DESCENT = 0.73, 0.21  # shares of the font's size


def use_quick_scales(axes: Axes, *, vertical: bool = True) -> None:
    if axes.xaxis.get_visible():  # axes that are used again have theirs already
        axes.xaxis.set_visible(False)
        axes.yaxis.set_visible(False)
        for axis in (axes.xaxis, axes.yaxis) if vertical else (axes.xaxis,):
            axes.add_artist(_Scale(axis, upright=axis is axes.yaxis))


class _Scale(Artist):
    def __init__(self, axis: Axis, *, upright: bool) -> None:
        super().__init__()
        self._axis, self._upright = axis, upright

    def draw(self, renderer: Any) -> None:
        axis, box, font = self._axis, self._axis.axes.bbox, self._axis.label.get_fontproperties()
        point, size = renderer.points_to_pixels(1), font.get_size_in_points()
        low, high = axis.get_view_interval()
        values = axis.get_majorticklocs()
        shares = (values - low) / (high - low)
        shown = np.abs(shares - 0.5) < 0.5 + 1e-9
        labels = [f"{value:.10g}" for value in values[shown]]
        decimals = max((len(label.partition(".")[2]) for label in labels), default=0)
        labels = [f"{value + 0.0:.{decimals}f}" for value in values[shown]]
        pen = renderer.new_gc()
        pen.set_linewidth(0.6)

        def write(text: str, x: float, y: float, angle: float = 0) -> None:
            renderer.draw_text(
                pen, x, renderer.get_canvas_width_height()[1] - y if renderer.flipy() else y, text, font, angle
            )

        title, ends = axis.get_label_text(), []
        if self._upright:
            edge = box.x0 - (_TICK + _GAP) * point
            for y, label in zip(box.y0 + box.height * shares[shown], labels, strict=True):
                ends += [(box.x0, y), (box.x0 - _TICK * point, y)]
                write(label, edge - _width(label, font) * point, y - _DIGIT_HEIGHT / 2 * size * point)
            beyond = max((_width(label, font) for label in labels), default=0) + _GAP + _DESCENT * size
            place = edge - beyond * point, (box.y0 + box.y1 - _width(title, font) * point) / 2, 90
        else:
            line = box.y0 - (_TICK + _GAP + _DIGIT_HEIGHT * size) * point
            for x, label in zip(box.x0 + box.width * shares[shown], labels, strict=True):
                ends += [(x, box.y0), (x, box.y0 - _TICK * point)]
                write(label, x - _width(label, font) * point / 2, line)
            place = (box.x0 + box.x1 - _width(title, font) * point) / 2, line - (_GAP + size) * point, 0
        if title:
            write(title, *place)
        if ends:
            renderer.draw_path(pen, Path(ends, [Path.MOVETO, Path.LINETO] * len(labels)), IdentityTransform())
        pen.restore()


@lru_cache(1024)
def _width(text: str, font: FontProperties) -> float:
    """In points."""
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]) if text else 0.0
