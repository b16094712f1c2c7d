"""What R, pandas and spreadsheets add to a table that they save. It is taken off, so that no reader sees it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from cpgkit.io.text.layout import WHITESPACE, Layout, find_layout, numeric_columns

#: R's write.table puts a backslash before a quote within a cell, where others double the quote.
_ESCAPED_QUOTE = re.compile(rb'\\"\w')
_WIDEST_TABLE_OF_IDS = 4  # calls have at least four columns after their row numbers


def escapes_quotes(top: bytes) -> bool:
    return _ESCAPED_QUOTE.search(top) is not None


def with_doubled_quotes(data: bytes) -> bytes:
    return data.replace(b'\\"', b'""')


def is_stock_header(names: Sequence[str]) -> bool:
    """The names that columns get when a file had none: V1, V2 in R, X1, X2 in readr, and 0, 1, 2 in pandas."""
    names = list(names[1:] if names and not names[0] else names)
    numbers = range(len(names))
    if names == list(map(str, numbers)):
        return len(names) > 2
    return bool(names) and any(names == [f"{letter}{number + 1}" for number in numbers] for letter in "VX")


def plain_layout(lines: Sequence[str], is_header: Callable[[list[str]], bool] | None) -> Layout:
    """The layout without row numbers, and without a header that names nothing, unless ``is_header`` claims it."""
    layout = find_layout(lines, is_header or is_stock_header)
    if layout.sample and _has_row_numbers(layout, lines[layout.first_line - 1]):
        sample = [row[1:] for row in layout.sample]
        names = layout.header and layout.header[1:]
        layout = replace(layout, header=names, width=layout.width - 1, sample=sample, row_numbers=True)
    header = layout.header
    if header and header[0] and is_stock_header(header) and not (is_header and is_header(header)):
        return replace(layout, header=None)
    return layout


def bare_rows(data: bytes, layout: Layout) -> bytes:
    """Lines of the file, as the layout describes them."""
    if layout.surplus_end:
        data = data.replace(f"{layout.surplus_end}\n".encode(), b"\n")
    if layout.row_numbers:
        separator = r"[ \t]+" if layout.separator == WHITESPACE else re.escape(layout.separator)
        # With the line feed, which is found much faster than a line's start.
        data = re.sub(rf'\n *"?[\d.]*"? *?{separator}'.encode(), b"\n", b"\n" + data)[1:]
    return data


def _has_row_numbers(layout: Layout, first_row: str) -> bool:
    names = [row[0] for row in layout.sample]
    if layout.width <= 2 or not all(map(str.isdecimal, names)):
        return False
    first = int(names[0])
    count_up = first <= 1 and list(map(int, names)) == list(range(first, first + len(names)))
    if layout.header is None:
        return count_up and len(names) > 2 and first_row.startswith('"1"') and not _is_all_quoted(first_row, layout)
    if layout.header[0]:
        return False
    # The numbers of filtered rows look like numeric gene ids. But beside those stand only a few measurements.
    may_be_ids = layout.width <= _WIDEST_TABLE_OF_IDS and len(numeric_columns(layout.sample)) == layout.width
    return count_up or is_stock_header(layout.header) or not may_be_ids


def _is_all_quoted(row: str, layout: Layout) -> bool:
    return row.count('"') >= 2 * layout.width
