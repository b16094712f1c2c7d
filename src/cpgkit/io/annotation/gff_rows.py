"""From the cells of GFF3 or GTF lines to rows: one for each line and parent.

A row has a ``type`` (in lower case), a place, a ``phase``, an ``id``, ``parent``, ``gene`` and ``class``, and the
``MARKS``. Its text is coded in one set of categories, which keeps it small and makes joins quick. The ids of
transcripts' parts are kept apart, in ``PartIds``.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import polars as pl

from cpgkit.core import ledger
from cpgkit.core.coordinates import MAX_COORDINATE
from cpgkit.core.errors import DataError, examples
from cpgkit.core.parallel import ordered_map
from cpgkit.io.annotation.attributes import MARKS, by_runs, read_values, unescaped
from cpgkit.io.annotation.model import NO_NAME, STRANDS, ZERO_LENGTH
from cpgkit.io.text.reader import refuse_rows

LINKS = ("id", "parent", "transcript_id", "gene", "class")
EXONS = ["exon", "pseudogenic_exon", "noncoding_exon", "coding_exon"]
_UTRS = ["utr", "five_prime_utr", "three_prime_utr", "5utr", "3utr", "5'-utr", "3'-utr"]
PARTS = [*EXONS, *_UTRS, "cds", "start_codon", "stop_codon"]

_BATCH_ROWS = 50_000

_start, _end = pl.col("start"), pl.col("end")


class PartIds:
    """The ids of exons and the like. They are seldom needed and would take half the memory, so they are compressed."""

    def __init__(self) -> None:
        self._packed: list[bytes] = []

    def extend(self, ids: pl.Series) -> None:
        self._packed.append(ids.to_frame().write_ipc_stream(None, compression="lz4").getvalue())

    def of(self, wanted: pl.Series) -> pl.Series:
        """For the rows that are ``wanted``. Those that are no parts have none."""
        found, start = [], 0
        for packed in self._packed:
            ids = pl.read_ipc_stream(packed).to_series()
            found.append(ids.filter(wanted.slice(start, len(ids))) + "")  # a copy, which lets go of the others
            start += len(ids)
        return pl.concat(found)


class GffRows(NamedTuple):
    table: pl.DataFrame
    part_ids: PartIds


def make_rows(blocks: Iterable[pl.DataFrame], source: str, class_attribute: str | None, threads: int | None) -> GffRows:
    """Each block has the columns that ``cut_out`` leaves, or else the ``LINKS`` and ``MARKS`` themselves."""
    coded = pl.Categorical(pl.Categories.random())

    def convert(batch: pl.DataFrame) -> tuple[pl.DataFrame, int]:
        """The rows, and how many had no base."""
        cells = _checked(batch, coded, source)
        if (is_empty := cells["start"] > cells["end"]).any():
            cells = cells.filter(~is_empty)
        is_gff3 = False
        if "marks" in cells.columns:
            is_gff3 = cells["id"].count() + cells["parent"].count() > 0
            cells = read_values(cells, class_attribute)
        return _linked(_named(cells, coded, escaped=is_gff3), coded), int(is_empty.sum())

    made, part_ids, empty = [], PartIds(), 0
    for rows, without_base in ordered_map(convert, _batches(blocks), threads):
        part_ids.extend(rows["part_id"])
        made.append(rows.drop("part_id"))
        empty += without_base
    if not any(rows.height for rows in made):
        raise DataError("the annotation has no features. Check the step that made it.", source)
    ledger.left_out(source, empty, ZERO_LENGTH)
    rows = _classed(pl.concat(made, how="vertical_relaxed"), class_attribute, source)
    return GffRows(_without_placeholders(rows, source).drop("is_gtf"), part_ids)


def _batches(blocks: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Enough rows at a time that Polars' cost for each call does not count."""
    held: list[pl.DataFrame] = []
    rows = 0
    for block in blocks:
        held.append(block)
        rows += block.height
        if rows >= _BATCH_ROWS:
            yield pl.concat(held, rechunk=True)
            held, rows = [], 0
    if rows:
        yield pl.concat(held, rechunk=True)


def _checked(cells: pl.DataFrame, coded: pl.Categorical, source: str) -> pl.DataFrame:
    """With the type in lower case, and the strand as + or -."""

    def signs(runs: pl.Series) -> pl.Series:
        return runs.fill_null("").str.strip_chars().replace_strict(STRANDS, default=None).cast(coded)

    strands = by_runs(cells["strand"], signs)
    unknown = cells["strand"].filter(strands.is_null()).head(1)
    kinds = by_runs(cells["type"], lambda runs: runs.fill_null("").str.strip_chars().str.to_lowercase().cast(coded))
    cells = cells.with_columns(strands, kinds)
    refuse_rows(
        cells,
        source,
        (
            ~((_start >= 1) & (_start <= _end + 1) & (_end <= MAX_COORDINATE)),
            f"start and end must be whole numbers, with 1 <= start <= end <= {MAX_COORDINATE:,}. Mend the line.",
        ),
        (pl.col("strand").is_null(), f"{examples(unknown)} is not a strand. Write +, - or a dot."),
    )
    return cells


def _named(cells: pl.DataFrame, coded: pl.Categorical, *, escaped: bool) -> pl.DataFrame:
    """With all names but the ids coded. GFF3's are ``escaped``, and a comma in them separates parents."""

    def plain(names: pl.Series) -> pl.Series:
        return unescaped(names) if escaped else names

    def link(names: pl.Series) -> pl.Series:
        return plain(names.set(names.is_in(NO_NAME), None))

    if escaped and cells["parent"].str.contains(",", literal=True).any():
        cells = cells.with_columns(pl.col("parent").str.split(",")).explode("parent", empty_as_null=True)
    others = (cells[name] for name in LINKS if name != "id" and name in cells.columns)
    return cells.with_columns(
        *(by_runs(names, lambda runs: link(runs).cast(coded)) for names in others),
        chrom=by_runs(cells["chrom"], lambda runs: plain(runs.fill_null("").str.strip_chars()).cast(coded)),
        id=link(cells["id"]),
    )


def _linked(cells: pl.DataFrame, coded: pl.Categorical) -> pl.DataFrame:
    # GTF has no ids or parents as such.
    is_gene, is_transcript = pl.col("type") == "gene", pl.col("type").is_in(["transcript", "mrna"])
    gtf_id = pl.when(is_gene).then("gene").when(is_transcript).then("transcript_id")
    parent = pl.coalesce("parent", pl.when(~is_gene & ~is_transcript).then("transcript_id"))
    is_leaf = pl.col("type").is_in(PARTS) & parent.is_not_null()
    return cells.select(
        "type",
        "chrom",
        "strand",
        "gene",
        "^class$",
        *MARKS,
        start=_narrowed(cells["start"] - 1),
        end=_narrowed(cells["end"]),
        phase=pl.col("phase").str.head(1).cast(pl.Int8, strict=False),
        id=pl.coalesce(pl.when(~is_leaf).then("id").cast(coded), gtf_id),
        part_id=pl.when(is_leaf).then("id"),
        parent=parent,
        is_gtf=pl.col("parent").is_null() & pl.col("transcript_id").is_not_null(),
    )


def _classed(rows: pl.DataFrame, attribute: str | None, source: str) -> pl.DataFrame:
    if attribute == "type":
        return rows.with_columns(pl.col("type").alias("class"))
    if "class" not in rows.columns:
        return rows.with_columns(pl.lit(None, rows.schema["type"]).alias("class"))
    if attribute and not rows["class"].count():
        raise DataError(f"no feature has the attribute {attribute!r}. Give one from column 9, or 'type'.", source)
    return rows


def _narrowed(positions: pl.Series) -> pl.Series:
    narrow = positions.cast(pl.UInt32, strict=False)
    return positions if narrow.has_nulls() else narrow


def _without_placeholders(rows: pl.DataFrame, source: str) -> pl.DataFrame:
    """A transcript id that several genes share, such as NCBI's unknown_transcript_1, gives way to each gene's id."""
    gene = pl.col("gene")
    has_both = pl.col("is_gtf") & gene.is_not_null()
    pairs = (
        rows.select("parent", "gene", "is_gtf").filter(has_both & starts_run("parent", "gene")).unique().drop_nulls()
    )
    shared = pairs["parent"].filter(pairs["parent"].is_duplicated()).unique()
    if shared.is_empty():
        return rows
    ledger.assumed(source, f"transcripts of different genes are distinct, though all named {examples(sorted(shared))}")
    return rows.with_columns(
        pl.when(has_both & pl.col(name).is_in(shared.implode())).then(gene).otherwise(name).alias(name)
        for name in ("id", "parent")
    )


def starts_run(*columns: str) -> pl.Expr:
    """Whether a row differs from the one before. A transcript's lines follow each other, so few rows do."""
    codes = [pl.col(name).to_physical() for name in columns]
    return pl.any_horizontal(code.ne_missing(code.shift()) for code in codes)
