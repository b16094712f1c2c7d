"""Result tables: tab-separated UTF-8 with one header line and NA for missing, or pandas frames for the API."""

from collections.abc import Iterable, Mapping
from io import BytesIO
from typing import IO, TYPE_CHECKING, Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cpgkit.core.arrays import Columns
from cpgkit.core.errors import DataError
from cpgkit.io.text.digits import rounded

if TYPE_CHECKING:
    import pandas as pd

Table: TypeAlias = Columns | pl.DataFrame

#: Text that a spreadsheet would run as a formula, or a reader skip as a comment. A lone + or - is a strand.
FORMULA_START = r"[=@]|[-+].|#[ #!]"

_CELLS_AT_ONCE = 1_000_000


def from_rows(rows: Iterable[Mapping[str, Any]], columns: Iterable[str]) -> Columns:
    """A table with these columns, in which whatever a row lacks is missing."""
    rows = list(rows)
    return {column: [row.get(column) for row in rows] for column in columns}


def write_table(table: Table, stream: IO[bytes], *, header: bool = True, exact: bool = False) -> None:
    """Write a table, or one more block of it without ``header``.

    Numbers get seven significant digits. ``exact`` keeps all, for a table that is read back.
    """
    frame = as_polars(table)
    if not exact:
        frame = frame.with_columns(_rounded(column) for column in frame.iter_columns() if column.dtype == pl.Float64)
    texts = [_inert(column) for column in frame.iter_columns() if column.dtype == pl.String]
    numbers = pl.col(pl.Float32, pl.Float64)
    infinite = [column.name for column in frame.select(numbers.is_infinite().any()) if column.item()]
    frame = frame.with_columns(*texts, numbers.fill_nan(None))
    frame = frame.with_columns(pl.col(infinite).cast(pl.String).str.replace("inf", "Inf"))  # as R spells it
    # Through a buffer, since Polars would write to a compressing stream's file behind its back.
    rows = max(_CELLS_AT_ONCE // frame.width, 1)
    for start in range(0, max(frame.height, 1), rows):
        text = BytesIO()
        frame.slice(start, rows).write_csv(text, separator="\t", null_value="NA", include_header=header and not start)
        stream.write(text.getbuffer())


def write_blocks(blocks: Iterable[Table], stream: IO[bytes], *, brief: bool = False, exact: bool = False) -> None:
    """Write a table that comes in blocks. ``brief`` numbers are of single precision: as short, and quicker to write."""
    for number, block in enumerate(map(as_polars, blocks)):
        write_table(block.cast({pl.Float64: pl.Float32}) if brief else block, stream, header=number == 0, exact=exact)


def to_pandas(table: Table) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame({column.name: _array(column) for column in as_polars(table).iter_columns()}, copy=False)


def from_pandas(frame: "pd.DataFrame") -> pl.DataFrame:
    """Its columns, without its index. Polars' own conversion needs pyarrow."""
    import pandas as pd

    columns = {}
    for label, column in frame.items():
        if str(label) in columns:
            raise DataError(f"several columns are named {str(label)!r}. Rename all but one.")
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
            columns[str(label)] = pl.Series(column.to_numpy())
        else:
            codes, texts = pd.factorize(column)  # a missing cell has the code -1, and so takes the last text
            columns[str(label)] = pl.Series([*map(str, texts), None], dtype=pl.String).gather(codes)
    return pl.DataFrame(columns)


def _array(column: pl.Series) -> NDArray[Any]:
    if column.dtype != pl.String:
        return column.to_numpy(writable=True)
    # A run of one name shares one Python string, where each row's own would take 60 bytes.
    lengths, texts = column.rle().struct.unnest().iter_columns()
    return np.repeat(texts.to_numpy(), lengths.to_numpy())


def as_polars(table: Table) -> pl.DataFrame:
    return table if isinstance(table, pl.DataFrame) else pl.DataFrame(dict(table), strict=False)


def _rounded(column: pl.Series) -> pl.Series:
    return pl.Series(column.name, rounded(column.to_numpy()))


def _inert(cells: pl.Series) -> pl.Series:
    """Put an apostrophe before text that starts like a formula, and write empty text as missing."""
    if not cells.str.contains(f"^({FORMULA_START}|$)").any():
        return cells
    return cells.str.replace(f"^({FORMULA_START})", "'$1").replace("", None)
