"""A genome, stretch by stretch.

With an index beside it, as Galaxy's cached genomes have, pysam fetches only what is asked for. Without one, a single
pass is quicker than indexing, and also reads gzip, pipes and lines of uneven length.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cpgkit.core.errors import DataError
from cpgkit.core.parallel import ordered_map
from cpgkit.io.sequence.fasta import Chunk, Records, read_chunks, split_records
from cpgkit.io.text.streams import Source, describe, regular_file


class Stretch(NamedTuple):
    """The stretches of a sequence come in order, the first with ``start`` 0."""

    name: str
    start: int
    end: int
    bases: Callable[[int, int], bytes]  # between two coordinates of the sequence, cut to the stretch


def scan_genome(source: Source, threads: int | None) -> Iterator[Stretch]:
    def unwrap(chunk: Chunk) -> tuple[Chunk, Records, list[bytes]]:
        records = split_records(chunk, describe(source))
        spans = zip(records.starts.tolist(), records.ends.tolist(), strict=True)
        pieces = (chunk.text[first:last].replace(b"\n", b"") for first, last in spans)
        return (
            chunk,
            records,
            [bases.translate(None, b" \t") if b" " in bases or b"\t" in bases else bases for bases in pieces],
        )

    seen: set[str] = set()
    name, end = "", 0
    for chunk, records, pieces in ordered_map(unwrap, read_chunks(source), threads):
        for span, bases in enumerate(pieces):
            if span:
                name, end = records.names[span - 1], 0
                if name in seen:
                    cause = f"a second sequence is named {name!r}, so coordinates on it are ambiguous. Rename it."
                    raise DataError(cause, describe(source), chunk.line_of(records.starts[span] - 1))
                seen.add(name)
            if bases:
                yield Stretch(name, end, end + len(bases), partial(_slice, bases, end))
                end += len(bases)


def open_genome(source: Source, threads: int | None) -> Iterator[Stretch]:
    """For fetching features: through the index if there is one, and it is not older than the genome."""
    if not (genome := regular_file(source)):
        return scan_genome(source, threads)
    index = Path(f"{genome}.fai")
    compressed = genome.suffix in (".gz", ".bgz")
    usable = genome.is_file() and index.is_file() and index.stat().st_mtime >= genome.stat().st_mtime
    return (
        _fetch_indexed(genome)
        if usable and (not compressed or Path(f"{source}.gzi").is_file())
        else scan_genome(source, threads)
    )


def _slice(bases: bytes, offset: int, start: int, end: int) -> bytes:
    return bases[start - offset if start > offset else 0 : end - offset]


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
