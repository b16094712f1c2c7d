"""A sample's density, CDF and upper tail, with the fitted models over them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from cpgkit.core.arrays import Floats
from cpgkit.plots.drawing import Panels
from cpgkit.plots.lettering import legible
from cpgkit.plots.style import BLUE, GREEN, GREY, LIGHT_GREY, ORANGE, PURPLE, RED, SKY, reusable_axes
from cpgkit.signal.fitted_sample import FittedSample
from cpgkit.signal.options import MODELS, OK, REJECTED, SIGNIFICANCE
from cpgkit.signal.outline import Outline
from cpgkit.signal.selection import ModelChoice, ModelFit

HEIGHT = 3.0
_BOXES = [(left, 0.31, 0.232, 0.57) for left in (0.1, 0.424, 0.748)]
_COLOURS = dict(zip(MODELS, (SKY, BLUE, ORANGE, RED, PURPLE, GREEN), strict=True))


def fit_panels(samples: Sequence[FittedSample], absolute: bool, threads: int) -> Panels[FittedSample]:
    fitted = [sample for sample in samples if sample.outline]
    texts = [f"{sample.name}{sample.column}" for sample in fitted]
    return Panels(fitted, partial(_draw, absolute=absolute), HEIGHT, texts, reuse=True, threads=threads)


def _draw(figure: FigureBase, sample: FittedSample, absolute: bool) -> None:
    outline, choice = sample.outline, sample.choice
    assert outline
    quantity = sample.column if sample.column and not sample.column.isdecimal() else "Divergence"
    density, cdf, tail = reusable_axes(figure, _BOXES)
    for legend in list(figure.legends):
        legend.remove()
    density.stairs(outline.density, outline.edges, fill=True, color=LIGHT_GREY)
    observed: dict[str, Any] = {"color": LIGHT_GREY, "linewidth": 4, "solid_capstyle": "butt"}
    handles = cdf.plot(outline.body, outline.ecdf, label="Observed", **observed)
    tail.plot(outline.tail, _log10(outline.survival), **observed)

    for fit in choice.fits:
        chosen = fit is choice.best
        line: dict[str, Any] = {
            "color": _COLOURS[fit.model],
            "linewidth": 1.5 if chosen else 0.8,
            "zorder": 3 if chosen else 2,
        }
        line["linestyle"] = "none" if fit.status == REJECTED else "solid" if chosen else (0, (4, 1.5))
        if fit.status == REJECTED or not fit.distribution:
            handles += cdf.plot([], [], label=_label(fit, choice), **line)
            continue
        shares = fit.distribution.cdf(outline.body)
        middles = (outline.body[1:] + outline.body[:-1]) / 2
        density.plot(middles, np.diff(shares) / np.diff(outline.body), **line)
        handles += cdf.plot(outline.body, shares, label=_label(fit, choice), **line)
        tail.plot(outline.tail, _log10(fit.distribution.survival(outline.tail)), **line)

    density.set(ylabel="Density", xlim=(0, outline.body[-1]), ylim=(0, outline.density.max() * 1.25))
    cdf.set(ylabel="Share at or below", xlim=(0, outline.body[-1]), ylim=(0, 1.02))
    _scale_tail(tail, outline)
    for axes in (density, cdf, tail):
        axes.set_xlabel(legible(f"|{quantity}|" if absolute else quantity, 30))
        # Fixed places spare Matplotlib measuring every tick's label.
        axes.xaxis.set_label_coords(0.5, -0.15)
        axes.yaxis.set_label_coords(-0.29 if axes is tail else -0.24, 0.5)
        axes.set_title("", y=1)
    verdict = "every model was rejected"
    if choice.best and (goodness := choice.best.goodness):
        verdict = f"{choice.best.model.name} fits best"
        label = f"Critical value {goodness.critical_value:.3g} ({goodness.share_above:.1%} above)"
        level = np.log10(SIGNIFICANCE)
        corner = [outline.tail[0], goodness.critical_value, goodness.critical_value], [level, level, tail.get_ylim()[0]]
        handles += tail.plot(*corner, color=GREY, linewidth=0.8, linestyle=":", label=label)
    title = legible(sample.name, 50) + (f", {sample.context} sites" if sample.context else "")
    figure.text(0.1, 0.93, f"{title}: {verdict} ({outline.n:,} values)", fontsize=9)
    figure.legend(handles=handles, loc="lower center", ncols=4, fontsize=7, columnspacing=1.2, borderaxespad=0.8)


def _scale_tail(axes: Axes, outline: Outline) -> None:
    """The axis holds logarithms under plain labels, since a log scale's labels need the slow mathematics parser."""
    decades = int(np.clip(np.ceil(np.log10(outline.n)), 2, 4))
    axes.set_yticks(range(-decades, 1), [f"{10.0**power:g}" for power in range(-decades, 1)])
    axes.set(ylabel="Share above", xlim=outline.tail[[0, -1]], ylim=(-decades, 0))


def _log10(shares: Floats) -> Floats:
    return np.log10(np.maximum(shares, 1e-12))


def _label(fit: ModelFit, choice: ModelChoice) -> str:
    notes = ["best"] if fit is choice.best else ["alternative"] if fit is choice.alternative else []
    if fit.status != OK:
        notes.append(fit.status)
    return f"{fit.model.name} ({', '.join(notes)})" if notes else fit.model.name
