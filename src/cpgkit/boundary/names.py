"""What sentences, tables and figures call things: the options' names, or else those that the matrix carries."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from cpgkit.boundary.options import BOUNDARIES, CompareOptions
from cpgkit.boundary.sides import SIDES
from cpgkit.core.errors import UsageError
from cpgkit.methylome.region_matrix import Labels

GROUPS = ("control", "treatment")
_BOUNDARY_WORDS = {
    "utr5-cds": "start codons",
    "cds-utr3": "stop codons",
    "island": "island edges",
    "tss": "transcription starts",
    "tes": "transcription ends",
    "start": "{} starts",
    "end": "{} ends",
    "center": "{} centres",
}


@dataclass(frozen=True)
class Names:
    labels: Labels
    sides: tuple[str, str]

    @classmethod
    def of(cls, labels: Labels, options: CompareOptions) -> "Names":
        up, down = (side.replace("region", _feature(labels)) for side in BOUNDARIES.get(labels.boundary or "", SIDES))
        return cls(labels, (one_line(options.upstream_name) or up, one_line(options.downstream_name) or down))

    @property
    def methylation(self) -> str:
        return methylation_words(self.labels)

    @property
    def subject(self) -> str:
        """As in "CG methylation at intron-exon boundaries"."""
        return f"{self.methylation} at {boundary_words(self.labels)}"


def methylation_words(labels: Labels) -> str:
    return "methylation" if labels.context in (None, "all") else f"{labels.context} methylation"


def boundary_words(labels: Labels) -> str:
    if labels.boundary is None:
        return "the boundary"
    if labels.boundary in _BOUNDARY_WORDS:
        return _BOUNDARY_WORDS[labels.boundary].format(_feature(labels))
    return f"{labels.boundary} boundaries"


def pooled_name(samples: Sequence[str]) -> str:
    samples = list(map(one_line, samples))
    return "+".join(samples) if len(samples) <= 2 else f"{samples[0]} and {len(samples) - 1} others"


def group_names(groups: Sequence[Collection[str]], options: CompareOptions) -> tuple[str, str]:
    """Of the controls and the treatments, from the names of their samples."""
    control, treatment = (
        one_line(given) or (next(iter(samples)) if len(samples) == 1 else default)
        for given, samples, default in zip((options.control_name, options.treatment_name), groups, GROUPS, strict=True)
    )
    if control == treatment:
        raise UsageError(f"both groups are named {control!r}. Give another --control-name or --treatment-name.")
    return control, treatment


def one_line(name: str | None) -> str:
    return " ".join((name or "").split())


def signed(value: float) -> str:
    return ("-" if value < 0 else "+") + plain(abs(value))


def plain(size: float) -> str:
    """Three decimals, or up to six if two significant digits need them."""
    decimals = 1 - math.floor(math.log10(size)) if 0 < size < 0.01 else 3
    return f"{size:.{min(decimals, 6)}f}"


def p_text(p_value: float) -> str:
    return "p < 1e-15" if p_value < 1e-15 else f"p = {p_value:.2g}"


def _feature(labels: Labels) -> str:
    return (labels.feature or "region").replace("_", " ")
