"""How a text table is laid out, judged from its first lines: separator, decimal mark, title and header."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from cpgkit.core.errors import DataError

#: Stands for any run of spaces and tabs.
WHITESPACE = " "
MISSING = ("", "na", "nan", "n/a", "#n/a", "null", "none", ".", "-")
NO_ROWS = "the table has no rows. Check the step that made it."
COMMENT_MARKS = ("# ", "##", "#!")

_BLANK = re.compile(r"[\s,;]*")
_NUMBER = re.compile(r"[-+\u2212]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf(inity)?)", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[-+\u2212]?\d*,\d+(e[-+]?\d+)?", re.IGNORECASE)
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
    filled = [(number, line) for number, line in enumerate(lines, 1) if not is_blank(line)]
    for mark, kind in _OTHER_KINDS.items():
        if filled and filled[0][1].startswith(mark) and "\t" not in filled[0][1]:
            raise DataError(f"{kind}, not the table that is needed here. Check which file was given.")
    content = [line for _, line in filled if not line.startswith(COMMENT_MARKS)]
    if not content:
        raise DataError(NO_ROWS)
    # The later half is clear of titles. The last line is left out of it, since it may be cut off.
    body = content[len(content) // 2 : -1] if len(content) > 4 else content[len(content) // 2 :]
    separator = _find_separator(body, content[0])
    width = Counter(len(split_line(line, separator)) for line in body).most_common(1)[0][0]
    if width == 1:
        separator = "\t"  # so that a header may hold spaces
    numeric = numeric_columns([row for line in body if len(row := split_line(line, separator)) == width])

    rows = _Rows(separator, width, numeric, is_header)
    start = rows.first_of([line for _, line in filled]) if numeric else 1
    above = filled[:start]
    headers = [(number, line) for number, line in above if _as_header(line, separator, width)]
    # Of several candidates, the first that is not prose: the lines after it are then bad rows, not titles.
    chosen = next((pair for pair in headers if not rows.is_title(pair[1])), headers[-1] if headers else None)
    first_line = chosen[0] + 1 if chosen else above[-1][0] + 1 if above else 1
    below = (split_line(line, separator) for number, line in filled if number >= first_line)
    sample = [row for row in below if len(row) == width]
    numbers = [row[index] for row in sample for index in numeric]
    commas = sum(_DECIMAL_COMMA.fullmatch(cell) is not None for cell in numbers)
    return Layout(
        separator=separator,
        decimal_comma=commas > sum("." in cell and is_number(cell) for cell in numbers),
        width=width,
        header=_as_header(chosen[1], separator, width) if chosen else None,
        preamble=[line for number, line in above if number < first_line - bool(chosen)],
        first_line=first_line,
        sample=sample,
    )


@dataclass(frozen=True)
class _Rows:
    """Tells a table's rows from the lines above them."""

    separator: str
    width: int
    numeric: list[int]
    is_header: Callable[[list[str]], bool] | None

    def first_of(self, lines: Sequence[str]) -> int:
        """The first line with a value, or else the first of the rows without one that lead up to it."""
        start = next((index for index, line in enumerate(lines) if self._has_value(line)), len(lines))
        while start and self._lacks_values(lines[start - 1]):
            start -= 1
        return start

    def is_title(self, line: str) -> bool:
        cells = [cell for cell in split_line(line, self.separator) if cell]
        prose = " " in line and (self.separator != "\t" or "\t" not in line.strip())
        return prose and not any(map(is_missing, cells)) and not (len(cells) == self.width and is_number(cells[-1]))

    def _has_value(self, line: str) -> bool:
        row = split_line(line, self.separator)
        if line.startswith(COMMENT_MARKS) or (self.is_header and self.is_header(row)):
            return False
        numbers = any(is_number(row[index]) for index in self.numeric if index < len(row))
        return numbers and (len(row) == self.width or not self.is_title(line))

    def _lacks_values(self, line: str) -> bool:
        row = split_line(line, self.separator)
        whole = len(row) == self.width and not line.startswith((*COMMENT_MARKS, "sep=")) and not self.is_title(line)
        return whole and all(is_missing(row[index]) for index in self.numeric)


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
    if in_most(lambda line: "," in line):
        words = " ".join([*body, "" if " " in first else first]).split()
        if not all(_DECIMAL_COMMA.fullmatch(word.strip('"')) for word in words if "," in word):
            return ","
    return WHITESPACE


def _separates_values(line: str, separator: str) -> bool:
    cells = split_line(line, separator)
    return len(cells) > 1 and (
        is_number(cells[0])
        or is_number(cells[-1])
        or is_missing(cells[-1])
        or (separator == ";" and any(map(is_number, cells)))
    )


def _as_header(line: str, separator: str, width: int) -> list[str] | None:
    if line.startswith(("track ", "browser ", "##")) or (line.startswith("# ") and width == 1):
        return None
    names = split_line(line.removeprefix("#").lstrip(" "), separator)
    if len(names) == width - 1 and not line.startswith("#") and (width > 2 or " " not in line or line[0] == '"'):
        names = ["", *names]  # R writes no name above its row names
    padded_title = width > 1 and not any(names[1:])
    return names if len(names) == width and not padded_title else None
