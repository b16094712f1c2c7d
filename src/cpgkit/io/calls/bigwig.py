"""bigWig files (Kent et al. 2010), as the rows of a bedGraph.

A header points to two trees: one of sequence names, and one of compressed sections with the place that each covers.
The libraries for this format search the names anew for every query, which takes minutes on a genome of scaffolds.
"""

import os
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
import polars as pl
from isal import isal_zlib
from numpy.typing import NDArray

from cpgkit.core.arrays import Bools, Ints
from cpgkit.core.errors import DataError
from cpgkit.io.text.streams import Source, describe, regular_file

#: Entries of the index, with the fields of _SECTION.
Sections: TypeAlias = NDArray[np.void]
#: From the sequences' ids, the starts and the ends of some intervals, to which of them are wanted.
Choice: TypeAlias = Callable[[Ints, Ints, Ints], Bools]

_MAGIC = (0x888FFC26).to_bytes(4, "little")
_HEADER = struct.Struct("<8xQ8xQ12xQI")  # where the names, the index and the summary lie; whether it is compressed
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
_BATCH_BYTES = 1 << 20  # as stored


def is_bigwig(source: Source) -> bool:
    if not (path := regular_file(source)) or not os.access(path, os.R_OK):
        return False  # a pipe can be read only once, and the text reader explains the rest
    with path.open("rb") as stream:
        return stream.read(4) == _MAGIC


class BigWig:
    """Opening reads the index. ``names`` has the sequences that hold any row, and an id is a place in it."""

    def __init__(self, source: Source) -> None:
        self._source = describe(source)
        with self._opened() as stream:
            # The format ends with its magic number, as it starts.
            if not _read(stream, 0, 4) == _read(stream, stream.seek(-4, os.SEEK_END), 4) == _MAGIC:
                raise ValueError("its start or its end is missing")
            names_at, index_at, summary_at, self._compressed = _unpack(stream, 0, _HEADER)
            self.highest: float = _unpack(stream, summary_at, _SUMMARY)[0] if summary_at else 0
            self._sections = _leaves(stream, index_at + _INDEX_HEADER_BYTES, _SECTION, 16)
            (width,) = _unpack(stream, names_at, _NAMES_HEADER)
            entry = np.dtype([("name", f"S{width}"), ("id", "<u4"), ("length", "<u4")])
            listed = _leaves(stream, names_at + _NAMES_HEADER.size, entry, width)
            name_of = dict(zip(listed["id"].tolist(), listed["name"].tolist(), strict=True))
            covered, self._sections["id"] = np.unique(self._sections["id"], return_inverse=True)
            self.names = pl.Series([name_of[number].decode() for number in covered.tolist()], dtype=pl.String)

    def head(self) -> pl.DataFrame:
        return self.rows(self._sections[:_HEAD_SECTIONS], None)

    def batches(self, choice: Choice | None) -> list[Sections]:
        """The sections after the head that may hold wanted rows."""
        sections = self._sections[_HEAD_SECTIONS:]
        if choice:
            sections = sections[choice(sections["id"], sections["start"], sections["end"])]
        cuts = np.flatnonzero(np.diff(np.cumsum(sections["size"]) // _BATCH_BYTES)) + 1
        return np.split(sections, cuts) if len(sections) else []

    def rows(self, sections: Sections, choice: Choice | None) -> pl.DataFrame:
        with self._opened() as stream:
            parts = [self._section(stream, offset, size) for offset, size in sections[["offset", "size"]].tolist()]
        ids = np.repeat(sections["id"], [len(part) for part in parts])
        starts, ends, levels = np.concatenate([np.empty((0, 3), "<u4"), *parts]).T
        kept = np.flatnonzero(choice(ids, starts, ends)) if choice else slice(None)
        return pl.DataFrame(
            {
                "chrom": self.names.gather(ids[kept]),
                "start": starts[kept].astype(np.int64),
                "end": ends[kept].astype(np.int64),
                "level": pl.Series(levels[kept].view("<f4"), nan_to_null=True),
            }
        ).with_columns(line=0)

    def _section(self, stream: IO[bytes], offset: int, size: int) -> NDArray[np.uint32]:
        """Rows of start, end and the bits of the value."""
        data = _read(stream, offset, size)
        if self._compressed:
            inflater = isal_zlib.decompressobj()
            data = inflater.decompress(data, _MAX_SECTION_BYTES + 1)
            if not inflater.eof:  # where the checksum is
                raise ValueError("a section is incomplete")
        _, first, step, span, kind, count = _SECTION_HEADER.unpack_from(data)
        fields = {_BEDGRAPH: 3, _VARIABLE_STEP: 2, _FIXED_STEP: 1}[kind]
        items = np.frombuffer(data, "<u4", count * fields, _SECTION_HEADER.size).reshape(count, fields)
        if kind == _BEDGRAPH:
            return items
        starts = items[:, 0] if kind == _VARIABLE_STEP else first + step * np.arange(count, dtype=np.uint32)
        return np.column_stack((starts, starts + span, items[:, -1]))

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        try:
            with Path(self._source).open("rb", buffering=0) as stream:
                yield stream
        except _DAMAGE as error:
            cause = f"this is not a whole bigWig file ({error}). Download or copy it again."
            raise DataError(cause, self._source) from None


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
