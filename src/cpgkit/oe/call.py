"""From a sample's modes, and its codon evidence if it has any, to its methylation type."""

from dataclasses import dataclass
from typing import NamedTuple

from cpgkit.core.arrays import Floats
from cpgkit.oe.codons import MIN_CODONS
from cpgkit.oe.modes import Modes
from cpgkit.oe.spread import MIN_GENES, CodonEvidence, Spread

#: Modes this near the cut-off occur in methylated and unmethylated species alike.
MARGIN = 0.075
MIN_RELIABLE_VALUES = 500
MINOR_MASS = 0.1
_MOSTLY, _HARDLY_ANY = 0.75, 0.03  # shares of the sequences

#: The limits of the codon spread.
UNMETHYLATED_UP_TO, METHYLATED_FROM = 0.25, 0.3
#: In the methylated species at hand, the spread is at least twice its control, and that is at most 0.23.
_LEAST_OVER_CONTROL, _HIGHEST_CONTROL = 1.4, 0.35
#: The unmethylated species at hand have a mean log odds ratio of -0.3 to -0.7, and mammals one of -1.8.
_LOWEST_UNMETHYLATED_MEAN = -1.1

MOSAIC, METHYLATED, UNMETHYLATED, INCONCLUSIVE = "mosaic", "methylated", "unmethylated", "inconclusive"
CODONS, RATIOS = "codons", "ratios"

_CAVEATS = {
    METHYLATED: "Methylation does that, but so can base composition or codon usage, as in Plasmodium and Tetrahymena",
    MOSAIC: "Methylation does that, but so can base composition, codon usage, redundant sequences or a second species",
    UNMETHYLATED: "A high background can hide methylation, as in some moths",
    INCONCLUSIVE: "The sequences themselves may tell more",
}


class Verdict(NamedTuple):
    call: str
    reason: str


@dataclass(frozen=True)
class Call:
    call: str | None
    paper_call: str | None
    basis: str | None
    reason: str


def paper_call(modes: Modes, cutoff: float) -> str:
    low = modes.positions < cutoff
    return METHYLATED if low.all() else MOSAIC if low.any() else UNMETHYLATED


def by_ratios(modes: Modes, values: Floats, cutoff: float) -> Verdict:
    """What the modes say, unless that rests on a minor one, or a mode hides a shoulder."""
    call, meaning = _by_positions(modes.positions, cutoff)
    major = modes.positions[modes.masses >= MINOR_MASS]
    far_below = cutoff * 2 / 3
    depleted, far_depleted = (values < cutoff).mean(), (values < far_below).mean()
    if call != INCONCLUSIVE and (not len(major) or _by_positions(major, cutoff).call != call):
        call, meaning = INCONCLUSIVE, f"a call would rest on a mode with under {MINOR_MASS:.0%} of the sequences"
    elif call == UNMETHYLATED and far_depleted > _HARDLY_ANY:
        call, meaning = INCONCLUSIVE, f"high, but {far_depleted:.0%} of the sequences lie below {far_below:.2g}"
    elif call == UNMETHYLATED and len(major) > 1:
        call, meaning = INCONCLUSIVE, "all are high, but the sequences fall into groups"
    elif call == METHYLATED and depleted < _MOSTLY:
        call, meaning = INCONCLUSIVE, f"low, but only {depleted:.0%} of the sequences lie below {cutoff:g}"
    found = "one mode at" if len(modes.positions) == 1 else "modes at"
    reading = f"{found} {', '.join(f'{x:.2f}' for x in modes.positions)}: {meaning}"
    if len(values) < MIN_RELIABLE_VALUES:
        too_few = f"only {len(values)} values, where ratios alone need {MIN_RELIABLE_VALUES}"
        return Verdict(INCONCLUSIVE, f"{too_few}; {reading}")
    return Verdict(call, f"from ratios alone, {reading}. {_CAVEATS[call]}")


def by_codons(evidence: CodonEvidence, modes: Modes, values: Floats, cutoff: float) -> Verdict:
    """The codons say whether genes are methylated, and the ratios whether nearly all of them are."""
    spread = evidence.spread
    if spread is None:
        return Verdict(
            INCONCLUSIVE,
            f"only {evidence.genes} distinct sequences have {MIN_CODONS} codons without a stop, and {MIN_GENES} are "
            "needed. They may be few, short or non-coding, or use another genetic code",
        )
    found = f"codon spread {spread.value:.2f} ({spread.low:.2f} to {spread.high:.2f}) in {evidence.genes:,} genes"
    if doubt := _doubt_about(spread):
        return Verdict(INCONCLUSIVE, f"{found}: {doubt}")
    if spread.value <= UNMETHYLATED_UP_TO:
        return Verdict(UNMETHYLATED, f"{found}: genes hardly differ in their loss of CpG")
    marked = f"{found}: some genes lost far more CpG than others"
    # A minor mode, such as that of a mammal's CpG islands, makes no mosaic.
    highest = modes.positions[modes.masses >= MINOR_MASS].max(initial=0)
    if highest < cutoff - MARGIN and (values < cutoff).mean() >= _MOSTLY:
        return Verdict(METHYLATED, f"{marked}, and by their ratios most are depleted")
    return Verdict(MOSAIC, f"{marked}, and by their ratios many are not depleted")


def _doubt_about(spread: Spread) -> str | None:
    if UNMETHYLATED_UP_TO < spread.value < METHYLATED_FROM:
        return f"between the limits of {UNMETHYLATED_UP_TO:.2f} and {METHYLATED_FROM:.2f}"
    if spread.low <= UNMETHYLATED_UP_TO and spread.high >= METHYLATED_FROM:
        return "the interval spans both limits, so more genes are needed"
    if spread.value <= UNMETHYLATED_UP_TO:
        if spread.mean < _LOWEST_UNMETHYLATED_MEAN:
            return "genes hardly differ, but all lost much CpG, as they would if all were methylated alike"
    elif spread.control >= _HIGHEST_CONTROL or spread.value < _LEAST_OVER_CONTROL * spread.control:
        return f"genes also differ away from CpG ({spread.control:.2f}), as in a mixture of species"
    elif spread.from_few:
        return "a few genes lost much CpG and the others hardly differ, as when another species contaminates a sample"
    return None


def _by_positions(positions: Floats, cutoff: float) -> Verdict:
    lower, upper = cutoff - MARGIN, cutoff + MARGIN
    if len(positions) > 1 and positions[0] < cutoff and positions[-1] >= lower:
        return Verdict(MOSAIC, f"one group of sequences is depleted (below {cutoff:g}), and another less so or not")
    if positions[-1] < lower:
        return Verdict(METHYLATED, f"clearly depleted (below {lower:g})")
    if positions[0] >= upper:
        return Verdict(UNMETHYLATED, f"no clear depletion (at or above {upper:g})")
    return Verdict(INCONCLUSIVE, f"too near the cut-off of {cutoff:g} to tell ({lower:g} to {upper:g})")
