"""What counts as a difference between groups."""

from dataclasses import dataclass

from cpgkit.core.errors import UsageError, require_range


@dataclass(frozen=True)
class DiffOptions:
    """
    fdr: the false discovery rate at which sites and regions are listed and genes are counted.
    min_difference: the smallest change of level that counts, as a fraction: 0.1 is ten percentage points.
    max_gap: the most bases between neighbouring sites of one region.
    all_sites: keep every tested site's result, as the table ``all_sites``.
    feature: what of the annotation is tested, such as promoter, transposon or a GFF type; by default its genes.
    promoter_length: the bases before a transcript that are its promoter.
    seed: chooses among the ways to relabel the samples, where there are many.
    """

    fdr: float = 0.05
    min_difference: float = 0.0
    max_gap: int = 500
    all_sites: bool = False
    feature: str | None = None
    promoter_length: int = 1000
    seed: int = 1

    def __post_init__(self) -> None:
        if not 0 < self.fdr < 1:
            raise UsageError(f"--fdr must be above 0 and below 1, not {self.fdr:g}. For 5%, give 0.05.")
        require_range("--min-difference", self.min_difference, 0, 1)
        require_range("--max-gap", self.max_gap, 1, 1_000_000)
        require_range("--promoter-length", self.promoter_length, 1, 1_000_000)
        require_range("--seed", self.seed, 0)
