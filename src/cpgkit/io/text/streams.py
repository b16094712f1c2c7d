"""Input as bytes: plain or compressed, from a file or standard input, with any line ends."""

import codecs
import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple, TypeAlias

import numpy as np
from xopen import xopen

from cpgkit.core.errors import DataError, UsageError

log = logging.getLogger(__name__)

Source: TypeAlias = str | os.PathLike[str]

BLOCK_BYTES = 4 << 20
MAX_LINE_BYTES = 16 << 20
_SAMPLE_BYTES = 24 << 20


class Block(NamedTuple):
    """Whole lines, each ending in a line feed."""

    data: bytes
    first_line: int
    lines: int


def source_list(sources: Source | Iterable[Source]) -> list[Source]:
    """One file or several, as a list."""
    listed = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    if not listed:
        raise UsageError("no file is given. Give at least one.")
    return listed


def describe(source: Source) -> str:
    return "standard input" if source == "-" else os.fspath(source)


def decode(data: bytes, source: Source, first_line: int) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = first_line + data.count(b"\n", 0, error.start)
        raise DataError("the text is not UTF-8. Save the file with UTF-8 encoding.", describe(source), line) from None


def raw_chunks(source: Source, size: int) -> Iterator[bytes]:
    """The file's bytes, decompressed."""
    # Once glibc has freed a block this large, it reuses memory for smaller ones. Otherwise it would map and fault in
    # fresh pages for every block and every temporary array, which takes as long as parsing them.
    bytes(30 << 20)
    with _opened(source) as stream:
        while chunk := stream.read(size):
            yield chunk


def likely_size(source: Source) -> int:
    """The bytes of text in a file, from how far its start expands. A pipe, which can be read only once, gives 0."""
    if source == "-" or not Path(source).is_file():
        return 0
    with _opened(source) as stream:
        expanded = len(stream.read(_SAMPLE_BYTES))
        # The decompressor reads ahead, so this errs on the low side.
        return expanded * Path(source).stat().st_size // max(os.lseek(stream.fileno(), 0, os.SEEK_CUR), 1)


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
        log.warning("%s: the last line has no line end. Check that the file was not cut off.", describe(source))
        yield Block(rest + b"\n", line, 1)


@contextmanager
def _opened(source: Source) -> Iterator[IO[bytes]]:
    try:
        with xopen(source, "rb", threads=0) as stream:
            yield stream
    except Exception as error:  # each decompressor has its own error classes
        if isinstance(error, OSError) and error.strerror:
            raise DataError(f"cannot be read ({error.strerror}). Check the path.", describe(source)) from None
        raise DataError(
            f"the compressed data is truncated or damaged ({error}). Download or copy the file again.", describe(source)
        ) from None
