"""From a column of cells to the numbers or the text that they stand for."""

import polars as pl

from cpgkit.core.errors import DataError, examples
from cpgkit.io.text.layout import MISSING
from cpgkit.io.text.writer import FORMULA_START

DTYPES: dict[type, type[pl.DataType]] = {str: pl.String, int: pl.Int64, float: pl.Float64}


def to_numbers(cells: pl.Series, kind: type, lines: pl.Series, label: str, decimal_comma: bool) -> pl.Series:
    if kind is float and not decimal_comma and not (plain := cells.cast(pl.Float64, strict=False)).has_nulls():
        return plain.fill_nan(None)
    cells = cells.str.strip_chars()
    text = cells.str.replace("\u2212", "-", literal=True)
    # The other decimal mark may group thousands, so it must not be read as a fraction.
    if decimal_comma:
        text = text.str.replace(".", "?", literal=True).str.replace(",", ".", literal=True)
    values = text.cast(pl.Float64, strict=False).fill_nan(None)
    bad = values.is_null()
    if kind is int:
        bad |= (values != values.floor()) | (values.abs() > 2**53) | text.str.contains(r"\.\d{3}$")
    if bad.any():
        bad &= ~cells.fill_null("").str.to_lowercase().is_in(MISSING)
    if bad.any():
        row = int(bad.arg_true()[0])
        expected = "a whole number" if kind is int else "a number"
        mark = "comma" if decimal_comma else "point"
        raise DataError(
            f"{examples([cells[row]])} in column {label} is not {expected}. "
            f"Write plain numbers (this file has a decimal {mark}), and NA for a missing one.",
            line=lines[row],
        )
    return values.cast(DTYPES[kind])


def may_hide_text(data: bytes, separator: str) -> bool:
    """Whether ``plain_text`` could change a cell of this text. To look costs far less than to tidy."""
    padding = b" \t\v\f".replace(separator.encode(), b"")
    return not data.isascii() or any(mark in data for mark in padding + b"'\"")


def plain_text(cells: pl.Series) -> pl.Series:
    """Without padding, and without the apostrophe that keeps a spreadsheet from running the cell."""
    cells = cells.fill_null("").str.strip_chars()
    return cells.str.replace(f"^'({FORMULA_START})", "$1") if cells.str.starts_with("'").any() else cells
