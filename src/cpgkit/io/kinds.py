"""What a file is, judged from its first lines, so that the wrong file gets the right remedy.

Only what is sure is recognised: the formats with a signature, per-cytosine counts, and the tools' own tables by their
columns. Any other file is left to its reader.
"""

import re
from typing import NamedTuple

from cpgkit.core.errors import DataError
from cpgkit.io.text.streams import InMemory, Source, describe, raw_chunks, regular_file


class Kind(NamedTuple):
    noun: str
    made_by: str | None = None  # a command
    made_from: "Kind | None" = None


FASTA = Kind("a FASTA file")
CALLS = Kind("a file of methylation calls")
ANNOTATION = Kind("an annotation")
SHEET = Kind("a sample sheet")
FIGURE = Kind("a figure")
NOTES = Kind("a table of notes on a run")
RATIOS = Kind("a table of ratios", "cpgoe", FASTA)
GENE_CLASSES = Kind("a table of gene classes", "kde", RATIOS)
GENE_LEVELS = Kind("a table of genes' levels", "levels", CALLS)
MATRIX = Kind("a boundary matrix", "matrix", CALLS)
DIVERGENCES = Kind("a divergence table", "divergence", CALLS)
MODELS = Kind("a table of models", "gof", DIVERGENCES)


def _result_of(command: str) -> Kind:
    return Kind(f"a result of 'cpgkit {command}'")


_SIGNATURES = {
    rb"\s*>": FASTA,
    rb"(?i)[^\t\n]+\t[ACGTUN]{50,}(\n|\Z)": FASTA,  # as Galaxy converts one for a field that takes tables
    rb"%PDF|\x89PNG|<\?xml[^>]*>\s*<!DOCTYPE svg": FIGURE,
    rb"\x26\xfc\x8f\x88": CALLS,  # bigWig
    rb"@\{|region\t-\d+\t": MATRIX,
    rb"#?name\t(.*\t)?\w+_oe|#?chrom\tstart\tend\t\w+_oe": RATIOS,
    rb"gene(\t[^\t\n]+_(CG|CHG|CHH|unknown))+\n": GENE_LEVELS,
    rb"chrom\tstart\tend(\t[^\t\n]+_(CG|CHG|CHH|unknown))+\n": _result_of("levels"),
    rb"##gff-version|(#.*\n)*[^\t\n]+\t[^\t\n]*\t[A-Za-z][^\t\n]*\t\d+\t\d+\t[^\t\n]*\t[-+.?]\t[012.]\t": ANNOTATION,
}
#: For each of our tables, columns that no other table has together. The first entry that fits decides.
_COLUMNS = {
    NOTES: ["kind source count what"],
    GENE_CLASSES: ["sample name ratio mode class"],
    MODELS: ["sample model alpha scale psi"],
    Kind("the report of 'cpgkit gof'"): ["sample bestModel"],
    _result_of("dmp"): ["sample group wprob", "sample potential_dmps", "cutpoint youden", "gene sample hyper hypo"],
    DIVERGENCES: ["chrom pos TV hdiv"],
    _result_of("diff"): ["control treatment difference q_value", "sample group depth PC1"],
    _result_of("compare"): [
        "method difference p_value",
        "position naive permuted",
        "side M R C",
        "side r slope",
        "region n_upstream",
        "term estimate upstream_name",
    ],
    _result_of("profile"): ["context part bin naive"],
    _result_of("levels"): [
        "sample context sites reads level",
        "sample context from to share",
        "feature M R C",
        "sample other correlation",
        "sample PC1 PC1_share",
    ],
    _result_of("calibrate"): ["spearman auc best_cutoff"],
    _result_of("kde"): [
        "sample call paper_call",
        "sample position mass",
        "sample components variances",
        "sample Silverman",
        "Name Valley",
        "Name Problem",
    ],
}
_BED = re.compile(
    rb"(track .*\n|#.*\n)*[^\t\n]+\t(?P<start>\d+)\t(?P<end>\d+)"
    rb"(\t[^\t\n]*[A-Za-z][^\t\n]*(\t[\d.]\d*\t[-+.](\t.*)?)?)?\n"  # a name, then a whole score and a strand
)
_HEAD_BYTES = 32 << 10
_WIDEST_SITE = 3  # a CHG with its partner
_FEWEST_COLUMNS_OF_COUNTS = 4


def require_kind(source: Source, wanted: Kind, *also: Kind) -> None:
    """Stop if the file is surely of another kind, saying what it is and which tool to run first."""
    found = identify(source, seek_calls=CALLS not in (wanted, *also))
    if found and found not in (wanted, *also):
        raise DataError(f"this is {found.noun}, not {wanted.noun}. {_remedy(found, wanted)}", describe(source))


def identify(source: Source, *, seek_calls: bool = True) -> Kind | None:
    if not (isinstance(source, InMemory) or regular_file(source)):
        return None  # a pipe can be read only once
    head = next(raw_chunks(source, _HEAD_BYTES), b"").removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    for signature, kind in _SIGNATURES.items():
        if re.match(signature, head):
            return kind
    header = set(head.partition(b"\n")[0].decode(errors="replace").split("\t"))
    for kind, tables in _COLUMNS.items():
        if any(header.issuperset(columns.split()) for columns in tables):
            return kind
    if (row := _BED.match(head)) and int(row["end"]) - int(row["start"]) > _WIDEST_SITE:
        return ANNOTATION
    last_whole_line = head.rpartition(b"\n")[0].rpartition(b"\n")[2]
    if seek_calls and len(re.split(rb"[\s,;]+", last_whole_line)) >= _FEWEST_COLUMNS_OF_COUNTS and _has_counts(source):
        return CALLS
    return None


def _has_counts(source: Source) -> bool:
    from cpgkit.io.calls.detection import holds_counts  # which loads Polars

    return holds_counts(source)


def _remedy(found: Kind, wanted: Kind) -> str:
    steps: list[str] = []
    kind: Kind | None = wanted
    while kind and kind != found:
        steps.insert(0, f"'cpgkit {kind.made_by}'")
        kind = kind.made_from
    if kind:
        return f"Run {steps[0]} on it first" + "".join(f", then {step}" for step in steps[1:]) + "."
    if wanted.made_by and wanted.made_from:
        return f"Give the one that 'cpgkit {wanted.made_by}' makes from {wanted.made_from.noun}."
    return "Check which file was chosen."
