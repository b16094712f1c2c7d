"""Each sample before and after zeros and outliers are removed, after Fig. 2 of Bulla et al. (2018)."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import FigureBase

from cpgkit.core.parallel import Progress
from cpgkit.oe.cleaning import quantiles
from cpgkit.oe.kde import Analysis
from cpgkit.plots.drawing import Panels
from cpgkit.plots.histogram import draw_histogram
from cpgkit.plots.lettering import legible
from cpgkit.plots.scales import use_quick_scales
from cpgkit.plots.style import BLUE, GREY, RED, reusable_axes


def cleaning_panels(results: Sequence[Analysis], progress: Progress, threads: int | None) -> Panels[Analysis]:
    shown = [result.name + result.sample.axis for result in results]
    # Embedding a TrueType font takes a tenth of a small job. This check on the data can do with drawn glyphs.
    return Panels(results, _draw, 2.6, shown, {"pdf.fonttype": 3}, reuse=True, progress=progress, threads=threads)


def _draw(figure: FigureBase, result: Analysis) -> None:
    cleaning = result.cleaning
    panels = reusable_axes(figure, [(0.085 + 0.32 * place, 0.17, 0.255, 0.58) for place in range(3)])
    stages = {"a  All values": cleaning.raw, "b  Without zeros": cleaning.nonzero, "c  Cleaned": cleaning.clean}
    for axes, (title, values) in zip(panels, stages.items(), strict=True):
        use_quick_scales(axes)
        axes.locator_params(nbins=4)
        top = 1.05 * draw_histogram(axes, values, as_density=False)
        low, high = values[0], values[-1]
        if axes is not panels[0]:
            axes.plot([*quantiles(values, [0.5, 0.5])], [0, top], color=BLUE)
            others = [factor for factor in cleaning.fences if factor != cleaning.factor and axes is panels[1]]
            for factors, style in (([cleaning.factor], "-"), (others, ":")):
                if fences := [fence for factor in factors for fence in cleaning.fences[factor] if fence >= 0]:
                    axes.plot(np.repeat(fences, 3), [0, top, np.nan] * len(fences), style, color=RED, linewidth=1)
                    low, high = min(low, *fences), max(high, *fences)
        margin = 0.04 * (high - low)
        axes.set(xlim=(low - margin, high + margin), ylim=(0, top))
        axes.set_title(f"{title} (n = {len(values):,})", fontsize=8, y=1)
    panels[1].set_xlabel(legible(result.sample.axis))
    panels[0].set_ylabel("Sequences")
    figure.text(0.085, 0.925, legible(result.name), fontsize=9)
    key = f"Blue: median. Red: outlier thresholds, solid where applied ({cleaning.factor} IQR beyond the quartiles)."
    figure.text(0.085, 0.86, key, color=GREY, fontsize=7)
