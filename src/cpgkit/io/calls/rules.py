"""How the rows of a format become sites, and the invariants that they must obey."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

import polars as pl

from cpgkit.core.coordinates import MAX_COORDINATE
from cpgkit.io.calls.words import ContextOf, context_class
from cpgkit.io.text.reader import Wanted

MAX_READS = 10_000_000  # at one site
#: How far rounding may take a level past 1 or 100, as a factor.
ROUNDING = 1.01

#: Where a row is wrong, and the cause.
Check: TypeAlias = tuple[pl.Expr, str]

START, END, LEVEL = pl.col("start"), pl.col("end"), pl.col("level")
METHYLATED, UNMETHYLATED, TOTAL = pl.col("methylated"), pl.col("unmethylated"), pl.col("total")
ONE_BASED = pl.col("position") - 1

_KINDS = dict.fromkeys(("chrom", "strand", "context", "modification", "word"), str) | dict.fromkeys(
    ("level", "other_level", "effective"), float
)


@dataclass(frozen=True)
class Rules:
    """Expressions over the ``columns``, of which ``strand``, ``context`` and ``modification`` are read by name.

    A format of levels has no ``total``, and its level is ``methylated``.
    """

    columns: Wanted
    position: pl.Expr  # 0-based
    methylated: pl.Expr
    total: pl.Expr | None
    invariants: tuple[Check, ...] = ()
    context_of: ContextOf = context_class  # for the cells of the column ``context``
    context: str | None = None  # of the whole file
    level_unit: str | None = None
    merged: bool = False  # each row covers both strands
    may_be_merged: bool = False  # the rows might as well be Bismark's merged CpGs, one base to the left
    unwanted: dict[str, pl.Expr] = field(default_factory=dict)  # rows to leave out, by reason
    split: Callable[[pl.DataFrame], pl.DataFrame] | None = None  # gives each ``site`` of a wider row its own

    def applied(self, frame: pl.DataFrame) -> pl.DataFrame:
        """With the columns ``site``, ``c`` (methylated) and ``n`` (total), which the ``checks`` need."""
        total = self.methylated.is_not_null().cast(pl.Int32) if self.total is None else self.total
        return frame.with_columns(site=self.position, c=self.methylated, n=total)

    @property
    def checks(self) -> list[Check]:
        checks = [
            (~pl.col("site").is_between(0, MAX_COORDINATE), "the position is missing or out of range. Mend the row."),
            (pl.col("chrom") == "", "the sequence's name is missing. Mend the row."),
        ]
        if self.total is None:
            wrong = ~pl.col("c").is_between(0, 100 * ROUNDING).fill_null(True)
            checks.append((wrong, "the level is neither a fraction nor a percentage. Give a file of levels."))
        else:
            wrong = ~(pl.col("c").is_between(0, pl.col("n")) & (pl.col("n") <= MAX_READS))
            cause = f"the counts are missing, negative, above {MAX_READS:,}, or more methylated than total."
            checks.append((wrong, f"{cause} Mend the row."))
        return [*checks, *self.invariants]


def columns(**places: int) -> dict[str, tuple[int, type]]:
    """Any column that is not a word or a level holds whole numbers."""
    return {name: (place, _KINDS.get(name, int)) for name, place in places.items()}


def reads_at(level: pl.Expr, total: pl.Expr = TOTAL) -> pl.Expr:
    """The methylated reads that a fraction stands for. Only a site without reads may lack it."""
    return (total * level.fill_null(pl.when(total == 0).then(0))).round().cast(pl.Int64, strict=False)


def spans(bases: int) -> Check:
    cause = "start and end are not as far apart as the format and the other rows have them."
    return (END - START).ne(bases), f"{cause} Check --format, and that files of two kinds were not joined."


def level_agrees() -> Check:
    """In either unit. Other tools put the total where the unmethylated reads belong, which would lower every level."""
    share = pl.col("c") / pl.col("n")
    agrees = ((LEVEL - 100 * share).abs() <= ROUNDING) | ((LEVEL - share).abs() <= ROUNDING / 100) | (pl.col("n") == 0)
    cause = "the level does not agree with the counts. Mend the row or, if the columns mean something else, name them"
    return ~agrees.fill_null(True), f"{cause} in a header: chrom, pos, methylated, total."


def whole_reads(level: pl.Expr) -> Check:
    """A level that came from counts is a whole number of reads over the depth."""
    wrong = (level * pl.col("n") - pl.col("c")).abs() > pl.col("n") * ROUNDING / 100
    cause = "no number of methylated reads gives this level at this depth. Mend the row or, if the columns mean"
    return wrong.fill_null(False), f"{cause} something else, name them in a header: chrom, pos, methylated, total."


def adds_up(*parts: str) -> Check:
    return pl.sum_horizontal(parts) != TOTAL, "the counts do not add up to the coverage. Mend the row."
