"""Delimited tables as people save them, streamed in blocks.

Lines that have the table's width go straight to Polars. Any others are tidied one by one.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, compress
from typing import TypeAlias, TypeVar

import numpy as np
import polars as pl

from cpgkit.core import ledger
from cpgkit.core.arrays import Bools, Ints
from cpgkit.core.errors import DataError, blaming, examples
from cpgkit.core.parallel import ordered_map
from cpgkit.io.text.cells import DTYPES, may_hide_text, plain_text, to_numbers
from cpgkit.io.text.endings import refuse_cut_line, refuse_summary
from cpgkit.io.text.habits import bare_rows, escapes_quotes, plain_layout, with_doubled_quotes
from cpgkit.io.text.layout import (
    COMMENT_MARKS,
    NO_ROWS,
    WHITESPACE,
    is_blank,
    numeric_columns,
    split_line,
)
from cpgkit.io.text.regular import regular_lines
from cpgkit.io.text.streams import BLOCK_BYTES, Block, Source, decode, describe, line_blocks

#: For each column of the result: its 0-based place in the file, and str, int or float.
Wanted: TypeAlias = Mapping[str, tuple[int, type]]

Parsed = TypeVar("Parsed")

SNIFFED_LINES = 200
_MOST_REMARKS = 2_000_000
_REMARKS = re.compile(rb"(?:#.*\n)*+")


class TableReader:
    """Opens a table and finds its layout. The rows can be read once, so pipes work too."""

    def __init__(
        self,
        source: Source,
        *,
        block_bytes: int = BLOCK_BYTES,
        is_header: Callable[[list[str]], bool] | None = None,
        blocks: Iterator[Block] | None = None,
    ) -> None:
        """``blocks`` is the source's text, for a caller that has already begun to read it."""
        self.name = describe(source)
        blocks = blocks or line_blocks(source, block_bytes)
        head, text = _top_of(blocks)
        self._blocks: Iterator[Block] = chain(head, blocks)
        if escapes_quotes(text):
            text = with_doubled_quotes(text)
            self._blocks = (block._replace(data=with_doubled_quotes(block.data)) for block in self._blocks)
        with blaming(self.name):
            self.layout = plain_layout(decode(text, self.name, 1).split("\n"), is_header)

    @property
    def labels(self) -> list[str]:
        """Each column's name, or else its number."""
        names = self.layout.header or [""] * self.layout.width
        return [name or str(number) for number, name in enumerate(names, self._first_number)]

    @property
    def _first_number(self) -> int:
        """Users count the columns that they see in the file."""
        return 2 if self.layout.row_numbers else 1

    def numeric_columns(self) -> list[int]:
        return numeric_columns(self.layout.sample)

    def find(self, name: str) -> int | None:
        """The place of the column with this name, in any letter case."""
        header = self.layout.header or []
        places = [place for place, label in enumerate(header) if label == name]
        places = places or [place for place, label in enumerate(header) if label.lower() == name.lower()]
        if len(places) > 1:
            raise DataError(f"several columns are named {name!r}. Rename all but one.", self.name)
        return places[0] if places else None

    def place(self, column: str | int) -> int:
        """The place of a column that a user gave by name or 1-based number."""
        if (place := self.find(str(column))) is not None:
            return place
        if str(column).isdecimal():
            place = int(column) - self._first_number
        elif re.fullmatch(r"[VX]\d+", str(column)) and not self.layout.header:  # R's names, which the layout leaves out
            place = int(str(column)[1:]) - 1
        if place is not None and 0 <= place < self.layout.width:
            return place
        raise DataError(f"there is no column {column!r}. The columns are {examples(self.labels, 20)}.", self.name)

    def named(self, required: Mapping[str, type], optional: Mapping[str, type], kind: str, remedy: str) -> Wanted:
        """The columns with these names. ``kind`` is what the table is not, if it lacks a required one."""
        if lacking := [name for name in required if self.find(name) is None]:
            raise DataError(f"this is not {kind}: it has no column {examples(lacking)}. {remedy}", self.name)
        kinds = {**required, **optional}
        return {name: (place, kind) for name, kind in kinds.items() if (place := self.find(name)) is not None}

    def only_numeric_column(self, option: str) -> int:
        """For a user who named no column with ``option``."""
        layout, numeric = self.layout, self.numeric_columns()
        names_rows = re.search("^(|1|x)$|id|gene|name|index|row", self.labels[0], re.IGNORECASE)
        if names_rows and numeric[:1] == [0] and all(row[0].isdecimal() for row in layout.sample):
            numeric = numeric[1:] or numeric  # numbered sequences, or R's row names
        if len(numeric) == 1:
            return numeric[0]
        if numeric:
            candidates = examples((self.labels[place] for place in numeric), 20)
            raise DataError(f"several columns hold numbers: {candidates}. Choose one with {option}.", self.name)
        if not layout.sample:
            raise DataError(NO_ROWS, self.name)
        cause = (
            f"no column holds numbers: the first row is {examples(layout.sample[0], 5)}. Check which file was given."
        )
        raise DataError(cause, self.name, layout.first_line)

    def blocks(self, wanted: Wanted, threads: int | None = 1) -> Iterator[pl.DataFrame]:
        """The wanted columns, with null for missing numbers, and each row's number in the column ``line``."""
        return self.mapped(lambda frame: frame, wanted, threads)

    def mapped(self, work: Callable[[pl.DataFrame], Parsed], wanted: Wanted, threads: int | None) -> Iterator[Parsed]:
        """What ``work`` makes of each of those blocks, in the thread that parsed it."""

        def parse(block: Block) -> tuple[list[Parsed], int]:
            frame, passed_over = self._parse(block, wanted)
            return [work(frame)] if frame.height else [], passed_over

        return chain.from_iterable(self._each_block(parse, threads))

    def read(self, wanted: Wanted, threads: int | None = 1) -> pl.DataFrame:
        frames = list(self.blocks(wanted, threads))
        if not frames:
            raise DataError(NO_ROWS, self.name)
        return pl.concat(frames)

    def _each_block(self, parse: Callable[[Block], tuple[Parsed, int]], threads: int | None) -> Iterator[Parsed]:
        """``parse`` also says how many lines it passed over."""
        skipped = len(self.layout.preamble)
        for parsed, passed_over in ordered_map(parse, self._rows(), threads):
            skipped += passed_over
            yield parsed
        ledger.left_out(self.name, skipped, "title, comment or empty line(s)")

    def _rows(self) -> Iterator[Block]:
        for block in self._blocks:
            above = self.layout.first_line - block.first_line
            if above >= block.lines:
                continue
            if above > 0:
                block = Block(block.data.split(b"\n", above)[-1], self.layout.first_line, block.lines - above)
            block = block._replace(data=bare_rows(block.data, self.layout))
            with blaming(self.name):
                refuse_summary(block, self.layout)
                if not block.ended:
                    refuse_cut_line(block, self.layout)
            yield block

    def _parse(self, block: Block, wanted: Wanted) -> tuple[pl.DataFrame, int]:
        with suppress(DataError):  # the slow way finds the first bad line, and tells it from a repeated header
            if (frame := self._parse_quickly(block, wanted)) is not None:
                return frame, block.lines - frame.height
        frame = self._convert(self._split_by_line(block, wanted), wanted)
        return frame, block.lines - frame.height

    def _parse_quickly(self, block: Block, wanted: Wanted) -> pl.DataFrame | None:
        data, separator = block.data, self.layout.separator
        regular, lengths = regular_lines(data, separator, self.layout.width)
        if not regular.any():
            return None
        if not regular.all():
            data = np.frombuffer(data, np.uint8)[np.repeat(regular, lengths)].tobytes()
        if separator == WHITESPACE:
            data, separator = data.replace(b" ", b"\t"), "\t"
        frame = self._split_regular(data, separator, block.first_line + np.flatnonzero(regular), wanted)
        if frame is None:
            return None
        frame = self._convert(frame, wanted, may_hide_text(data, separator))
        if regular.all():
            return frame
        return pl.concat([frame, self._convert(self._split_by_line(block, wanted, ~regular), wanted)]).sort("line")

    def _split_regular(self, data: bytes, separator: str, lines: Ints, wanted: Wanted) -> pl.DataFrame | None:
        width = self.layout.width
        as_text = dict.fromkeys(map(str, range(width)), DTYPES[str])
        texts = {place for place, kind in wanted.values() if kind is str}
        typed = as_text | {str(place): DTYPES[kind] for place, kind in wanted.values() if place not in texts}
        for schema in [as_text] if self.layout.decimal_comma else [typed, as_text]:
            with suppress(pl.exceptions.PolarsError):
                frame = pl.read_csv(
                    data,
                    has_header=False,
                    separator=separator,
                    schema=schema,
                    columns=sorted({place for place, _ in wanted.values()}),
                    null_values="NA"
                    if not texts
                    else {str(place): "NA" for place in range(width) if place not in texts},
                    quote_char='"' if b'"' in data else None,
                    raise_if_empty=False,
                )
                if frame.height == len(lines):
                    return frame.select(**{name: str(place) for name, (place, _) in wanted.items()}, line=lines)
        return None

    def _split_by_line(self, block: Block, wanted: Wanted, chosen: Bools | None = None) -> pl.DataFrame:
        layout = self.layout
        rows, numbers = [], []
        lines = enumerate(decode(block.data, self.name, block.first_line).split("\n"), block.first_line)
        for number, line in lines if chosen is None else compress(lines, chosen.tolist()):
            if is_blank(line) or line.startswith(COMMENT_MARKS):
                continue
            row = split_line(line, layout.separator)
            if len(row) > layout.width and not any(row[layout.width :]):
                del row[layout.width :]
            if len(row) != layout.width:
                if line.startswith(("#", "track ")):
                    continue
                raise DataError(
                    f"this row has {len(row)} column(s), but the others have {layout.width}. "
                    "Mend the row or, if the file was cut off, fetch it again.",
                    self.name,
                    number,
                )
            if [row[0].removeprefix("#"), *row[1:]] != layout.header:  # joined files repeat their header
                rows.append(row)
                numbers.append(number)
        cells = [pl.Series(name, [row[place] for row in rows], pl.String) for name, (place, _) in wanted.items()]
        return pl.DataFrame([*cells, pl.Series("line", numbers, pl.Int64)])

    def _convert(self, frame: pl.DataFrame, wanted: Wanted, tidy: bool = True) -> pl.DataFrame:
        columns = []
        for name, (place, kind) in wanted.items():
            column = frame[name]
            if kind is str:
                column = plain_text(column) if tidy else column.fill_null("")
            elif column.dtype == pl.String:
                with blaming(self.name):
                    column = to_numbers(column, kind, frame["line"], self.labels[place], self.layout.decimal_comma)
            columns.append(column.fill_nan(None) if kind is float else column)
        return frame.with_columns(columns)


def _top_of(blocks: Iterator[Block]) -> tuple[list[Block], bytes]:
    """The first blocks, and the lines to judge the layout by. Some programs list every sequence above the rows."""
    head: list[Block] = []
    remarks = 0  # the leading lines that start with #
    for block in blocks:
        head.append(block)
        if remarks == block.first_line - 1 and block.first_line < _MOST_REMARKS:
            remarks += _REMARKS.match(block.data)[0].count(b"\n")  # type: ignore[index]  # it always matches
        if block.first_line + block.lines > remarks + SNIFFED_LINES:
            break
    lines = b"".join(block.data for block in head).split(b"\n", remarks + SNIFFED_LINES)[:-1]
    for place in range(SNIFFED_LINES, remarks - 1):  # the last may be the header
        lines[place] = b""
    return head, b"\n".join(lines)


def refuse_rows(rows: pl.DataFrame, source: str, *checks: tuple[pl.Expr, str]) -> None:
    """Stop at the first row that is wrong by one of the checks, or whose missing cells leave it undecided."""
    lines = rows.select(
        pl.col("line").filter(wrong.fill_null(True)).first().alias(str(place))
        for place, (wrong, _) in enumerate(checks)
    ).row(0)
    if failed := [(line, place) for place, line in enumerate(lines) if line is not None]:
        line, place = min(failed)
        raise DataError(checks[place][1], source, line)
