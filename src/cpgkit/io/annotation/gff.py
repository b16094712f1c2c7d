"""The lines of a GFF3 or GTF file, as its program wrote them or as a table that was saved again."""

from collections.abc import Iterable, Iterator

import polars as pl

from cpgkit.core.errors import DataError
from cpgkit.core.parallel import ordered_map
from cpgkit.io.annotation.attributes import MARKS, cut_out
from cpgkit.io.annotation.columns import Columns
from cpgkit.io.annotation.gff_rows import LINKS, GffRows, make_rows
from cpgkit.io.text.reader import TableReader, refuse_rows
from cpgkit.io.text.streams import CUT_OFF, NOT_UTF8, Block

_TITLE_LINES = 10  # above the first feature, these may hold free text
_COLUMNS = ("chrom", "source", "type", "start", "end", "score", "strand", "phase", "attributes")

_start, _end = pl.col("start"), pl.col("end")


def rows_from_text(blocks: Iterable[Block], source: str, class_attribute: str | None, threads: int | None) -> GffRows:
    unended: list[Block] = []

    def parse(block: Block) -> pl.DataFrame:
        cells = _split(block, source)
        if not block.ended and cells.height:
            unended.append(block)
        cells = cut_out(cells, class_attribute, assigns=b"=" in block.data)
        if not block.data.isascii():
            _refuse_garbled(cells, source)
        return cells

    cells = ordered_map(parse, _before_sequences(blocks), threads)
    rows = make_rows(cells, source, class_attribute, threads)
    if unended and _is_cut_off(unended[0].data, rows.table):
        raise DataError(CUT_OFF, source, unended[0].first_line)
    return rows


def rows_from_table(table: TableReader, columns: Columns, class_attribute: str | None, threads: int | None) -> GffRows:
    """The same from a GFF that has been through R, pandas or a spreadsheet."""
    places = {role: place for role, place in columns.places.items() if role in (*_COLUMNS, *LINKS, *MARKS)}

    def parse(cells: pl.DataFrame) -> pl.DataFrame:
        lacking = (pl.lit("").alias(role) for role in ("strand", "phase") if role not in places)
        cells = cells.with_columns(*lacking, _start + 1 - columns.first_base)
        if "attributes" in places:
            return cut_out(cells, class_attribute)
        cells = cells.with_columns(pl.lit("").alias(role) for role in (*LINKS, *MARKS) if role not in places)
        return cells.with_columns(pl.col(MARKS).str.to_lowercase() == "true")

    wanted = {role: (place, int if role in ("start", "end") else str) for role, place in places.items()}
    return make_rows(table.mapped(parse, wanted, threads), table.name, class_attribute, threads)


def _before_sequences(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if b">" in block.data and (end := (b"\n" + block.data).find(b"\n>")) >= 0:
            yield block._replace(data=block.data[:end])
            return
        yield block


def _split(block: Block, source: str) -> pl.DataFrame:
    """The cells of the block's features."""

    # Polars takes the width from the first line. Where that is no feature, a header stands in, at the cost of a copy.
    needs_header = block.data.count(b"\t", 0, block.data.find(b"\n")) != len(_COLUMNS) - 1
    text = "\t".join(_COLUMNS).encode() + b"\n" + block.data if needs_header else block.data

    def cells_with(numbers: type[pl.DataType]) -> pl.DataFrame:
        cells = pl.read_csv(
            text,
            has_header=needs_header,
            separator="\t",
            schema={name: numbers if name in ("start", "end") else pl.String for name in _COLUMNS},
            columns=[place for place, name in enumerate(_COLUMNS) if name not in ("source", "score")],
            quote_char=None,
            ignore_errors=True,
            truncate_ragged_lines=True,
            encoding="utf8-lossy",  # notes and products may be in any encoding; the names are checked later
        ).with_row_index("line", block.first_line)
        is_comment = cells["chrom"].str.starts_with("#").fill_null(False)
        return cells.filter(~is_comment) if is_comment.any() else cells

    cells = cells_with(pl.Int64)
    if cells["start"].has_nulls() or cells["end"].has_nulls():
        cells = _without_text(cells_with(pl.String))
    if cells["phase"].has_nulls():
        lacking = "the line lacks some of GFF's nine columns. Mend it or, if the file was cut off, fetch it again."
        refuse_rows(cells, source, (pl.col("phase").is_null() & pl.col("attributes").is_null(), lacking))
    return cells


def _without_text(cells: pl.DataFrame) -> pl.DataFrame:
    """Leave out titles, track lines and empty ones, and read numbers that are padded or written as 1e+05."""
    first = pl.col("chrom").fill_null("").str.strip_chars()
    numbers = pl.col("start", "end").str.strip_chars().cast(pl.Float64, strict=False).cast(pl.Int64, strict=False)
    is_text = _start.is_null() & _end.is_null()
    is_title = is_text & (pl.col("line") <= _TITLE_LINES) & (~is_text).cum_sum().eq(0)
    is_remark = first.str.starts_with("#") | (pl.col("type").is_null() & first.str.contains("^((track|browser) |$)"))
    return cells.with_columns(numbers).filter(~is_title & ~is_remark)


def _refuse_garbled(cells: pl.DataFrame, source: str) -> None:
    garbled = pl.col(pl.String).exclude("marks").str.contains("\ufffd", literal=True).fill_null(False)
    refuse_rows(cells, source, (pl.any_horizontal(garbled), NOT_UTF8))


def _is_cut_off(line: bytes, rows: pl.DataFrame) -> bool:
    """Whether the last line ends within a quote, or lacks the parent that all others of its type have."""
    if line.count(b'"') % 2:
        return True
    alike = rows.filter(pl.col("type") == rows["type"][-1])["parent"]
    links = [alike.is_not_null(), alike.is_in(rows["id"].drop_nulls().implode()).fill_null(False)]
    return len(alike) > 1 and any(linked[:-1].all() and not linked[-1] for linked in links)
