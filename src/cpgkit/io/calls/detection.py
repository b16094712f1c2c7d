"""Which format a table of calls is in, judged from its first rows."""

import re
from itertools import pairwise

from cpgkit.core.errors import DataError, examples
from cpgkit.io.calls.options import FORMATS
from cpgkit.io.text.layout import NO_ROWS, is_missing, is_number
from cpgkit.io.text.reader import TableReader

_CELLS = {
    "any": r"[^\t]*",
    "whole": r"\d+(?:[.,]0+)?|\d(?:[.,]\d+)?e\+?\d+",
    "number": r"-?[\d.,]+(?:e[-+]?\d+)?|nan?|",
    "sign": r"[-+.*]",
    "strand": r"[-+.*FR]",
    "base": r"[CG]",
    "bases": r"[A-Z]{2,7}|--",
    "more": r".*",
}
_SHAPES = {
    "six": "any whole whole number whole whole",
    "cytosine-report": "any whole sign whole whole bases more",
    "bedmethyl": "any whole whole any any sign any any any whole number more",
    "cgmap": "any base whole bases any number whole whole",
    "allc": "any whole sign bases whole whole more",
    "methylkit": "any any whole strand whole number number",
    "bsmap": "any whole sign bases number number whole whole any any number number",
    "bedgraph": "any whole whole number",
}


def detect_format(table: TableReader) -> str:
    rows = table.layout.sample
    if not rows:
        raise DataError(NO_ROWS, table.name)
    if table.find("C_count") is not None and table.find("CT_count") is not None:
        return "bsmap"
    if table.find("freqC") is not None:
        return "methylkit"
    fitting = [name for name, shape in _SHAPES.items() if _mostly(shape, rows)]
    if "six" in fitting:
        fitting.remove("six")
        fitting += _six_column_readings(table)
    if len(fitting) > 1:
        readings = " and ".join(f"{FORMATS[name]} (--format {name})" for name in fitting)
        raise DataError(f"the rows fit both {readings}. Say which it is.", table.name)
    if not fitting:
        raise DataError(
            f"these are not per-cytosine calls in a known format: the first row is {examples(rows[0], 8)}. "
            f"Give one of {', '.join(FORMATS)}.",
            table.name,
            table.layout.first_line,
        )
    return fitting[0]


def _mostly(shape: str, rows: list[list[str]]) -> bool:
    """A few bad rows do not hide the format. They are refused later, each with its line."""
    cells = [f"(?:{_CELLS[kind]})" for kind in shape.split()]
    tail = f"(?:\t{cells.pop()})?" if shape.endswith("more") else ""
    pattern = re.compile("\t".join(cells) + tail, re.IGNORECASE)
    return 2 * sum(pattern.fullmatch("\t".join(row).rstrip("\t")) is not None for row in rows) > len(rows)


def _six_column_readings(table: TableReader) -> list[str]:
    texts = [row[1:6] for row in table.layout.sample if all(is_number(cell) or is_missing(cell) for cell in row[1:6])]
    rows = [[float(cell.replace(",", ".")) for cell in row] for row in texts if all(map(is_number, row))]

    def agrees(level: float, methylated: float, unmethylated: float) -> bool:
        share = methylated / max(methylated + unmethylated, 1)
        return abs(level - 100 * share) <= 1 or abs(level - share) <= 0.01

    # Other tools put the total in one of these columns, which would pass unnoticed as a lower level.
    if sum(agrees(*row[2:]) for row in rows) < 0.9 * len(rows) - 1 or not rows:
        return []
    if rows[0][0] == rows[0][1]:
        return ["bismark-coverage"]
    # Bismark's merged CpGs also end one past their start. They never adjoin, and have six decimals.
    tracked = any(line.startswith("track") for line in table.layout.preamble)
    adjoin = any(right - left == 1 for left, right in pairwise(sorted(row[0] for row in rows)))
    six_decimals = all(re.fullmatch(r"\d+\.\d{6}", row[2]) for row in texts)
    if six_decimals and not tracked and not adjoin and all(row[1] - row[0] == 1 for row in rows):
        return ["methyldackel", "bismark-merged"]
    return ["methyldackel"]
