"""The settings of ``matrix`` and ``compare``, with their defaults and limits."""

from dataclasses import dataclass

from cpgkit.core.defaults import MIN_COVERAGE
from cpgkit.core.errors import UsageError, require_choice, require_range

MAX_PERMUTATIONS = 1_000


@dataclass(frozen=True)
class CompareOptions:
    """The settings of ``compare``.

    boundary: how many columns lie upstream, for a matrix whose columns are not named by position.
    percent: the levels run from 0 to 100. Results are still fractions.
    sample: which sample of a deepTools matrix, by label or number.
    group: which of its groups of regions; all by default.
    block_size: only cells within this many columns predict a cell; the whole side by default.
    min_values: a column with fewer values is not completed.
    permutations: how many shuffled matrices measure the bias of completion.
    conf_level: the level of the intervals, and of the conclusion's test.
    seed: for the shuffles and the cross-validation.
    upstream_name, downstream_name: what the conclusion and the figure call the sides.
    """

    boundary: int | None = None
    percent: bool = False
    sample: str | None = None
    group: str | None = None
    block_size: int | None = None
    min_values: int = 10
    permutations: int = 10
    conf_level: float = 0.95
    seed: int = 1
    upstream_name: str = "upstream"
    downstream_name: str = "downstream"

    def __post_init__(self) -> None:
        if self.boundary is not None:
            require_range("--boundary", self.boundary, 1)
        if self.block_size is not None:
            require_range("--block-size", self.block_size, 1)
        require_range("--min-values", self.min_values, 10)
        require_range("--permutations", self.permutations, 5, MAX_PERMUTATIONS)
        require_range("--conf-level", self.conf_level, 0.5, 0.9999)
        require_range("--seed", self.seed, 0)

    @property
    def side_names(self) -> tuple[str, str]:
        """Each on one line, and never empty."""
        up, down = (" ".join(name.split()) for name in (self.upstream_name, self.downstream_name))
        return up or CompareOptions.upstream_name, down or CompareOptions.downstream_name


BOUNDARIES = ("intron-exon", "exon-intron", "utr5-cds", "cds-utr3", "island", "tss", "tes", "start", "end", "center")
MAX_FLANK = 20_000


@dataclass(frozen=True)
class MatrixOptions:
    """The settings of ``matrix``.

    boundary: the kind of boundary: intron-exon, exon-intron, utr5-cds, cds-utr3, island, tss, tes, or the start, end or
        center of any regions.
    flank: the bases on each side.
    bin_size: the bases in a column. It must divide the flank.
    min_coverage: the reads that a cytosine needs.
    """

    boundary: str = BOUNDARIES[0]
    flank: int = 100
    bin_size: int = 1
    min_coverage: int = MIN_COVERAGE

    def __post_init__(self) -> None:
        require_choice("--boundary", self.boundary, BOUNDARIES)
        require_range("--flank", self.flank, 1, MAX_FLANK)
        require_range("--bin-size", self.bin_size, 1, self.flank)
        require_range("--min-coverage", self.min_coverage, 1)
        if self.flank % self.bin_size:
            raise UsageError(f"--flank ({self.flank}) must be a multiple of --bin-size ({self.bin_size}).")
