"""The options of levels and profile."""

from dataclasses import dataclass

from cpgkit.core.defaults import MIN_COVERAGE
from cpgkit.core.errors import UsageError, require_range

#: Unlike the other tools, levels reads every context by default.
LEVELS_CONTEXT = "all"
#: As the control sequence, this keeps every sequence in the genome.
NO_CONTROL = "none"
MAX_LENGTH = 100_000_000
MAX_BINS = 1000


@dataclass(frozen=True)
class LevelsOptions:
    """How ``levels`` measures the samples.

    feature: further kinds of region to take from the annotation, such as transposon or any GFF type.
    control_sequence: sequences without methylation, such as lambda or the chloroplast. Their level is the
        non-conversion rate, and they count towards nothing else. By default those with such names; "none" for none.
    window: the bases in each window of the tracks. By default 1, 10 or 100 kb, to suit the genome.
    promoter_length: the bases before a gene that make its promoter.
    min_coverage: the reads that a cytosine needs for its own level to count. The levels of whole samples and of
        windows use every read.
    min_sites: the cytosines with that many reads that a gene needs for a level.
    """

    feature: tuple[str, ...] = ()
    control_sequence: tuple[str, ...] = ()
    window: int | None = None
    promoter_length: int = 1000
    min_coverage: int = MIN_COVERAGE
    min_sites: int = 3

    def __post_init__(self) -> None:
        for field in ("feature", "control_sequence"):
            given = getattr(self, field)
            object.__setattr__(self, field, (given,) if isinstance(given, str) else tuple(dict.fromkeys(given)))
        if self.window is not None:
            require_range("--window", self.window, 1, MAX_LENGTH)
        require_range("--promoter-length", self.promoter_length, 1, MAX_LENGTH)
        require_range("--min-coverage", self.min_coverage, 1)
        require_range("--min-sites", self.min_sites, 1)


@dataclass(frozen=True)
class ProfileOptions:
    """Which regions ``profile`` lines up, and how it divides them.

    feature: gene, transposon, exon, intron or any GFF type. By default the genes, or every row of a BED file.
    flank: the bases shown on each side; a multiple of ``bin_size``.
    bin_size: the bases in each bin of a flank.
    body_bins: the bins that each region is scaled to. By default 10, 20 or 40, to suit the regions' lengths. A region
        with fewer bases than bins is left out.
    full_flanks: let a flank run on into the neighbouring region, as deepTools does.
    min_coverage: the reads that a cytosine needs.
    class_column: gives each class of regions its own curve. It is the number or name of a column of the BED file or
        of the table of classes, or a GFF attribute.
    """

    feature: str | None = None
    flank: int = 2000
    bin_size: int = 100
    body_bins: int | None = None
    full_flanks: bool = False
    min_coverage: int = MIN_COVERAGE
    class_column: str | int | None = None

    def __post_init__(self) -> None:
        require_range("--flank", self.flank, 0, MAX_LENGTH)
        require_range("--bin-size", self.bin_size, 1, MAX_LENGTH)
        if self.body_bins is not None:
            require_range("--body-bins", self.body_bins, 2, MAX_BINS)
        require_range("--min-coverage", self.min_coverage, 1)
        if self.flank % self.bin_size:
            raise UsageError(f"--flank, {self.flank}, is no multiple of --bin-size, {self.bin_size}. Change either.")
        if self.flank // self.bin_size > MAX_BINS:
            raise UsageError(f"a flank would have over {MAX_BINS:,} bins. Raise --bin-size, or shorten --flank.")
