"""Which rows of a file of calls are read."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

from cpgkit.core.errors import UsageError, require_choice

CONTEXTS = ("CG", "CHG", "CHH", "all")
MODIFICATIONS = ("5mC", "5hmC", "4mC", "6mA")
LEVEL_UNITS = ("fraction", "percent")
FORMATS = {
    "bismark-coverage": "Bismark coverage (1-based)",
    "bismark-merged": "Bismark coverage of merged CpGs (1-based)",
    "methyldackel": "MethylDackel bedGraph or Bismark --zero_based (0-based)",
    "cytosine-report": "Bismark cytosine report",
    "bedmethyl": "bedMethyl",
    "cgmap": "CGmap",
    "atcgmap": "ATCGmap",
    "allc": "methylpy allc",
    "methylkit": "methylKit",
    "bsmap": "BSMAP methratio",
    "biscuit": "BED of levels and depths (BISCUIT, modkit)",
    "dnmtools": "dnmtools counts",
    "pacbio": "PacBio pb-CpG-tools",
    "nanopolish": "nanopolish frequencies",
    "dss": "DSS",
    "methylit": "Methyl-IT counts",
    "table": "a table with named columns",
    "bedgraph": "bedGraph of levels",
    "bigwig": "bigWig of levels",
}
#: In a mapping of formats, the key for every file that has none of its own.
OTHER_FILES = "*"


@dataclass(frozen=True)
class CallsOptions:
    """How per-cytosine calls are read.

    format: told from the content, unless given. One name holds for every file. A mapping from paths, or from samples'
        names, gives single files their own, and its key "*" stands for the rest. The names are those of ``--format``.
    context: "CG", "CHG", "CHH" or "all". Where neither the file nor a genome gives contexts, this declares what the
        file holds, and the spacing of its sites must agree.
    modification: "5mC", "5hmC", "4mC" or "6mA", for files that name theirs. 6mA has no contexts.
    merge_strands: add up the two cytosines of each CG or CHG, at the first one's position.
    genome: the path of the FASTA file that the reads were aligned to. It gives every site its context and strand,
        settles whether positions count from 0 or 1, and shows up calls from another assembly.
    level_unit: "fraction" or "percent", for files of levels whose values leave that open.
    """

    format: str | Mapping[str, str] | None = None
    context: str = "CG"
    modification: str = "5mC"
    merge_strands: bool = False
    genome: str | os.PathLike[str] | None = None
    level_unit: str | None = None

    def __post_init__(self) -> None:
        for name in self.formats.values():
            require_choice("--format", name, FORMATS)
        require_choice("--context", self.context, CONTEXTS)
        require_choice("--modification", self.modification, MODIFICATIONS)
        if self.level_unit is not None:
            require_choice("--level-unit", self.level_unit, LEVEL_UNITS)
        if self.modification == "6mA" and (self.merge_strands or self.context in ("CHG", "CHH")):
            raise UsageError(
                "6mA lies on adenines, which have no such context. Leave out --context and --merge-strands."
            )
        if self.merge_strands and self.context not in ("CG", "CHG"):
            raise UsageError("only CG and CHG sites have a partner on the other strand. Leave out --merge-strands.")

    @property
    def formats(self) -> dict[str, str]:
        """``format`` as a mapping."""
        if isinstance(self.format, Mapping):
            return {str(file): name for file, name in self.format.items()}
        return {} if self.format is None else {OTHER_FILES: self.format}
