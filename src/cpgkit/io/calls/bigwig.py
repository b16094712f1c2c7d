"""bigWig files (Kent et al. 2010), as the rows of a bedGraph.

A header points to two trees: one of sequence names, and one of compressed sections with the place that each covers.
The libraries for this format search the names anew for every query, which takes minutes on a genome of scaffolds.
"""

import os
import struct
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby, pairwise
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeAlias

import numpy as np
import polars as pl
from isal import isal_zlib
from numpy.typing import NDArray

from cpgkit.core.arrays import Floats, Ints, ranges
from cpgkit.core.coordinates import key_of, position_of
from cpgkit.core.errors import DataError
from cpgkit.core.intervals import Cover
from cpgkit.io.text.streams import Source, describe, regular_file

Stretch: TypeAlias = tuple[int, int]


class Wanted(NamedTuple):
    """Stretches of a track, whose sequences are given by their places in its ``sequences``."""

    ids: Ints
    starts: Ints
    ends: Ints


class Visits(NamedTuple):
    """Sections, and of each the stretches that are wanted: a run of the sorted ``stretches``."""

    sections: NDArray[np.void]
    firsts: Ints
    lasts: Ints
    stretches: list[Stretch]

    def take(self, which: slice) -> "Visits":
        return Visits(self.sections[which], self.firsts[which], self.lasts[which], self.stretches)

    def each(self) -> Iterator[tuple[int, int, int, list[Stretch]]]:
        """A section's sequence, offset and size, and its wanted stretches."""
        places = self.sections[["id", "offset", "size"]].tolist()
        runs = zip(self.firsts.tolist(), self.lasts.tolist(), strict=True)
        for (sequence, offset, size), (first, last) in zip(places, runs, strict=True):
            yield sequence, offset, size, self.stretches[first:last]


class _Piece(NamedTuple):
    """Consecutive items of one section, as stored."""

    kind: int
    id: int
    rows: int
    first: int  # the start of the first, where items have none of their own
    step: int
    span: int
    items: bytes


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
_WORDS = {_BEDGRAPH: 3, _VARIABLE_STEP: 2, _FIXED_STEP: 1}  # in an item: start, end, value; start, value; value
_MAX_SECTION_BYTES = _SECTION_HEADER.size + 12 * 0xFFFF
_MAX_READ_BYTES = 1 << 26

_DAMAGE: Any = (OSError, ValueError, TypeError, KeyError, OverflowError, struct.error, isal_zlib.error)
_HEAD_SECTIONS = 20  # always read, to tell whether the strands are merged
_BATCH_BYTES = 1 << 20  # of wanted rows, as stored
_LEAST_SHARE = 1 / 16  # that a section counts for in its batch, however little of it is wanted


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
        return self.rows(_whole(self._sections[:_HEAD_SECTIONS]))

    def batches(self, wanted: Wanted | None) -> list[Visits]:
        """The sections after the head that may hold wanted rows."""
        sections = self._sections[_HEAD_SECTIONS:]
        if wanted and self._has_summary:  # without one, only all the levels show their unit
            visits, sizes = _overlapping(sections, wanted)
        else:
            visits, sizes = _whole(sections), sections["size"]
        cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // _BATCH_BYTES)) + 1
        return [visits.take(slice(low, high)) for low, high in pairwise([0, *cuts.tolist(), len(sizes)]) if low < high]

    def rows(self, visits: Visits) -> pl.DataFrame:
        with self._opened() as stream:
            pieces = [piece for visit in visits.each() for piece in self._pieces(stream, *visit)]
            parts = [_rows(kind, list(same)) for kind, same in groupby(pieces, lambda piece: piece.kind)]
        starts, ends, levels = np.concatenate([np.empty((3, 0), np.uint32), *parts], axis=1)
        ids = np.repeat(np.array([piece.id for piece in pieces], np.uint32), [piece.rows for piece in pieces])
        return pl.DataFrame(
            {
                "chrom": self._names.gather(ids),
                "start": starts.astype(np.int64),
                "end": ends.astype(np.int64),
                "level": pl.Series(levels.view(np.float32), nan_to_null=True),
            }
        ).with_columns(line=0)

    def _pieces(
        self, stream: IO[bytes], sequence: int, offset: int, size: int, stretches: list[Stretch]
    ) -> Iterator[_Piece]:
        """Without NumPy, whose calls would take longer than unpacking a small section does."""
        data = _read(stream, offset, size)
        if self._compressed:
            inflater = isal_zlib.decompressobj()
            data = inflater.decompress(data, _MAX_SECTION_BYTES + 1)
            if not inflater.eof:  # where the checksum is
                raise ValueError("a section is incomplete")
        _, first, step, span, kind, count = _SECTION_HEADER.unpack_from(data)
        width = _WORDS[kind]
        words = memoryview(data)[_SECTION_HEADER.size :].cast("I")[: count * width]
        if len(words) < count * width:
            raise ValueError("a section is incomplete")
        starts = range(first, first + step * count, step) if kind == _FIXED_STEP else words[::width]
        done = 0
        for start, end in stretches:
            low = max(bisect_right(starts, start) - 1, done)  # the row before may reach into the stretch
            done = bisect_left(starts, end, low)
            if low < done:
                items = words[low * width : done * width].tobytes()
                yield _Piece(kind, sequence, done - low, starts[low], step, span, items)

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        try:
            with Path(self._source).open("rb", buffering=0) as stream:
                yield stream
        except _DAMAGE as error:
            cause = f"this is not a whole bigWig file ({error}). Download or copy it again."
            raise DataError(cause, self._source) from None


def _whole(sections: NDArray[np.void]) -> Visits:
    firsts = np.zeros(len(sections), int)
    return Visits(sections, firsts, firsts + 1, [(0, 1 << 32)])


def _overlapping(sections: NDArray[np.void], wanted: Wanted) -> tuple[Visits, Floats]:
    """The sections that overlap a wanted stretch, and about how many of their bytes are wanted."""
    cover = Cover(key_of(wanted.ids, np.maximum(wanted.starts, 0)), key_of(wanted.ids, wanted.ends))
    starts, ends = cover.stretches()
    ids = sections["id"].astype(np.int64)
    firsts = np.searchsorted(ends, key_of(ids, sections["start"]), "right")
    lasts = np.searchsorted(starts, key_of(ids, sections["end"]))
    overlap = firsts < lasts
    sections, firsts, lasts = sections[overlap], firsts[overlap], lasts[overlap]
    stretches = list(zip(position_of(starts).tolist(), position_of(ends).tolist(), strict=True))
    bases = np.append(0, np.cumsum(ends - starts))
    shares = (bases[lasts] - bases[firsts]) / np.maximum(sections["end"] - sections["start"], 1)
    return Visits(sections, firsts, lasts, stretches), sections["size"] * shares.clip(_LEAST_SHARE, 1)


def _rows(kind: int, pieces: list[_Piece]) -> NDArray[np.uint32]:
    """The starts, the ends and the bits of the values, of pieces of one kind."""
    items = np.frombuffer(b"".join([piece.items for piece in pieces]), "<u4").reshape(-1, _WORDS[kind]).T
    if kind == _BEDGRAPH:
        return items
    counts = np.array([piece.rows for piece in pieces])
    starts = items[0]
    if kind == _FIXED_STEP:
        firsts, steps = np.repeat([(piece.first, piece.step) for piece in pieces], counts, axis=0).T
        starts = (firsts + steps * ranges(np.zeros_like(counts), counts)).astype(np.uint32)
    spans = np.repeat(np.array([piece.span for piece in pieces], np.uint32), counts)
    return np.stack((starts, starts + spans, items[-1]))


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
