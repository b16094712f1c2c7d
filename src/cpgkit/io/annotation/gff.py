"""The lines of a GFF3 or GTF file as rows: one for each line and parent.

A row has a ``type`` (in lower case), a place, a ``phase``, an ``id``, ``parent``, ``gene`` and ``class``, and the
``MARKS``. All its text is coded in one set of categories, which keeps a row to 45 bytes and makes joins quick.
"""

from collections.abc import Iterable, Iterator

import polars as pl

from cpgkit.core import ledger
from cpgkit.core.coordinates import MAX_COORDINATE
from cpgkit.core.errors import DataError, examples
from cpgkit.core.parallel import ordered_map
from cpgkit.io.annotation.attributes import read_attributes, unescaped
from cpgkit.io.annotation.columns import Columns
from cpgkit.io.annotation.model import NO_NAME, STRANDS, ZERO_LENGTH
from cpgkit.io.text.reader import TableReader, refuse_rows
from cpgkit.io.text.streams import CUT_OFF, NOT_UTF8, Block

#: Something of the feature is missing; its 5' end is; its 3' end is; it is a whole circular sequence.
MARKS = ("partial", "partial_5", "partial_3", "circular")

_TITLE_LINES = 10  # above the first feature, these may hold free text
_COLUMNS = ("chrom", "source", "type", "start", "end", "score", "strand", "phase", "attributes")
_LINKS = ("id", "parent", "transcript_id", "gene", "class", "bare")
_NAMES = ("chrom", "id", "parent", "gene", "class")

_start, _end = pl.col("start"), pl.col("end")


def rows_from_text(
    blocks: Iterable[Block], source: str, class_attribute: str | None, threads: int | None
) -> pl.DataFrame:
    coded = pl.Categorical(pl.Categories.random())

    def parse(block: Block) -> tuple[pl.DataFrame, Block | None]:
        cells = _checked(_split(block, source), source)
        cells = cells.with_columns(read_attributes(cells, class_attribute))
        return _rows(
            cells, coded, source, escapes=b"%" in block.data and b"=" in block.data
        ), None if block.ended else block

    parsed = list(ordered_map(parse, _before_sequences(blocks), threads))
    rows = _joined([rows for rows, _ in parsed], source, class_attribute)
    last_rows, unended = parsed[-1]
    if unended and last_rows.height and _is_cut_off(unended.data, rows):
        raise DataError(CUT_OFF, source, unended.first_line)
    return rows


def rows_from_table(
    table: TableReader, columns: Columns, class_attribute: str | None, threads: int | None
) -> pl.DataFrame:
    """The same from a GFF that has been through R, pandas or a spreadsheet."""
    coded = pl.Categorical(pl.Categories.random())
    places = {role: place for role, place in columns.places.items() if role in (*_COLUMNS, *_LINKS, *MARKS)}

    def parse(cells: pl.DataFrame) -> pl.DataFrame:
        cells = cells.with_columns(
            pl.lit("").alias(role) for role in (*_COLUMNS, *_LINKS, *MARKS) if role not in places
        )
        cells = _checked(cells.with_columns(_start + 1 - columns.first_base), table.name)
        if "attributes" in places:
            cells = cells.with_columns(read_attributes(cells, class_attribute))
        else:
            cells = cells.with_columns(pl.col(MARKS).str.to_lowercase() == "true")
        return _rows(cells, coded, table.name, escapes="attributes" in places)

    wanted = {role: (place, int if role in ("start", "end") else str) for role, place in places.items()}
    return _joined(list(table.mapped(parse, wanted, threads)), table.name, class_attribute)


def _before_sequences(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if b">" in block.data and (end := (b"\n" + block.data).find(b"\n>")) >= 0:
            yield block._replace(data=block.data[:end])
            return
        yield block


def _split(block: Block, source: str) -> pl.DataFrame:
    cells = pl.read_csv(
        "\t".join(_COLUMNS).encode() + b"\n" + block.data,
        separator="\t",
        infer_schema=False,
        quote_char=None,
        truncate_ragged_lines=True,
        encoding="utf8-lossy",  # notes and products may be in any encoding; the names are checked later
    ).with_row_index("line", block.first_line)
    first = pl.col("chrom").fill_null("").str.strip_chars()
    numbers = pl.col("start", "end").str.strip_chars().cast(pl.Float64, strict=False).cast(pl.Int64, strict=False)
    cells = cells.with_columns(first, numbers)
    is_comment = first.str.starts_with("#")
    if cells["start"].has_nulls() or cells["end"].has_nulls():
        is_text = _start.is_null() & _end.is_null()
        is_title = is_text & (pl.col("line") <= _TITLE_LINES) & (~is_text & ~is_comment).cum_sum().eq(0)
        is_comment |= is_title | (pl.col("type").is_null() & first.str.contains("^((track|browser) |$)"))
    cells = cells.filter(~is_comment)
    lacking = "the line lacks some of GFF's nine columns. Mend it or, if the file was cut off, fetch it again."
    refuse_rows(cells, source, (pl.col("phase").is_null() & pl.col("attributes").is_null(), lacking))
    return cells


def _checked(cells: pl.DataFrame, source: str) -> pl.DataFrame:
    """With the type in lower case, and the strand as + or -."""
    strands = cells["strand"].fill_null("").str.strip_chars()
    unknown = ~strands.is_in(list(STRANDS))
    refuse_rows(
        cells,
        source,
        (
            ~((_start >= 1) & (_start <= _end + 1) & (_end <= MAX_COORDINATE)),
            f"start and end must be whole numbers, with 1 <= start <= end <= {MAX_COORDINATE:,}. Mend the line.",
        ),
        (pl.lit(unknown), f"{examples(strands.filter(unknown).head(1))} is not a strand. Write +, - or a dot."),
    )
    return cells.with_columns(
        pl.col("type").str.strip_chars().str.to_lowercase(),
        strand=pl.when(strands.str.starts_with("-")).then(pl.lit("-")).otherwise(pl.lit("+")),
    )


def _rows(cells: pl.DataFrame, coded: pl.Categorical, source: str, *, escapes: bool) -> pl.DataFrame:
    cells = cells.with_columns(
        pl.when(~pl.col(name).is_in(NO_NAME)).then(name).alias(name) for name in _LINKS if cells[name].count()
    )
    # GTF has no ids or parents as such.
    is_gene, is_transcript = pl.col("type") == "gene", pl.col("type").is_in(["transcript", "mrna"])
    rows = cells.select(
        "line",
        "type",
        "chrom",
        "strand",
        "end",
        "gene",
        "class",
        *MARKS,
        start=_start - 1,
        phase=pl.col("phase").cast(pl.Float32, strict=False).cast(pl.Int8, strict=False),
        id=pl.coalesce("id", pl.when(is_gene).then("gene").when(is_transcript).then("transcript_id"), "bare"),
        parent=pl.coalesce("parent", pl.when(~is_gene & ~is_transcript).then("transcript_id")),
        is_gtf=pl.col("parent").is_null() & pl.col("transcript_id").is_not_null(),
    )
    shares = ~pl.col("is_gtf") & pl.col("parent").str.contains(",", literal=True)
    if rows.select(shares.any()).item():
        parents = pl.when(shares).then(pl.col("parent").str.split(",")).otherwise(pl.concat_list("parent"))
        rows = rows.with_columns(parent=parents).explode("parent", empty_as_null=True)
    if escapes:
        rows = rows.with_columns(unescaped(rows[name]) for name in _NAMES)
    garbled = pl.any_horizontal(pl.col("type", *_NAMES).str.contains("\ufffd", literal=True).fill_null(False))
    refuse_rows(rows, source, (garbled, NOT_UTF8))
    return rows.drop("line").with_columns(pl.col(pl.String).cast(coded))


def _joined(blocks: list[pl.DataFrame], source: str, class_attribute: str | None) -> pl.DataFrame:
    if not any(block.height for block in blocks):
        raise DataError("the annotation has no features. Check the step that made it.", source)
    rows = pl.concat(blocks)
    if empty := rows.select((_start == _end).sum()).item():
        ledger.left_out(source, empty, ZERO_LENGTH)
        rows = rows.filter(_start < _end)
    if class_attribute == "type":
        rows = rows.with_columns(pl.col("type").alias("class"))
    elif class_attribute and not rows["class"].count():
        raise DataError(f"no feature has the attribute {class_attribute!r}. Give one from column 9, or 'type'.", source)
    return _without_placeholders(rows, source).drop("is_gtf")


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


def _is_cut_off(line: bytes, rows: pl.DataFrame) -> bool:
    """Whether the last line ends within a quote, or lacks the parent that all others of its type have."""
    if line.count(b'"') % 2:
        return True
    alike = rows.filter(pl.col("type") == rows["type"][-1])["parent"]
    links = [alike.is_not_null(), alike.is_in(rows["id"].drop_nulls().implode()).fill_null(False)]
    return len(alike) > 1 and any(linked[:-1].all() and not linked[-1] for linked in links)
