"""Which rows of a file of calls are read."""

from dataclasses import dataclass

from cpgkit.core.errors import UsageError, require_choice

CONTEXTS = ("CG", "CHG", "CHH", "all")
MODIFICATIONS = ("5mC", "5hmC")
FORMATS = {
    "bismark-coverage": "Bismark coverage (1-based)",
    "bismark-merged": "Bismark coverage of merged CpGs (1-based)",
    "methyldackel": "MethylDackel bedGraph or Bismark --zero_based (0-based)",
    "cytosine-report": "Bismark cytosine report",
    "bedmethyl": "bedMethyl",
    "cgmap": "CGmap",
    "allc": "methylpy allc",
    "methylkit": "methylKit",
    "bsmap": "BSMAP methratio",
    "bedgraph": "bedGraph of levels",
    "bigwig": "bigWig of levels",
}


@dataclass(frozen=True)
class CallsOptions:
    format: str | None = None  # told from the content, unless given
    context: str = "CG"
    modification: str = "5mC"
    merge_strands: bool = False

    def __post_init__(self) -> None:
        if self.format is not None:
            require_choice("--format", self.format, FORMATS)
        require_choice("--context", self.context, CONTEXTS)
        require_choice("--modification", self.modification, MODIFICATIONS)
        if self.merge_strands and self.context not in ("CG", "CHG"):
            raise UsageError("only CG and CHG sites have a partner on the other strand. Leave out --merge-strands.")
