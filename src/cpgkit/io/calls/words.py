"""What the words in files of calls mean: contexts, modifications, columns' labels and track lines."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

#: From a cell to CG, CHG or CHH, or to None where the cell leaves that open.
ContextOf: TypeAlias = Callable[[str], str | None]

CONTEXT_CLASSES = ("CG", "CpG", "CHG", "CHH")
#: What a column may be called, in lower case.
LABELS = {
    "chrom": ("chrom", "chr", "chromosome", "seqnames", "seqname", "contig", "scaffold"),
    "position": ("pos", "position"),
    "start": ("start", "chromstart", "begin"),
    "end": ("end", "chromend", "stop"),
    "strand": ("strand",),
    "context": ("context",),
    "modification": ("modification",),
    "methylated": ("methylated", "mc", "numcs", "readsm", "counts.methylated", "count_methylated", "meth_reads"),
    "unmethylated": ("unmethylated", "uc", "numts", "count_unmethylated", "unmeth_reads"),
    "total": ("total", "coverage", "cov", "depth", "readsn", "counts.total", "total_reads"),
    "level": ("level", "beta", "percent", "fraction"),
}
#: How the table of ``read_calls`` starts.
OWN_LABELS = ["chrom", "pos", "strand", "context"]

_NOT_G = "ACTHWYMX"  # with IUPAC's codes, and dnmtools' X for A or T
#: The SAM format's codes and ChEBI numbers. A capital letter stands for all modifications of that base together.
_MODIFICATIONS = {
    "5mC": ("m", "C", "27551"),
    "5hmC": ("h", "76792"),
    "4mC": ("21839",),
    "6mA": ("a", "A", "28871"),
    "5fC": ("f", "76794"),
    "5caC": ("c", "76793"),
}
_MODIFICATION_OF = {code: name for name, codes in _MODIFICATIONS.items() for code in (*codes, name, name.lower())}
_METHYLDACKEL_TRACK = re.compile(
    r"\b(CpG|CHG|CHH)( merged)? (logit transformed )?methylation (levels|fractions|counts)"
)


def context_class(text: str) -> str | None:
    """For a class, or for the bases from the cytosine on."""
    bases = text.upper().replace("P", "")
    if bases[:2] == "CG":
        return "CG"
    if len(bases) >= 3 and bases[0] == "C" and bases[1] in _NOT_G and bases[2] in _NOT_G + "G":
        return "CHG" if bases[2] == "G" else "CHH"
    return None


def context_from_cytosine(cells: Sequence[str]) -> ContextOf:
    """methylpy can write bases ahead of the cytosine, which is then the first letter that is C in all these cells."""
    columns = zip(*(cell.upper() for cell in cells if cell.upper() not in ("", "NA", "--")), strict=False)
    first = next((place for place, bases in enumerate(columns) if bases.count("C") > 0.9 * len(bases)), 0)
    return lambda text: context_class(text[first:])


def context_around(text: str) -> str | None:
    """BSMAP writes a class, or five bases of the forward strand with the site in their middle."""
    if len(text) != 5:
        return context_class(text)
    bases = text.upper()
    return context_class(bases[2::-1].translate(str.maketrans("ACGT", "TGCA")) if bases[2] == "G" else bases[2:])


def context_of_motif(code: str) -> str | None:
    """modkit's ``m,CG,0`` names the motif and the modified base's offset in it."""
    found = re.fullmatch(r"\w+,(\w+),([0-9]{1,3})", code)
    return context_class(found[1][int(found[2]) :]) if found else None


def modification_of(code: str) -> str | None:
    """A motif may follow the code. The pairs of codes in modkit's hemi-methylation tables are no modification."""
    found = re.fullmatch(r"(\w+)(,\w+,\d+)?", code)
    return _MODIFICATION_OF.get(found[1]) if found else None


class Track(NamedTuple):
    context: str | None = None
    merged: bool = False
    level_unit: str | None = None
    holds: str | None = None  # what the values are, if not levels


def read_track(line: str) -> Track:
    if found := _METHYLDACKEL_TRACK.search(line):
        context, merged, logits, values = found.groups()
        holds = "logits" if logits else "read depths" if values == "counts" else None
        return Track(context_class(context), bool(merged), "fraction" if values == "fractions" else None, holds)
    words = set(re.findall("[a-z]+", line.lower()))
    if words & {"coverage", "depth"} and not re.search("meth|level|percent|fraction|beta", line.lower()):
        return Track(holds="read depths")
    return Track()
