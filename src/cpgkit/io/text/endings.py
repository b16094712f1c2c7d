"""Last lines that would pass for rows, but give a wrong result: a spreadsheet's total, and a line that was cut off."""

import math
import re
from collections import Counter

from cpgkit.core.errors import DataError
from cpgkit.io.text.layout import Layout, is_number, numeric_columns, split_line
from cpgkit.io.text.streams import CUT_OFF, Block

_SUMMARY = re.compile(rb'^"?(?:(?P<total>(?:grand )?total)|average):?"?[\t;, ]+"?[\d-].*', re.IGNORECASE | re.MULTILINE)
_LABEL = re.compile("((grand )?total|average):?", re.IGNORECASE)
_SUMMARY_WITHIN = 4096  # bytes of the end
_ROUNDING = 0.01
_ROWS_THAT_SHOW_A_HABIT = 5


def refuse_summary(block: Block, layout: Layout) -> None:
    """A sequence may be named Total too, so a row is refused only if it stands alone, and its numbers are sums."""
    matches = list(_SUMMARY.finditer(block.data, max(len(block.data) - _SUMMARY_WITHIN, 0)))
    rows = [split_line(found[0].decode(errors="replace"), layout.separator) for found in matches]
    names = Counter(row[0] for row in rows)
    for found, row in zip(matches, rows, strict=True):
        if names[row[0]] == 1 and (not found["total"] or _holds_sums(row, layout)):
            line = block.first_line + block.data.count(b"\n", 0, found.start())
            raise DataError("this row looks like a total or an average, not data. Delete it.", line=line)


def refuse_cut_line(block: Block, layout: Layout) -> None:
    """A last line without a line end is whole, unless its last cell is shorter than the others ever are."""
    line = block.data.decode(errors="replace").removesuffix("\n")
    row = split_line(line, layout.separator)
    others = [other[-1] for other in layout.sample[:-1]]
    if len(row) != layout.width or len(others) < _ROWS_THAT_SHOW_A_HABIT:
        return
    decimals = set(map(_decimals, others))
    lacks_decimals = len(decimals) == 1 and is_number(row[-1].rstrip("e-")) and _decimals(row[-1]) < min(decimals)
    if lacks_decimals or row[-1].startswith('"') or (all(others) and not row[-1]):
        raise DataError(CUT_OFF, line=block.first_line)


def _holds_sums(row: list[str], layout: Layout) -> bool:
    """Whether at least half of its numbers are their column's sum. Of a long table, only the first rows are known."""
    if len(row) != layout.width:
        return True
    others = [other for other in layout.sample if not _LABEL.fullmatch(other[0])]
    is_whole_table = row in layout.sample
    verdicts = []
    for place in numeric_columns(others):
        known = sum(_value(other[place]) for other in others if is_number(other[place]))
        if place and known and is_number(row[place]):
            value = _value(row[place])
            verdicts.append(math.isclose(value, known, rel_tol=_ROUNDING) or (not is_whole_table and value > known > 0))
    return len(others) > 1 and any(verdicts) and 2 * sum(verdicts) >= len(verdicts)


def _value(cell: str) -> float:
    return float(cell.replace(",", ".").replace("\u2212", "-"))


def _decimals(cell: str) -> int:
    found = re.fullmatch(r"-?\d+[.,](\d*)", cell)
    return len(found[1]) if found else 0
