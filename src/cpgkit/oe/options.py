"""The options of cpgoe, kde and calibrate, with their defaults and limits."""

from dataclasses import dataclass

from cpgkit.core.defaults import MIN_COVERAGE
from cpgkit.core.errors import UsageError, require_choice, require_range
from cpgkit.core.motifs import UNIT_FORMULAS, Motif, RatioLabel, parse_motif

FORMULAS = (1, 2, 3, 4)
PAPER_CUTOFF = 0.75
MAX_CONTEXTS = 16
MAX_WINDOW = 10_000_000
MAX_WINDOW_OVERLAP = 100
MAX_RESAMPLES = 100_000


@dataclass(frozen=True)
class CpgoeOptions:
    """How ``cpgoe`` measures.

    contexts: the motifs to count, such as CpG, CpA or CHG. Each gets a column.
    formula: 1 to 4, as in the manual. Only 1 and 2 give 1 on random DNA, and so a call.
    min_length: sequences with fewer A, C, G and T are left out.
    detailed: add the length and the counts.
    shuffle: add a control, which is each ratio after a shuffle of the sequence's bases.
    seed: for that shuffle.
    feature: with an annotation, cds, transcript, gene, intron, promoter, region or a GFF type. By default cds if it
        has any, or else whatever it has.
    all_isoforms: keep every isoform, not only each gene's longest.
    promoter_length: the bases before a transcript that make its promoter.
    repeats: measure a genome's soft-masked (lower-case) stretches.
    window: measure a genome's windows of this width.
    step: from one window's start to the next. By default their width.
    codons: add the columns from which kde takes its codon evidence. They go with CpG, and with whatever can be coding.
    """

    contexts: tuple[str, ...] = ("CpG",)
    formula: int = 1
    min_length: int = 200
    detailed: bool = False
    shuffle: bool = False
    seed: int = 1
    feature: str | None = None
    all_isoforms: bool = False
    promoter_length: int = 1000
    repeats: bool = False
    window: int | None = None
    step: int | None = None
    codons: bool = True

    def __post_init__(self) -> None:
        require_range("the number of contexts", len(self.motifs), 1, MAX_CONTEXTS)
        require_choice("--algorithm", self.formula, FORMULAS)
        require_range("--min-length", self.min_length, 0, 10**12)
        require_range("--seed", self.seed, 0)
        require_range("--promoter-length", self.promoter_length, 1, MAX_WINDOW)
        if any(len(motif.letters) > 2 for motif in self.motifs) and self.formula not in UNIT_FORMULAS:
            raise UsageError("formulas 3 and 4 are defined for pairs of bases only. Use formula 1 or 2.")
        if self.shuffle and not all(motif.is_plain_pair for motif in self.motifs):
            raise UsageError("--shuffle works for pairs of plain bases, such as CpG. Leave out the other motifs.")
        self._check_windows()

    def _check_windows(self) -> None:
        if self.window is None:
            if self.step is not None:
                raise UsageError("--step needs --window.")
            return
        require_range("--window", self.window, 10, MAX_WINDOW)
        if self.window < self.min_length:
            raise UsageError(f"--window is below --min-length ({self.min_length}), so no window would count. Lower it.")
        if self.step is not None:
            require_range("--step", self.step, -(-self.window // MAX_WINDOW_OVERLAP), self.window)
        if len(self.motifs) > 1 or self.detailed or self.shuffle or self.repeats:
            raise UsageError(
                "a bedGraph holds one value a window. Give one context, without --detailed, --shuffle or --repeats."
            )

    @property
    def labels(self) -> list[RatioLabel]:
        return [RatioLabel(motif.name, self.formula) for motif in self.motifs]

    @property
    def needs_header(self) -> bool:
        """Whether kde would misread the table without one. A bedGraph is for a genome browser, and takes none."""
        unusual = len(self.labels) > 1 or self.shuffle or self.formula not in UNIT_FORMULAS
        return unusual or (self.window is None and self.labels[0].obstacle is not None)

    @property
    def with_evidence(self) -> bool:
        non_coding = self.repeats or self.window or (self.feature or "").lower() in ("intron", "promoter")
        return self.codons and Motif("CG") in self.motifs and self.formula in UNIT_FORMULAS and not non_coding

    @property
    def motifs(self) -> list[Motif]:
        given = [self.contexts] if isinstance(self.contexts, str) else self.contexts
        return list(dict.fromkeys(parse_motif(text) for entry in given for text in entry.replace(",", " ").split()))


@dataclass(frozen=True)
class KdeOptions:
    """How ``kde`` finds modes and makes its call.

    column: the ratios' column, by name or number, where it is not evident.
    frac_outl: the largest share of the values to drop as outliers.
    min_dist: peaks within this distance of a higher one join its mode.
    mode_mass: peaks with a smaller share of the values are folded into a neighbour.
    band_width: the factor in Scott's bandwidth. Larger is smoother.
    cutoff: genes below this ratio are in the low class. calibrate finds it; by default it is fitted to the ratios.
    bootstrap: add intervals for the modes, and the stability of their number.
    bootstrap_reps: the bootstrap's resamples.
    conf_level: the level of the modes' intervals.
    mode_counts: also count modes by Silverman's test and by Gaussian mixtures.
    classes: also save each sequence's class.
    no_warning_few_seqs: do not warn of a sample with few values.
    seed: for the resamples.
    mode_cutoff: modes below this ratio are low, which bears on the call.
    id_column: the column that names the genes in the table of classes. By default the one that tells most apart.
    keep_copies: count each of several near-identical sequences.
    """

    column: str | None = None
    frac_outl: float = 0.01
    min_dist: float = 0.2
    mode_mass: float = 0.01
    band_width: float = 1.06
    cutoff: float | None = None
    bootstrap: bool = False
    bootstrap_reps: int = 1500
    conf_level: float = 0.95
    mode_counts: bool = False
    classes: bool = False
    no_warning_few_seqs: bool = False
    seed: int = 1
    mode_cutoff: float = PAPER_CUTOFF
    id_column: str | None = None
    keep_copies: bool = False

    def __post_init__(self) -> None:
        require_range("--frac-outl", self.frac_outl, 0, 1)
        require_range("--min-dist", self.min_dist, 0)
        require_range("--mode-mass", self.mode_mass, 0, 1)
        require_range("--band-width", self.band_width, 0.1, 10)
        require_range("--cutoff", self.cutoff or 0, 0, 10)
        require_range("--mode-cutoff", self.mode_cutoff, 0, 10)
        require_range("--bootstrap-reps", self.bootstrap_reps, 1, MAX_RESAMPLES)
        require_range("--conf-level", self.conf_level, 0.5, 0.999)
        require_range("--seed", self.seed, 0)


@dataclass(frozen=True)
class CalibrateOptions:
    """How ``calibrate`` compares ratios with measured levels.

    ratio_column: the ratios' column, by name or number, where it is not evident.
    level_column: the measured levels' column.
    threshold: a gene is methylated at or above this level, a fraction.
    min_coverage: the reads that a cytosine needs, where the levels come from calls.
    min_sites: the cytosines that a gene then needs.
    id_column: the column that names the genes of the ratios. By default the one that joins best, or tells most apart.
    levels_id_column: the same, in a second table that holds the levels.
    """

    ratio_column: str | None = None
    level_column: str | None = None
    threshold: float = 0.1
    min_coverage: int = MIN_COVERAGE
    min_sites: int = 3
    id_column: str | None = None
    levels_id_column: str | None = None

    def __post_init__(self) -> None:
        require_range("--threshold", self.threshold, 0, 1)
        require_range("--min-coverage", self.min_coverage, 1)
        require_range("--min-sites", self.min_sites, 1)
