"""A genome, stretch by stretch.

With an index beside it, as Galaxy's cached genomes have, pysam fetches only what is asked for. Without one, a single
pass is quicker than indexing, and also reads gzip, pipes and lines of uneven length.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cpgkit.errors import DataError
from cpgkit.io.fasta import CHUNK_BYTES, read_chunks, split_records
from cpgkit.io.text import Source, describe


class Stretch(NamedTuple):
    """The stretches of a sequence come in order, the first with ``start`` 0."""

    name: str
    start: int
    end: int
    bases: Callable[[int, int], bytes]  # between two coordinates of the sequence, cut to the stretch


def scan_genome(source: Source, chunk_bytes: int = CHUNK_BYTES) -> Iterator[Stretch]:
    seen: set[str] = set()
    name, end = "", 0
    for chunk in read_chunks(source, chunk_bytes):
        records = split_records(chunk, describe(source))
        for opened, first, last in zip(
            [None, *records.names], records.starts.tolist(), records.ends.tolist(), strict=True
        ):
            if opened is not None:
                if opened in seen:
                    cause = f"a second sequence is named {opened!r}, so coordinates on it are ambiguous. Rename it."
                    raise DataError(cause, describe(source), chunk.line_of(first - 1))
                seen.add(opened)
                name, end = opened, 0
            bases = chunk.text[first:last].replace(b"\n", b"")
            if b" " in bases or b"\t" in bases:
                bases = bases.translate(None, b" \t")
            if bases:
                yield Stretch(name, end, end + len(bases), partial(_slice, bases, end))
                end += len(bases)


def open_genome(source: Source) -> Iterator[Stretch]:
    """For fetching features: through the index if there is one, and it is not older than the genome."""
    genome, index = Path(source), Path(f"{source}.fai")
    compressed = genome.suffix in (".gz", ".bgz")
    usable = genome.is_file() and index.is_file() and index.stat().st_mtime >= genome.stat().st_mtime
    return (
        _fetch_indexed(genome)
        if usable and (not compressed or Path(f"{source}.gzi").is_file())
        else scan_genome(source)
    )


def _slice(bases: bytes, offset: int, start: int, end: int) -> bytes:
    return bases[max(start - offset, 0) : end - offset]


def _fetch_indexed(path: Path) -> Iterator[Stretch]:
    import pysam

    pysam.set_verbosity(0)
    unusable = DataError(f"the index {path.name}.fai does not fit this genome. Delete it, or make it again.", path)

    def fetch(name: str, start: int, end: int) -> bytes:
        try:
            return genome.fetch(name, start, end).encode()
        except (OSError, ValueError):
            raise unusable from None

    try:
        genome = pysam.FastaFile(str(path))
    except (OSError, ValueError):
        raise unusable from None
    with genome:
        for name, length in zip(genome.references, genome.lengths, strict=True):
            yield Stretch(name, 0, length, partial(fetch, name))
