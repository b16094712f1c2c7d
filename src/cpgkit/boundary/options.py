"""The settings of ``matrix`` and ``compare``, with their defaults and limits."""

from dataclasses import dataclass

from cpgkit.core.defaults import MIN_COVERAGE
from cpgkit.core.errors import UsageError, require_choice, require_range

COMPLETIONS = ("pooled", "paper")
MAX_PERMUTATIONS = 1_000
MAX_FLANK = 20_000

#: Each kind of boundary, with the names of its upstream and downstream sides.
BOUNDARIES = {
    "intron-exon": ("intron", "exon"),
    "exon-intron": ("exon", "intron"),
    "utr5-cds": ("5' UTR", "CDS"),
    "cds-utr3": ("CDS", "3' UTR"),
    "island": ("shore", "island"),
    "tss": ("promoter", "transcript"),
    "tes": ("transcript", "3' flank"),
    "start": ("5' flank", "region"),
    "end": ("region", "3' flank"),
    "center": ("5' side", "3' side"),
}
#: The kinds that any interval has. The others belong to transcripts.
INTERVAL_BOUNDARIES = ("start", "end", "center", "island")


@dataclass(frozen=True)
class CompareOptions:
    """The settings of ``compare``.

    boundary: how many columns lie upstream, for a matrix whose columns are not named by position.
    percent: the levels run from 0 to 100. Results are still fractions.
    sample: which sample of a deepTools matrix, by label or number.
    group: which of its groups of regions; all by default.
    block_size: only cells within this many columns predict a cell; the whole side by default.
    min_values: a column with fewer values is left out. Pooled completion lowers the default in sparse matrices.
    permutations: how many shuffled matrices measure the bias of completion.
    conf_level: the level of the intervals, and of the conclusion's tests.
    seed: for the shuffles and the cross-validation.
    upstream_name: what that side is called; by default after the matrix's boundary, such as intron.
    downstream_name: the same for the other side.
    completion: "pooled" lets sparse columns borrow from their side; "paper" fits each alone, as published.
    zeros_are_levels: accept another program's matrix with no missing cell and mostly zeros.
    control_name: what the control group is called; by default "control", or the name of its only sample.
    treatment_name: the same for the treatment group.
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
    upstream_name: str | None = None
    downstream_name: str | None = None
    completion: str = COMPLETIONS[0]
    zeros_are_levels: bool = False
    control_name: str | None = None
    treatment_name: str | None = None

    def __post_init__(self) -> None:
        if self.boundary is not None:
            require_range("--boundary", self.boundary, 1)
        if self.block_size is not None:
            require_range("--block-size", self.block_size, 1)
        require_range("--min-values", self.min_values, 10)
        require_range("--permutations", self.permutations, 5, MAX_PERMUTATIONS)
        require_range("--conf-level", self.conf_level, 0.5, 0.9999)
        require_range("--seed", self.seed, 0)
        require_choice("--completion", self.completion, COMPLETIONS)

    @property
    def pooled(self) -> bool:
        return self.completion == "pooled"

    @property
    def alpha(self) -> float:
        return 1 - self.conf_level


@dataclass(frozen=True)
class MatrixOptions:
    """The settings of ``matrix``.

    boundary: the kind of boundary: intron-exon, exon-intron, utr5-cds, cds-utr3, tss or tes of transcripts; island; or
        the start, end or center of any regions.
    flank: the bases on each side.
    bin_size: the bases in a column. It must divide the flank.
    min_coverage: the reads that a cytosine needs.
    feature: take these regions in place of transcripts: gene, transposon, or any type in a GFF's third column.
    pool_unlike: sum the files' reads even if they are plainly not replicates.
    """

    boundary: str = "intron-exon"
    flank: int = 100
    bin_size: int = 1
    min_coverage: int = MIN_COVERAGE
    feature: str | None = None
    pool_unlike: bool = False

    def __post_init__(self) -> None:
        require_choice("--boundary", self.boundary, BOUNDARIES)
        require_range("--flank", self.flank, 1, MAX_FLANK)
        require_range("--bin-size", self.bin_size, 1, self.flank)
        require_range("--min-coverage", self.min_coverage, 1)
        if self.flank % self.bin_size:
            fitting = max(size for size in range(1, self.bin_size) if self.flank % size == 0)
            raise UsageError(
                f"--flank ({self.flank}) must be a multiple of --bin-size ({self.bin_size}). Try bins of {fitting}."
            )
        if self.feature and self.boundary not in INTERVAL_BOUNDARIES:
            raise UsageError(
                f"only transcripts have {self.boundary} boundaries. With --feature, set --boundary to start or end."
            )
