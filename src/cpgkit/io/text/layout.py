"""How a text table is laid out, judged from its first lines: separator, decimal mark, title and header."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import dropwhile
from typing import NamedTuple, Self

from cpgkit.core.errors import DataError

#: Stands for any run of spaces and tabs.
WHITESPACE = " "
MISSING = ("", "na", "nan", "n/a", "#n/a", "null", "none", ".", "-")
NO_ROWS = "the table has no rows. Check the step that made it."
COMMENT_MARKS = ("# ", "##", "#!")

_BLANK = re.compile(r"[\s,;]*")
_NUMBER = re.compile(r"[-+\u2212]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf(inity)?)", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[-+\u2212]?\d*,\d+(e[-+]?\d+)?", re.IGNORECASE)
_QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"\t]|"")*"(?![^\s,;|])')
_OTHER_KINDS = {
    ">": "this looks like a FASTA file",
    "@": "this looks like a FASTQ or SAM file, or a deepTools matrix",
    "%PDF": "this is a PDF file",
    "<": "this looks like a web page or XML",
}


@dataclass(frozen=True)
class Layout:
    separator: str
    decimal_comma: bool
    width: int
    header: list[str] | None  # one name for each column, less a leading #
    preamble: list[str]  # titles, comments and track lines above the header
    first_line: int  # where the rows start
    sample: list[list[str]]  # the first rows of full width
    surplus_end: str = ""  # separators that follow the last cell of the file's lines
    row_numbers: bool = False  # whether the file's rows start with a number, which the fields above leave out


@lru_cache(256)  # a wide matrix repeats a few cells
def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_blank(line: str) -> bool:
    """Spreadsheets save an empty row as its separators."""
    return _BLANK.fullmatch(line) is not None


def split_line(line: str, separator: str) -> list[str]:
    if separator == WHITESPACE:
        if '"' not in line:
            return line.split()
        line = line.replace("\t", " ").strip()
    if '"' in line:
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
            return [cell.strip() for cell in cells]
        except csv.Error:
            pass  # a quote that encloses no cell is part of the text
    return [cell.strip() for cell in line.split(separator)]


def numeric_columns(rows: Sequence[Sequence[str]]) -> list[int]:
    """The columns where most of the filled cells are numbers."""
    return [
        index
        for index, cells in enumerate(zip(*rows, strict=True))
        if 2 * sum(map(is_number, cells)) > sum(not is_missing(cell) for cell in cells)
    ]


def find_layout(lines: Sequence[str], is_header: Callable[[list[str]], bool] | None = None) -> Layout:
    """``is_header`` recognises a header that would pass for data, such as one made of positions."""
    filled = [_Line(number, text) for number, text in enumerate(lines, 1) if not is_blank(text)]
    content = [line.text for line in filled if not line.text.startswith(COMMENT_MARKS)]
    if not content:
        raise DataError(NO_ROWS)
    _refuse_other_kinds(filled[0].text)
    below_remarks = list(dropwhile(lambda line: line.startswith("#"), content))
    rows = _Rows.judged_from(below_remarks or content, is_header)
    if surplus := rows.surplus_end(content):
        layout = find_layout([line.removesuffix(surplus) for line in lines], is_header)
        return replace(layout, surplus_end=layout.surplus_end + surplus)
    above = filled[: rows.first_of([line.text for line in filled])]
    header = rows.header_among(above)
    if header:
        preamble, first_line = above[: above.index(header)], header.number + 1
    elif above:
        preamble, first_line = above, above[-1].number + 1
    else:
        preamble, first_line = [], 1
    sample = rows.of_full_width(line.text for line in filled if line.number >= first_line)
    return Layout(
        separator=rows.separator,
        decimal_comma=_has_decimal_comma([row[index] for row in sample for index in rows.numeric]),
        width=rows.width,
        header=rows.names_in(header.text) if header else None,
        preamble=[line.text for line in preamble],
        first_line=first_line,
        sample=sample,
    )


class _Line(NamedTuple):
    number: int
    text: str


def _refuse_other_kinds(first: str) -> None:
    for mark, kind in _OTHER_KINDS.items():
        if first.startswith(mark) and "\t" not in first:
            raise DataError(f"{kind}, not the table that is needed here. Check which file was given.")


def _has_decimal_comma(cells: Sequence[str]) -> bool:
    commas = sum("," in cell and _DECIMAL_COMMA.fullmatch(cell) is not None for cell in cells)
    points = sum("." in cell and is_number(cell) for cell in cells)
    return commas > points


@dataclass(frozen=True)
class _Rows:
    """Tells a table's rows from the lines above them."""

    separator: str
    width: int
    numeric: list[int]
    is_header: Callable[[list[str]], bool] | None

    @classmethod
    def judged_from(cls, content: Sequence[str], is_header: Callable[[list[str]], bool] | None) -> Self:
        body = content[len(content) // 2 :]  # the later half is clear of titles
        if len(content) > 4:
            body = body[:-1]  # the last line may be cut off
        separator = _find_separator(list(map(_without_quoted_text, body)), _without_quoted_text(content[0]))
        split = [split_line(line, separator) for line in body]
        width = Counter(map(len, split)).most_common(1)[0][0]
        numeric = numeric_columns([row for row in split if len(row) == width])
        # A single column is taken as tab-separated, so that its header may hold spaces.
        return cls("\t" if width == 1 else separator, width, numeric, is_header)

    def of_full_width(self, lines: Iterable[str]) -> list[list[str]]:
        rows = (split_line(line, self.separator) for line in lines)
        return [row for row in rows if len(row) == self.width]

    def surplus_end(self, lines: Sequence[str]) -> str:
        """The separators that make last columns with neither a name nor a value."""
        if self.separator == WHITESPACE:
            return ""
        full = [line for line in lines if len(split_line(line, self.separator)) == self.width]
        return self.separator * min((len(line) - len(line.rstrip(self.separator)) for line in full), default=0)

    def first_of(self, lines: Sequence[str]) -> int:
        """The first line with a value, or else the first of the rows without one that lead up to it."""
        if not self.numeric:  # nothing tells a header from a row, so there is taken to be one
            return next((index for index, line in enumerate(lines) if self._is_known_header(line)), 0) + 1
        start = next((index for index, line in enumerate(lines) if self._has_value(line)), len(lines))
        while start and self._lacks_values(lines[start - 1]):
            start -= 1
        return start

    def header_among(self, above: Sequence[_Line]) -> _Line | None:
        """Of several candidates, the first that is not prose: the lines after it are then bad rows, not titles."""
        candidates = [line for line in above if self.names_in(line.text)]
        for line in candidates:
            if not self._is_title(line.text):
                return line
        return candidates[-1] if candidates else None

    def names_in(self, line: str) -> list[str] | None:
        """A name for each column, if the line could be the header."""
        if line.startswith(("track ", "browser ", "##")):
            return None
        if self.width == 1 and line.startswith("# "):
            return None
        names = split_line(line.removeprefix("#").lstrip(" "), self.separator)
        if len(names) == self.width - 1 and self._may_be_from_r(line):
            names = ["", *names]  # R writes no name above its row names
        is_padded_title = self.width > 1 and not any(names[1:])
        return names if len(names) == self.width and not is_padded_title else None

    def _may_be_from_r(self, header: str) -> bool:
        if header.startswith("#"):
            return False
        # Above two columns, a lone cell of several words is a title, unless it is quoted.
        return self.width > 2 or " " not in header or header.startswith('"')

    def _is_title(self, line: str) -> bool:
        if " " not in line:
            return False
        if self.separator == "\t" and "\t" in line.strip():
            return False
        cells = [cell for cell in split_line(line, self.separator) if cell]
        ends_in_a_value = len(cells) == self.width and is_number(cells[-1])
        return not ends_in_a_value and not any(map(is_missing, cells))

    def _is_known_header(self, line: str) -> bool:
        return self.is_header is not None and self.is_header(split_line(line, self.separator))

    def _has_value(self, line: str) -> bool:
        row = split_line(line, self.separator)
        if line.startswith(COMMENT_MARKS) or self._is_known_header(line):
            return False
        if len(row) != self.width and self._is_title(line):
            return False
        return any(is_number(row[index]) for index in self.numeric if index < len(row))

    def _lacks_values(self, line: str) -> bool:
        row = split_line(line, self.separator)
        if len(row) != self.width or line.startswith((*COMMENT_MARKS, "sep=")) or self._is_title(line):
            return False
        return all(is_missing(row[index]) for index in self.numeric)


def _without_quoted_text(line: str) -> str:
    """So that a comma within quotes is not taken for the separator."""

    def masked(cell: re.Match[str]) -> str:
        text = cell[0][1:-1]
        return "0" if is_number(text) else text if is_missing(text) else "x"

    return _QUOTED.sub(masked, line)


def _find_separator(body: Sequence[str], first: str) -> str:
    def in_most(test: Callable[[str], bool]) -> bool:
        return 2 * sum(map(test, body)) > len(body)

    def ends_in_spaced_numbers(line: str) -> bool:  # as modkit writes them
        last = line.rpartition("\t")[2].split()
        return len(last) > 1 and all(map(is_number, last))

    if in_most(lambda line: "\t" in line):
        return WHITESPACE if in_most(ends_in_spaced_numbers) else "\t"
    for separator in ";|":
        # Both also occur inside names, where no number follows them.
        if in_most(partial(_separates_values, separator=separator)):
            return separator
    if _is_text_between_semicolons([first, *body] if ";" in first else body):
        return ";"
    if in_most(lambda line: "," in line):
        words = " ".join([*body, "" if " " in first else first]).split()
        if not all(_DECIMAL_COMMA.fullmatch(word) for word in words if "," in word):
            return ","
    return WHITESPACE


def _is_text_between_semicolons(lines: Sequence[str]) -> bool:
    """A table of words, such as a sample sheet. Names with semicolons in them would be followed by a number."""
    counts = {line.count(";") for line in lines}
    return len(counts) == 1 and 0 not in counts and not all(is_number(re.split(r"[\s,]", line)[-1]) for line in lines)


def _separates_values(line: str, separator: str) -> bool:
    cells = split_line(line, separator)
    if len(cells) == 1:
        return False
    telling = cells if separator == ";" else [cells[0], cells[-1]]  # NCBI's ids hold numbers between bars
    return any(map(is_number, telling)) or is_missing(cells[-1])
