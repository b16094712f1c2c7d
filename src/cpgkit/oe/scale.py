"""Whether a column's values are ratios that the call's limits hold for."""

import re

from cpgkit.core.arrays import Floats
from cpgkit.core.motifs import NAMES_A_RATIO, RatioLabel
from cpgkit.oe.cleaning import quantiles

_NAMES_A_LEVEL = re.compile("meth|level|percent|beta|5mc", re.IGNORECASE)


def doubt_about_values(ordered: Floats, label: RatioLabel | None, column: str | None) -> str | None:
    """Why these may be something else. Only cpgoe's own columns are beyond doubt."""
    if label:
        return None
    if column and _NAMES_A_LEVEL.search(column) and not NAMES_A_RATIO.search(column):
        return f"the column {column!r} seems to hold methylation levels, not o/e ratios"
    q10, q95, q99 = quantiles(ordered, [0.1, 0.95, 0.99])
    if ordered[-1] <= 1 and (q10 < 0.1 or q99 > 0.9) and q95 >= 0.3:
        return "the values crowd against 0 or 1 and never pass 1, like methylation levels and unlike o/e ratios"
    if q95 < 0.42:  # the mouse has 0.7; formula 3 gives a quarter of the ratio, and so 0.4 in the honey bee
        return f"95% of the values lie below {q95:.2g}, like levels or ratios from formula 3 or 4; use formula 1"
    if q95 > 3:
        return f"5% of the values reach {q95:.3g}, like percentages and unlike o/e ratios"
    return None
