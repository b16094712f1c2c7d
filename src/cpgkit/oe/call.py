"""From a sample's modes to its methylation type."""

from dataclasses import dataclass

from cpgkit.core.arrays import Floats
from cpgkit.core.motifs import RatioLabel
from cpgkit.oe.modes import Modes
from cpgkit.oe.options import UNIT_FORMULAS

#: Modes this near the cut-off occur in methylated and unmethylated species alike.
MARGIN = 0.075
MIN_RELIABLE_VALUES = 500
MINOR_MASS = 0.1

MOSAIC, METHYLATED, UNMETHYLATED, INCONCLUSIVE = "mosaic", "methylated", "unmethylated", "inconclusive"


@dataclass(frozen=True)
class Call:
    call: str | None
    paper_call: str | None
    reason: str
    classes: list[str | None]  # low or high, for each merged mode


def call_methylation(modes: Modes, values: int, cutoff: float, label: RatioLabel | None) -> Call:
    if label and (obstacle := _obstacle(label)):
        return Call(None, None, obstacle, [None] * len(modes.positions))
    low = modes.positions < cutoff
    paper_call = METHYLATED if low.all() else MOSAIC if low.any() else UNMETHYLATED
    call, reason = _by_positions(modes.positions, cutoff)
    major = modes.positions[modes.masses >= MINOR_MASS]
    if values < MIN_RELIABLE_VALUES:
        call = INCONCLUSIVE
        reason = f"only {values} values, where a reliable call needs {MIN_RELIABLE_VALUES}; {reason}"
    elif call != INCONCLUSIVE and (not len(major) or _by_positions(major, cutoff)[0] != call):
        call, reason = INCONCLUSIVE, f"'{call}' would rest on a mode with under {MINOR_MASS:.0%} of the sequences"
    return Call(call, paper_call, reason, ["low" if is_low else "high" for is_low in low])


def _obstacle(label: RatioLabel) -> str | None:
    if label.formula not in UNIT_FORMULAS:
        return f"ratios from formula {label.formula} are on another scale than the cut-off; use formula 1 or 2"
    if "C" not in label.context:
        return f"{label.context} holds no cytosine, so its ratio says nothing of methylation"
    return None


def _by_positions(positions: Floats, cutoff: float) -> tuple[str, str]:
    lower, upper = cutoff - MARGIN, cutoff + MARGIN
    found = ("one mode at " if len(positions) == 1 else "modes at ") + ", ".join(f"{x:.2f}" for x in positions)
    if len(positions) > 1 and positions[0] < cutoff and positions[-1] >= lower:
        return MOSAIC, f"{found}: one group of sequences is depleted (below {cutoff:g}), and another less so or not"
    if positions[-1] < lower:
        return METHYLATED, f"{found}: clearly depleted (below {lower:g})"
    if positions[0] >= upper:
        return UNMETHYLATED, f"{found}: no clear depletion (at or above {upper:g})"
    return INCONCLUSIVE, f"{found}: too near the cut-off of {cutoff:g} to tell ({lower:g} to {upper:g})"
