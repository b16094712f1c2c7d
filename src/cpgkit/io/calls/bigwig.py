"""bigWig files (Kent et al. 2010), as the rows of a bedGraph.

A header points to two trees: one of sequence names, and one of compressed sections with the place that each covers.
The libraries for this format search the names anew for every query, which takes minutes on a genome of scaffolds.
"""

import os
import struct
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeAlias

import numpy as np
import polars as pl
from isal import isal_zlib
from numpy.typing import NDArray

from cpgkit.core.arrays import Ints
from cpgkit.core.coordinates import key_of
from cpgkit.core.errors import DataError
from cpgkit.core.intervals import Cover
from cpgkit.io.text.streams import Source, describe, regular_file

#: Entries of the index, with the fields of _SECTION. ``start`` and ``end`` may be narrowed to the part that is wanted.
Sections: TypeAlias = NDArray[np.void]


class Wanted(NamedTuple):
    """Stretches of a track, whose sequences are given by their places in its ``sequences``."""

    ids: Ints
    starts: Ints
    ends: Ints


_MAGIC = (0x888FFC26).to_bytes(4, "little")
#: The version; where the names, the index and the summary lie; and whether the sections are compressed.
_HEADER = struct.Struct("<4xH2xQ8xQ12xQI")
_NAMES_HEADER = struct.Struct("<8xI20x")  # a name's width
_INDEX_HEADER_BYTES = 48
_SUMMARY = struct.Struct("<16xd")  # the highest value
_NODE = struct.Struct("<?xH")  # whether it is a leaf; its number of items
_SECTION = np.dtype(
    [("id", "<u4"), ("start", "<u4"), ("last_id", "<u4"), ("end", "<u4"), ("offset", "<u8"), ("size", "<u8")]
)
_SECTION_HEADER = struct.Struct("<II4xIIBxH")  # the sequence's id, the start, step and span; the kind and the count
_BEDGRAPH, _VARIABLE_STEP, _FIXED_STEP = 1, 2, 3
_MAX_SECTION_BYTES = _SECTION_HEADER.size + 12 * 0xFFFF
_MAX_READ_BYTES = 1 << 26

_DAMAGE: Any = (OSError, ValueError, TypeError, KeyError, OverflowError, struct.error, isal_zlib.error)
_HEAD_SECTIONS = 20  # always read, to tell whether the strands are merged
_BATCH_BYTES = 2 << 20  # as stored


def is_bigwig(source: Source) -> bool:
    if not (path := regular_file(source)) or not os.access(path, os.R_OK):
        return False  # a pipe can be read only once, and the text reader explains the rest
    with path.open("rb") as stream:
        return stream.read(4) == _MAGIC


class BigWig:
    """Opening reads the index."""

    def __init__(self, source: Source) -> None:
        self._source = describe(source)
        with self._opened() as stream:
            version, names_at, index_at, summary_at, self._compressed = _unpack(stream, 0, _HEADER)
            # From version 4 on, the format ends with its magic number, as it starts.
            last = stream.seek(-4, os.SEEK_END) if version >= 4 else 0
            if not _read(stream, 0, 4) == _read(stream, last, 4) == _MAGIC:
                raise ValueError("its start or its end is missing")
            self._has_summary = bool(summary_at)
            self.highest: float = _unpack(stream, summary_at, _SUMMARY)[0] if summary_at else 0
            self._sections = _leaves(stream, index_at + _INDEX_HEADER_BYTES, _SECTION, 16)
            (width,) = _unpack(stream, names_at, _NAMES_HEADER)
            entry = np.dtype([("name", f"S{width}"), ("id", "<u4"), ("length", "<u4")])
            listed = _leaves(stream, names_at + _NAMES_HEADER.size, entry, width)
            name_of = dict(zip(listed["id"].tolist(), listed["name"].tolist(), strict=True))
            covered, self._sections["id"] = np.unique(self._sections["id"], return_inverse=True)
            self._names = pl.Series([name_of[number].decode() for number in covered.tolist()], dtype=pl.String)

    def sequences(self) -> pl.DataFrame:
        """Those that hold any row, with their stored bytes as a measure of how many."""
        sizes = np.bincount(self._sections["id"], self._sections["size"].clip(1, _MAX_READ_BYTES), len(self._names))
        return pl.DataFrame({"chrom": self._names, "rows": sizes.astype(np.int64)})

    def head(self) -> pl.DataFrame:
        return self.rows(self._sections[:_HEAD_SECTIONS])

    def batches(self, wanted: Wanted | None) -> list[Sections]:
        """The sections after the head that may hold wanted rows."""
        sections = self._sections[_HEAD_SECTIONS:]
        if wanted and self._has_summary:  # without one, only all the levels show their unit
            sections = _narrowed(sections, wanted)
        cuts = np.flatnonzero(np.diff(np.cumsum(sections["size"]) // _BATCH_BYTES)) + 1
        return np.split(sections, cuts) if len(sections) else []

    def rows(self, sections: Sections) -> pl.DataFrame:
        with self._opened() as stream:
            places = sections[["offset", "size", "start", "end"]].tolist()
            parts = [self._section(stream, *place) for place in places]
        starts, ends, levels = np.concatenate([np.empty((0, 3), "<u4"), *parts]).T
        return pl.DataFrame(
            {
                "chrom": self._names.gather(np.repeat(sections["id"], [len(part) for part in parts])),
                "start": starts.astype(np.int64),
                "end": ends.astype(np.int64),
                "level": pl.Series(levels.copy().view("<f4"), nan_to_null=True),
            }
        ).with_columns(line=0)

    def _section(self, stream: IO[bytes], offset: int, size: int, low: int, high: int) -> NDArray[np.uint32]:
        """Rows of start, end and the bits of the value, from the last that starts at or before ``low`` to ``high``."""
        data = _read(stream, offset, size)
        if self._compressed:
            inflater = isal_zlib.decompressobj()
            data = inflater.decompress(data, _MAX_SECTION_BYTES + 1)
            if not inflater.eof:  # where the checksum is
                raise ValueError("a section is incomplete")
        _, first, step, span, kind, count = _SECTION_HEADER.unpack_from(data)
        fields = {_BEDGRAPH: 3, _VARIABLE_STEP: 2, _FIXED_STEP: 1}[kind]
        items = np.frombuffer(data, "<u4", count * fields, _SECTION_HEADER.size).reshape(count, fields)
        starts = first + step * np.arange(count, dtype=np.uint32) if kind == _FIXED_STEP else items[:, 0]
        near = slice(max(bisect_right(starts.data, low) - 1, 0), bisect_right(starts.data, high))
        if kind == _BEDGRAPH:
            return items[near].copy()
        rows = np.empty((len(starts[near]), 3), np.uint32)
        rows[:, 0], rows[:, 1], rows[:, 2] = starts[near], starts[near] + span, items[near, -1]
        return rows

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        try:
            with Path(self._source).open("rb", buffering=0) as stream:
                yield stream
        except _DAMAGE as error:
            cause = f"this is not a whole bigWig file ({error}). Download or copy it again."
            raise DataError(cause, self._source) from None


def _narrowed(sections: Sections, wanted: Wanted) -> Sections:
    """The sections that overlap a wanted stretch, each cut to run from its first such stretch to its last."""
    origins = key_of(sections["id"].astype(np.int64), np.zeros(len(sections), np.int64))
    starts, ends = Cover(key_of(wanted.ids, wanted.starts), key_of(wanted.ids, wanted.ends)).stretches()
    firsts = np.searchsorted(ends, origins + sections["start"], "right")
    lasts = np.searchsorted(starts, origins + sections["end"]) - 1
    overlap = firsts <= lasts
    sections, origins = sections[overlap], origins[overlap]
    sections["start"] = np.maximum(sections["start"], starts[firsts[overlap]] - origins)
    sections["end"] = np.minimum(sections["end"], ends[lasts[overlap]] - origins)
    return sections


def _leaves(stream: IO[bytes], root: int, item: np.dtype[np.void], key_bytes: int) -> NDArray[np.void]:
    """A tree's items in order. In both trees, an inner node's items are a key and the place of a child."""
    branch = np.dtype([("key", f"V{key_bytes}"), ("child", "<u8")])
    found, waiting, unread = bytearray(), [root], os.fstat(stream.fileno()).st_size
    while waiting:
        node = waiting.pop()
        is_leaf, count = _unpack(stream, node, _NODE)
        items = _read(stream, node + _NODE.size, count * (item if is_leaf else branch).itemsize)
        if (unread := unread - _NODE.size - len(items)) < 0:
            raise ValueError("its index runs in a circle")
        if is_leaf:
            found += items
        else:
            waiting += np.frombuffer(items, branch)["child"][::-1].tolist()
    return np.frombuffer(found, item)


def _unpack(stream: IO[bytes], offset: int, layout: struct.Struct) -> tuple[Any, ...]:
    return layout.unpack(_read(stream, offset, layout.size))


def _read(stream: IO[bytes], offset: int, size: int) -> bytes:
    data = os.pread(stream.fileno(), min(size, _MAX_READ_BYTES), offset)
    if len(data) < size:
        raise ValueError("it points past its own end")
    return data
