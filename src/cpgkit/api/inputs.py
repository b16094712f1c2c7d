"""What the functions take as data: a path, a pandas frame or series, an array, or an earlier result.

Whatever is not a path is handed to the readers as the table that it would be saved as, so that it meets the same checks
and gives the same result as that file.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from io import BytesIO
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from cpgkit.api.result import Result
from cpgkit.core.errors import DataError, UsageError
from cpgkit.io.text.names import sample_names
from cpgkit.io.text.streams import InMemory, Source
from cpgkit.io.text.writer import from_pandas, write_table

if TYPE_CHECKING:
    import pandas as pd

Data: TypeAlias = "Source | pd.DataFrame | Result | ArrayLike"
#: One sample's data, a list of samples, or a mapping from their names to them.
Samples: TypeAlias = "Data | Sequence[Data] | Mapping[str, Data]"

_CELLS_AT_ONCE = 500_000


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def name_of(data: Any) -> str | None:
    """A file's sample name, or the one that a frame made from that file carries."""
    if is_path(data):
        return sample_names([data])[0]
    return data.attrs.get("name") if hasattr(data, "columns") and hasattr(data, "attrs") else None


def as_source(data: Any, name: str) -> Source:
    """``name`` is what messages call data that has no path."""
    if is_path(data) or isinstance(data, InMemory):
        return data
    if isinstance(data, Result):
        return InMemory(name, data.main_text)
    return InMemory(name, partial(_frame_text, _as_frame(data, name)))


def named_data(samples: Any, names: Sequence[str] | None = None, stem: str = "sample") -> dict[str, Any]:
    """A sample is named by ``names``, its key or the file that it came from, or else by ``stem`` and its number."""
    if isinstance(samples, Mapping):
        names = names or list(map(str, samples))
    items = listed(samples)
    if not items:
        raise UsageError("no sample is given. Give at least one.")
    carried = [None if is_path(item) else name_of(item) for item in items]
    labels = [
        item if is_path(item) else name if name and carried.count(name) == 1 else f"{stem}{number}"
        for number, (item, name) in enumerate(zip(items, carried, strict=True), 1)
    ]
    return dict(zip(sample_names(labels, names), items, strict=True))


def named_sources(samples: Any, names: Sequence[str] | None = None, stem: str = "sample") -> dict[str, Source]:
    return {name: as_source(data, name) for name, data in named_data(samples, names, stem).items()}


def sources(samples: Any, stem: str) -> list[Source]:
    """For files that are pooled, and so need no distinct names. None gives an empty list."""
    items = listed(samples)
    labels = map(str, samples) if isinstance(samples, Mapping) else (f"{stem}{at + 1}" for at in range(len(items)))
    return list(map(as_source, items, labels))


def is_given(samples: Any) -> bool:
    """A frame has no truth value, so ``if samples`` will not do."""
    return bool(listed(samples))


def listed(samples: Any) -> list[Any]:
    if samples is None:
        return []
    if isinstance(samples, Mapping):
        return list(samples.values())
    if isinstance(samples, Iterator):
        samples = list(samples)
    if isinstance(samples, list | tuple) and not any(isinstance(item, float | int | np.number) for item in samples):
        return list(samples)
    return [samples]


def _as_frame(data: Any, name: str) -> "pd.DataFrame":
    import pandas as pd

    if isinstance(data, pl.DataFrame):
        data = data.to_dict()
    try:
        frame = pd.DataFrame(data)
    except (TypeError, ValueError):
        raise DataError(f"a {type(data).__name__} is not data. Give a path, a frame or a result.", name) from None
    if frame.empty:
        raise DataError("the table has no rows. Check the step that made it.", name)
    return frame


def _frame_text(frame: "pd.DataFrame") -> Iterator[bytes]:
    """An index of ids becomes the first column. Columns that are merely numbered get no header."""
    has_ids = any(frame.index.names) or frame.index.dtype.kind not in "iu"
    headed = not np.array_equal(frame.columns, range(frame.shape[1]))
    rows = max(_CELLS_AT_ONCE // frame.shape[1], 1)
    for start in range(0, len(frame), rows):
        part, text = frame.iloc[start : start + rows], BytesIO()
        if has_ids:
            part = part.reset_index(drop=set(frame.index.names) <= set(frame.columns))
        write_table(from_pandas(part), text, header=headed and not start, exact=True)
        yield text.getvalue()
