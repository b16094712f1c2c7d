"""Input as bytes: plain or compressed, from a file or standard input, with any line ends."""

import codecs
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple, TypeAlias

import numpy as np
from xopen import xopen

from cpgkit.core import ledger
from cpgkit.core.errors import DataError, UsageError


@dataclass(frozen=True)
class InMemory:
    """The text of a table that is in no file."""

    name: str
    text: Callable[[], Iterable[bytes]]


Source: TypeAlias = str | os.PathLike[str] | InMemory

BLOCK_BYTES = 4 << 20
MAX_LINE_BYTES = 16 << 20
NOT_UTF8 = "the text is not UTF-8. Save the file with UTF-8 encoding."
CUT_OFF = (
    "the file seems cut off within its last line. Fetch it again or, if that line is whole, end it with a line end."
)
_SAMPLE_BYTES = 24 << 20
_REUSED_BYTES = 30 << 20  # just under the most that glibc will take as its threshold


class Block(NamedTuple):
    """Whole lines, each ending in a line feed."""

    data: bytes
    first_line: int
    lines: int
    ended: bool = True  # False for a file's last line, if it came without a line end


def source_list(sources: Source | Iterable[Source]) -> list[Source]:
    """One file or several, as a list."""
    listed = [sources] if isinstance(sources, str | os.PathLike | InMemory) else list(sources)
    if not listed:
        raise UsageError("no file is given. Give at least one.")
    return listed


def describe(source: Source) -> str:
    if isinstance(source, InMemory):
        return source.name
    return "standard input" if source == "-" else os.fspath(source)


def is_missing_file(data: object) -> bool:
    """A mistyped path, which stops a run where a bad sample among many would only be left out."""
    return isinstance(data, str | os.PathLike) and data != "-" and not Path(data).exists()


def regular_file(source: Source) -> Path | None:
    """The path of a source that can be read twice, and in any order."""
    if isinstance(source, InMemory) or source == "-" or not os.path.isfile(source):  # noqa: PTH113
        return None
    ledger.opened(os.fspath(source))
    return Path(source)


def decode(data: bytes, source: Source, first_line: int) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = first_line + data.count(b"\n", 0, error.start)
        raise DataError(NOT_UTF8, describe(source), line) from None


def raw_chunks(source: Source, size: int) -> Iterator[bytes]:
    """The file's bytes, decompressed."""
    _raise_mmap_threshold()
    if isinstance(source, InMemory):
        yield from (text[start : start + size] for text in source.text() for start in range(0, len(text), size))
        return
    with _opened(source) as stream:
        while chunk := stream.read(size):
            yield chunk


def likely_size(source: Source) -> int:
    """The bytes of text in a file, from how far its start expands. A pipe, which can be read only once, gives 0."""
    if not (path := regular_file(source)):
        return 0
    with _opened(path) as stream:
        expanded = len(stream.read(_SAMPLE_BYTES))
        # The decompressor reads ahead, so this errs on the low side.
        return expanded * path.stat().st_size // max(os.lseek(stream.fileno(), 0, os.SEEK_CUR), 1)


def text_chunks(source: Source, size: int = BLOCK_BYTES) -> Iterator[bytes]:
    """The file's text, cut anywhere, without a byte-order mark and with line feeds as its only line ends."""
    chunks = raw_chunks(source, size)
    chunk = b""
    while len(chunk) < len(codecs.BOM_UTF8) + 1 and (more := next(chunks, b"")):
        chunk += more
    if b"\0" in chunk:
        raise DataError(
            "this is not UTF-8 text, but UTF-16 or a binary file such as a workbook, BAM or ZIP archive. "
            "Give a plain or gzipped text file, saved as UTF-8.",
            describe(source),
        )
    chunk = chunk.removeprefix(codecs.BOM_UTF8)
    if not chunk:
        raise DataError("the file is empty. Check the step that made it.", describe(source))
    after_return = False
    while chunk:
        if after_return:
            chunk = chunk.removeprefix(b"\n")
        after_return = chunk.endswith(b"\r")
        if b"\r" in chunk:
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if chunk:
            yield chunk
        chunk = next(chunks, b"")


def line_blocks(source: Source, size: int = BLOCK_BYTES) -> Iterator[Block]:
    """The file's text in numbered blocks of whole lines."""
    line, rest = 1, b""
    for chunk in text_chunks(source, size):
        end = chunk.rfind(b"\n") + 1
        if len(rest) + (chunk.find(b"\n") if end else len(chunk)) > MAX_LINE_BYTES:
            raise DataError(
                f"the line is longer than the limit of {MAX_LINE_BYTES >> 20} MB. Check that this is the right file.",
                describe(source),
                line,
            )
        if not end:
            rest += chunk
            continue
        data, rest = b"".join((rest, memoryview(chunk)[:end])), chunk[end:]
        # Several times faster than data.count, and without holding the interpreter lock.
        lines = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
        yield Block(data, line, lines)
        line += lines
    if rest:
        ledger.warn(describe(source), "the last line has no line end. Check that the file was not cut off")
        yield Block(rest + b"\n", line, 1, ended=False)


@cache
def _raise_mmap_threshold() -> None:
    """Make the C allocator reuse freed memory for blocks and temporary arrays.

    By default glibc maps fresh pages for each large allocation, and faulting those in takes as long as the parsing. It
    stops doing so for sizes below that of the largest block freed so far: see M_MMAP_THRESHOLD in mallopt(3).
    """
    block = bytes(_REUSED_BYTES)
    del block


@contextmanager
def _opened(source: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    ledger.opened(os.fspath(source))
    try:
        # Without a name, xopen tells the compression from the content: browsers unpack a file, yet keep its .gz.
        with (
            nullcontext(sys.stdin.buffer) if source == "-" else Path(source).open("rb") as file,
            open(file.fileno(), "rb", closefd=False) as nameless,
            xopen(nameless, "rb", threads=0) as stream,
        ):
            yield stream
    except Exception as error:  # each decompressor has its own error classes
        if isinstance(error, OSError) and error.strerror:
            raise DataError(f"cannot be read ({error.strerror}). Check the path.", describe(source)) from None
        raise DataError(
            f"the compressed data is truncated or damaged ({error}). Download or copy the file again.", describe(source)
        ) from None
