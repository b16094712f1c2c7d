"""FASTA text in chunks of bounded size, whatever the length of a sequence or of a line."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from cpgkit.core import bits, ledger
from cpgkit.core.arrays import Bools, Bytes, Ints, ranges
from cpgkit.core.errors import DataError
from cpgkit.core.motifs import IGNORED, MAX_MOTIF_LENGTH
from cpgkit.io.kinds import FASTA, require_kind
from cpgkit.io.text.streams import MAX_LINE_BYTES, Source, decode, describe, text_chunks

CHUNK_BYTES = 3 << 20
#: What BioMart writes in place of a sequence.
_PLACEHOLDER = re.compile(rb"(sequence unavailable|no utr is annotated for this transcript)\s*", re.IGNORECASE)
_LONGEST_WHOLE_RECORD = 1 << 20
_SHORT_LINE = 256
_MOST_TITLE_LINES = 20


class Chunk(NamedTuple):
    """A stretch of FASTA text that splits no header line."""

    text: bytes
    size: int  # what follows in ``text`` belongs to the next chunk
    repeated: int  # how many letters at its start repeat the chunk before, so that motifs can span the cut
    first_line: int
    breaks: bits.Mask  # the line feeds

    @property
    def codes(self) -> Bytes:
        return np.frombuffer(self.text, np.uint8, self.size)

    def line_of(self, position: int) -> int:
        return self.first_line + self.text.count(b"\n", 0, position)


class Records(NamedTuple):
    """Where a chunk's sequences lie. The first span has no name: it continues the chunk before, and may be empty."""

    names: list[str]
    starts: Ints
    ends: Ints
    unavailable: Bools


def read_chunks(source: Source, size: int = CHUNK_BYTES, *, whole: bool = False) -> Iterator[Chunk]:
    require_kind(source, FASTA)
    pieces = text_chunks(source, size)
    head = b""
    while len(head) < _SHORT_LINE * _MOST_TITLE_LINES and (piece := next(pieces, b"")):
        head += piece
    start = _first_header(head, describe(source))
    return cut_chunks(chain([head[start:]], pieces), describe(source), 1 + head.count(b"\n", 0, start), whole=whole)


def cut_chunks(pieces: Iterable[bytes], source: str, line: int = 1, *, whole: bool = False) -> Iterator[Chunk]:
    """Cut at line ends, or within a long line of sequence. With ``whole``, no record as short as a gene is cut."""
    if whole:
        pieces = _whole_records(pieces)
    overlap, rest = b"", b""
    for piece in chain(pieces, [b"\n"]):
        end = piece.rfind(b"\n") + 1
        if not end:
            rest += piece
            if len(rest) > MAX_LINE_BYTES:
                raise DataError(f"the header is longer than {MAX_LINE_BYTES >> 20} MB. Check the file.", source, line)
            if len(rest) <= _SHORT_LINE or b">" in rest:
                continue
            piece = b""
        # Joining whole pieces releases the interpreter lock, which joining a slice would not.
        text, rest = b"".join((overlap, rest, piece)), piece[end:]
        size = len(text) - len(rest)
        breaks = bits.pack(np.frombuffer(text, np.uint8, size) == ord("\n"))
        yield Chunk(text, size, len(overlap), line, breaks)
        line += int(np.bitwise_count(breaks).sum())
        overlap = _last_letters(text, size)


def split_records(chunk: Chunk, source: str) -> Records:
    text = chunk.codes
    marks = bits.positions(bits.pack(text == ord(">")))
    # A header may hold further marks. One that follows sequence, as in joined files, does start a record.
    line_ends = bits.first_from(chunk.breaks, marks)
    first = np.diff(line_ends, prepend=-1) > 0
    marks, line_ends = marks[first], line_ends[first]
    names = _names(chunk, marks, line_ends, source) if len(marks) else []
    starts = np.concatenate(([chunk.repeated], line_ends + 1))
    ends = np.concatenate((marks, [len(text)]))

    unavailable = np.zeros(len(starts), bool)
    second_letters = text[np.minimum(starts + 1, len(text) - 1)] | 0x20
    for span in np.flatnonzero((second_letters == ord("e")) | (second_letters == ord("o"))):
        unavailable[span] = _PLACEHOLDER.fullmatch(chunk.text, starts[span], ends[span]) is not None
    return Records(names, starts, np.where(unavailable, starts, ends), unavailable)


def foreign_letter_error(chunk: Chunk, position: int, source: str, *, numbered: bool = True) -> DataError:
    letter = chunk.text[position : position + 4].decode(errors="replace")[0]
    line = chunk.text[chunk.text.rfind(b"\n", 0, position) + 1 : position + _SHORT_LINE].partition(b"\n")[0]
    if re.fullmatch(rb"[A-Za-z*.\-]+\s*", line):
        cause = f"this looks like protein, since {letter!r} is not a nucleotide. Give DNA or RNA sequences."
    else:
        cause = f"{letter!r} is not a nucleotide. Remove it, or start the line with '>' if it is a header."
    return DataError(cause, source, chunk.line_of(position) if numbered else None)


def starts_as_fasta(source: Source) -> bool:
    """For a source that can be read twice. A title may stand above the first header."""
    head = next(text_chunks(source, _SHORT_LINE * _MOST_TITLE_LINES), b"")
    return re.match(rb"(.*\n){0,%d}[ \t]*>" % _MOST_TITLE_LINES, head) is not None


def _whole_records(pieces: Iterable[bytes]) -> Iterator[bytes]:
    held = b""
    for piece in pieces:
        cut = piece.rfind(b"\n>") + 1
        if (len(piece) - cut if cut else len(held) + len(piece)) > _LONGEST_WHOLE_RECORD:
            cut = len(piece)
        if cut:
            yield b"".join((held, memoryview(piece)[:cut]))
            held = b""
        held += piece[cut:]
    yield held + b"\n"


def _first_header(head: bytes, source: str) -> int:
    if head.lstrip().startswith(b"@"):
        raise DataError("this looks like FASTQ. Give assembled sequences, such as transcripts, as FASTA.", source, 1)
    found = re.search(rb"^[ \t]*>", head, re.MULTILINE)
    titles = head[: found.start()].split(b"\n") if found else []
    titles = [title for title in titles if title.strip()]
    if not found or len(titles) > _MOST_TITLE_LINES or any(re.fullmatch(rb"(?i)[ACGTUN]+\s*", t) for t in titles):
        cause = "this is not FASTA, which starts with a '>' and a name" if head.strip() else "the file is empty"
        raise DataError(f"{cause}. Check which file was given.", source, 1)
    if titles:
        ledger.left_out(source, len(titles), "line(s) above the first sequence")
    return found.end() - 1


def _last_letters(text: bytes, size: int) -> bytes:
    mark = text.rfind(b">", 0, size)
    start = text.find(b"\n", mark) + 1 if mark >= 0 else 0
    letters = text[max(start, size - _SHORT_LINE) : size].translate(None, IGNORED)
    if len(letters) < MAX_MOTIF_LENGTH:
        letters = text[start:size].translate(None, IGNORED)
    return letters[1 - MAX_MOTIF_LENGTH :]


def _names(chunk: Chunk, marks: Ints, line_ends: Ints, source: str) -> list[str]:
    text = chunk.codes
    lengths = bits.first_from(bits.pack(text <= ord(" ")), marks) - marks
    try:
        names = text[ranges(marks + 1, lengths)]
        names[np.cumsum(lengths) - 1] = ord("\n")
        if lengths.min() > 1:
            return names.tobytes().decode().split("\n")[:-1]
    except UnicodeDecodeError:
        pass
    # Slowly, for names after a space, missing ones, and to find the line of one that cannot be decoded.
    lines = chunk.first_line + bits.count_before(chunk.breaks, marks)
    return [
        decode((chunk.text[mark + 1 : end].split() or [b"line_%d" % line])[0], source, line)
        for mark, end, line in zip(marks.tolist(), line_ends.tolist(), lines.tolist(), strict=True)
    ]
