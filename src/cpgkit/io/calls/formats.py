"""Where each format keeps a site's place, counts and context."""

from dataclasses import dataclass, field

import polars as pl

from cpgkit.io.text.reader import TableReader, Wanted

_start, _end = pl.col("start"), pl.col("end")
_NO_STRAND = pl.lit(0, pl.Int8)


@dataclass(frozen=True)
class Format:
    """Expressions over the ``columns``. A format of levels has no ``total``, and its level is ``methylated``."""

    columns: Wanted
    position: pl.Expr  # 0-based
    methylated: pl.Expr
    total: pl.Expr | None
    strand: pl.Expr = field(default_factory=lambda: _NO_STRAND)  # 1, -1, or 0 if unknown
    merged: bool = False  # each row covers both strands
    checks: tuple[tuple[pl.Expr, str], ...] = ()


def describe_format(name: str, table: TableReader) -> Format:
    """The columns ``context`` and ``modification`` are picked up by their names."""
    if name in ("bismark-coverage", "bismark-merged", "methyldackel"):
        return _six_columns(name, table)
    if name == "bedmethyl":
        return _bedmethyl(table)
    if name == "bedgraph":
        return levels_format(_widths(table) == {2})
    strand = _signed(["+", "F", "C"], ["-", "R", "G"])
    position = pl.col("position") - 1
    if name == "methylkit":
        headed = {"chrom": "chr", "position": "base", "strand": "strand", "total": "coverage", "percent": "freqC"}
        columns = _columns(table, headed, chrom=1, position=2, strand=3, total=4, percent=5)
        return Format(columns, position, _from_percent(), pl.col("total"), strand, checks=(_PERCENT,))
    if name == "cytosine-report":
        columns = _columns(table, {}, chrom=0, position=1, strand=2, methylated=3, unmethylated=4, context=5)
        return Format(columns, position, pl.col("methylated"), pl.col("methylated") + pl.col("unmethylated"), strand)
    if name == "cgmap":
        columns = _columns(table, {}, chrom=0, strand=1, position=2, context=3, methylated=6, total=7)
    elif name == "allc":
        columns = _columns(table, {}, chrom=0, position=1, strand=2, context=3, methylated=4, total=5)
    else:
        headed = {"methylated": "C_count", "total": "CT_count"}
        columns = _columns(table, headed, chrom=0, position=1, strand=2, context=3, methylated=6, total=7)
    return Format(columns, position, pl.col("methylated"), pl.col("total"), strand)


def levels_format(merged: bool) -> Format:
    level = pl.col("level")
    checks = (
        (
            ~(_end - _start).is_between(1, 3),
            "the row spans more than one site, or none. Give a level for each cytosine.",
        ),
        (
            ~level.is_between(0, 100).fill_null(True),
            "the level is neither a fraction nor a percentage. Check the file.",
        ),
    )
    columns = {"chrom": (0, str), "start": (1, int), "end": (2, int), "level": (3, float)}
    return Format(columns, _start, level, None, merged=merged, checks=checks)


def context_class(text: str) -> str | None:
    """CG, CHG or CHH for a class or for the bases themselves; None where an N leaves it open."""
    bases = text.upper().replace("P", "")
    if len(bases) == 5 and bases[2] in "CG":  # BSMAP: the forward strand around the site
        bases = bases[2:] if bases[2] == "C" else bases[2::-1].translate(str.maketrans("ACGT", "TGCA"))
    if bases[:2] == "CG":
        return "CG"
    if len(bases) >= 3 and bases[0] == "C" and bases[1] in "ACTH" and bases[2] in "ACGTH":
        return "CHG" if bases[2] == "G" else "CHH"
    return None


def modification_of(code: str) -> str | None:
    """modkit writes a letter or a ChEBI number, then perhaps a motif. C stands for all modifications combined."""
    known = {"m": "5mC", "c": "5mC", "5mc": "5mC", "27551": "5mC", "h": "5hmC", "5hmc": "5hmC", "76792": "5hmC"}
    return known.get(code.partition(",")[0].lower())


_PERCENT = (
    ~pl.col("percent").is_between(0, 100).fill_null(pl.col("total") == 0),
    "the percentage is missing or not between 0 and 100. Mend the row.",
)


def _six_columns(name: str, table: TableReader) -> Format:
    columns = _columns(table, {}, chrom=0, start=1, end=2, methylated=4, unmethylated=5)
    widths = {"bismark-coverage": (0, 0), "bismark-merged": (1, 1), "methyldackel": (1, 3)}[name]
    cause = f"start and end do not fit the format {name}. Check --format, and that files of two kinds were not joined."
    return Format(
        columns,
        _start if name == "methyldackel" else _start - 1,
        pl.col("methylated"),
        pl.col("methylated") + pl.col("unmethylated"),
        merged=name == "bismark-merged" or (name == "methyldackel" and bool(_widths(table) & {2, 3})),
        checks=((~(_end - _start).is_between(*widths), cause),),
    )


def _bedmethyl(table: TableReader) -> Format:
    sample = table.layout.sample
    has_counts = table.layout.width >= 18
    places = {"chrom": 0, "start": 1, "strand": 5, "total": 9} | ({"methylated": 11} if has_counts else {"percent": 10})
    if has_counts or all(modification_of(row[3]) for row in sample):
        places["modification"] = 3
    return Format(
        _columns(table, {}, **places),
        _start,
        pl.col("methylated") if has_counts else _from_percent(),
        pl.col("total"),
        _signed(["+"], ["-"]),
        merged=all(row[5] == "." for row in sample),
        checks=() if has_counts else (_PERCENT,),
    )


def _columns(table: TableReader, headed: dict[str, str], **places: int) -> Wanted:
    kinds = {"chrom": str, "strand": str, "context": str, "modification": str, "percent": float}
    found = {name: place for name, label in headed.items() if (place := table.find(label)) is not None}
    return {name: (place, kinds.get(name, int)) for name, place in (places | found).items()}


def _signed(forward: list[str], reverse: list[str]) -> pl.Expr:
    def among(marks: list[str]) -> pl.Expr:
        return pl.col("strand").is_in([*marks, *map(str.lower, marks)]).cast(pl.Int8)

    return among(forward) - among(reverse)


def _from_percent() -> pl.Expr:
    return (pl.col("total") * pl.col("percent").fill_null(0) / 100).round().cast(pl.Int64, strict=False)


def _widths(table: TableReader) -> set[int]:
    rows = table.layout.sample
    return {int(row[2]) - int(row[1]) for row in rows if len(row) > 2 and row[1].isdecimal() and row[2].isdecimal()}
